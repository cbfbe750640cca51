"""The ways in which a request fails. A message names the host, and never the path or a token."""

import math

from surveyapp.errors import Refused
from surveyapp.text import plural


class ServiceError(Refused):
    """A request that brought no usable answer."""


class Unreachable(ServiceError):
    """No network, no such host, a broken connection or a time-out."""


class NotAllowed(ServiceError):
    """The address was not contacted, as it is malformed or not public."""


class BadReply(ServiceError):
    """The answer is too large, or is not what was asked for."""


class Throttled(ServiceError):
    """The host asks for a longer pause than the client makes by itself."""

    def __init__(self, host: str, seconds: float) -> None:
        pause = plural(math.ceil(seconds), "second") if seconds < 120 else plural(math.ceil(seconds / 60), "minute")
        super().__init__(f"{host} has had too many requests, and asks for a pause of {pause}.")
        self.seconds = seconds
