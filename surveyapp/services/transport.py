"""One request and its reply, over a connection to an address that was chosen beforehand."""

import json
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any

from urllib3 import exceptions
from urllib3.connection import HTTPConnection, HTTPSConnection

from surveyapp.services.addresses import Target
from surveyapp.services.failures import BadReply, Unreachable

SILENCE_SECONDS = 20  # to connect, and between two pieces of a reply


@dataclass(frozen=True)
class Request:
    method: str
    target: Target
    headers: Mapping[str, str] = field(repr=False)  # they may hold a token
    body: bytes | None
    max_bytes: int  # of the reply, once it is decompressed
    seconds: float  # for the whole reply


@dataclass(frozen=True)
class Reply:
    target: Target  # that gave it, after any redirects
    status: int
    headers: Mapping[str, str]  # by their names in lower case
    body: bytes

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise self.unexpected("JSON") from None

    def unexpected(self, wanted: str) -> BadReply:
        sent = "a web page" if "html" in self.headers.get("content-type", "") else "something else"
        return BadReply(f"{self.target.host} sent {sent} in place of {wanted}.")


class NotConnected(Unreachable):
    """Nothing was sent, so the host's next address may be tried."""


Transport = Callable[[Request, str], Reply]


def send(request: Request, address: str) -> Reply:
    host = request.target.host
    with closing(_connected(request, address)) as connection, _cut_off_after(request, connection.sock):
        try:
            return _exchange(request, connection)
        except (TimeoutError, exceptions.ReadTimeoutError):
            raise _timed_out(host) from None
        except (OSError, ValueError, HTTPException, exceptions.HTTPError):
            raise Unreachable(f"The reply of {host} broke off or was garbled.") from None


def _connected(request: Request, address: str) -> HTTPConnection:
    target, silence = request.target, min(SILENCE_SECONDS, request.seconds)
    if target.scheme == "https":
        connection: HTTPConnection = HTTPSConnection(address, target.port, timeout=silence, server_hostname=target.host)
    else:
        connection = HTTPConnection(address, target.port, timeout=silence)
    try:
        connection.connect()
    except (OSError, ValueError, exceptions.HTTPError) as error:
        connection.close()
        if isinstance(error, ValueError):  # which is what both `ssl` and urllib3 make of a certificate
            raise Unreachable(f"The certificate of {target.host} could not be verified.") from None
        raise NotConnected(f"{target.host} could not be reached. It may be down, or there is no network.") from None
    return connection


def _exchange(request: Request, connection: HTTPConnection) -> Reply:
    target = request.target
    headers = {"Host": target.authority, "Accept-Encoding": "gzip", **request.headers}
    connection.request(request.method, target.path, request.body, headers, preload_content=False)
    body = bytearray()
    with closing(connection.getresponse()) as response:
        for piece in response.stream(2**16):
            body += piece
            if max(len(body), response.length_remaining or 0) > request.max_bytes:
                raise BadReply(f"The reply of {target.host} is larger than {request.max_bytes / 2**20:,.3g} MB.")
    return Reply(target, response.status, {name.lower(): text for name, text in response.headers.items()}, bytes(body))


@contextmanager
def _cut_off_after(request: Request, connection: Any) -> Iterator[None]:
    """Ends a reply that trickles in, which a socket's own time-out would let go on for ever."""
    expired = threading.Event()

    def cut_off() -> None:
        expired.set()
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(request.seconds, cut_off)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if expired.is_set():
            raise _timed_out(request.target.host) from None


def _timed_out(host: str) -> Unreachable:
    return Unreachable(f"{host} took too long to answer.")
