"""Leaving a service alone once it keeps failing, so that a run with no network ends in seconds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from surveyapp.services.failures import ServiceError, Throttled

T = TypeVar("T")

FAILURES_IN_A_ROW = 3


@dataclass(frozen=True)
class Troubles:
    """Both are by service or host, and plain data, which a job keeps between its turns."""

    failures: dict[str, int]
    given_up: dict[str, str]  # with the reason

    def ask(self, name: str, request: Callable[[], T], counted: type[ServiceError] = ServiceError) -> T:
        if name in self.given_up:
            raise GivenUp(self.given_up[name])
        try:
            answer = request()
        except Throttled as error:
            self.given_up[name] = str(error)
            raise
        except counted as error:
            self.failures[name] = self.failures.get(name, 0) + 1
            if self.failures[name] >= FAILURES_IN_A_ROW:
                self.given_up[name] = str(error)
            raise
        self.failures.pop(name, None)
        return answer


class GivenUp(ServiceError):
    """The service was not asked, since it has failed in this run."""
