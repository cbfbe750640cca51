"""The one HTTP client: the guard on addresses, redirects, rates and limits."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from urllib.parse import urljoin

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from surveyapp import __version__
from surveyapp.services import transport
from surveyapp.services.addresses import Resolver, Target, checked_addresses, system_resolver
from surveyapp.services.failures import BadReply, NotAllowed, Throttled
from surveyapp.services.pace import OF_THIS_PROCESS, Pace
from surveyapp.services.transport import NotConnected, Reply, Request, Transport

MAX_REDIRECTS = 5
MAX_ADDRESSES = 3  # of one host, tried in turn
TRIES_WHEN_THROTTLED = 3
UNSTATED_PAUSE_SECONDS = 60  # after a 429 without Retry-After
_REDIRECTS = {301, 302, 303, 307, 308}


@dataclass(frozen=True)
class Limits:
    max_bytes: int = 10 * 2**20
    seconds: float = 30  # for each reply
    interval: float = 1  # seconds between two requests to the same host


@dataclass(frozen=True)
class Client:
    """Raises a `ServiceError`, or returns the reply whatever its status. Jobs get theirs from `jobs.outside`."""

    allowed_hosts: Collection[str] = ()  # which need not be public
    resolve: Resolver = system_resolver
    send: Transport = transport.send
    pace: Pace = OF_THIS_PROCESS

    def request(
        self,
        method: str,
        url: str,
        limits: Limits,
        *,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        token: str = "",
        trusted: bool = False,
    ) -> Reply:
        """`trusted` is for an address that the operator set, and holds for its origin alone.

        `token` is sent as a bearer token to `url`, and never after a redirect. Only a GET follows redirects.
        """
        first = Target.of(url)
        plain = {"User-Agent": f"SecondReader/{__version__}", **(headers or {})}
        request = Request(method, first, plain | _authorization(token), body, limits.max_bytes, limits.seconds)
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._paced(request, limits.interval, trusted and request.target.origin == first.origin)
            if reply.status not in _REDIRECTS or "location" not in reply.headers:
                return reply
            if method != "GET":
                raise BadReply(f"{first.host} answered with a redirect. Give the address that it leads to.")
            request = replace(request, target=_redirected(reply), headers=plain)
        raise BadReply(f"{first.host} redirected more than {MAX_REDIRECTS} times.")

    def _paced(self, request: Request, interval: float, trusted: bool) -> Reply:
        target = request.target
        addresses = checked_addresses(target, self.resolve, trusted=trusted or target.host in self.allowed_hosts)
        for _ in range(TRIES_WHEN_THROTTLED):
            self.pace.take_turn(target, interval)
            reply = self._sent(request, addresses[:MAX_ADDRESSES])
            if (pause := _pause_asked_by(reply)) is None:
                return reply
            self.pace.pause(target, pause)
        raise Throttled(target.host, max(pause or 0, 1))

    def _sent(self, request: Request, addresses: list[str]) -> Reply:
        for address in addresses[:-1]:
            try:
                return self.send(request, address)
            except NotConnected:
                continue
        return self.send(request, addresses[-1])


def _authorization(token: str) -> dict[str, str]:
    if not re.fullmatch(r"[!-~]*", token):
        raise NotAllowed("The token has a space or a special character. Copy it again.")
    return {"Authorization": f"Bearer {token}"} if token else {}


def _redirected(reply: Reply) -> Target:
    try:
        return Target.of(urljoin(reply.target.url, reply.headers["location"]))
    except (ValueError, NotAllowed):
        raise NotAllowed(f"{reply.target.host} redirected to something that is not a web address.") from None


def _pause_asked_by(reply: Reply) -> float | None:
    if reply.status != 429 and not (reply.status == 503 and "retry-after" in reply.headers):
        return None
    try:
        return Retry().parse_retry_after(reply.headers.get("retry-after", ""))
    except (InvalidHeader, ValueError, OverflowError):
        return UNSTATED_PAUSE_SECONDS
