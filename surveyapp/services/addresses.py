"""The guard on addresses: a link that somebody typed, or that a service gave, must not lead into our own network."""

import socket
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

from surveyapp.services.failures import NotAllowed, Unreachable

Resolver = Callable[[str, int], list[str]]

_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")


@dataclass(frozen=True)
class Target:
    """A URL, parsed once, so that what is checked is what is asked for."""

    scheme: str
    host: str  # in lower case, and without brackets
    port: int
    path: str  # with the query

    @classmethod
    def of(cls, url: str) -> "Target":
        try:
            parts = parse_url(url.strip())
        except LocationParseError:
            raise NotAllowed("The link is not a web address.") from None
        if parts.scheme not in _PORTS or not parts.host:
            raise NotAllowed("The link must start with https:// or http://, and name a host.")
        if parts.auth:
            raise NotAllowed("The link must not hold a user name or a password.")
        return cls(parts.scheme, parts.host.strip("[]"), parts.port or _PORTS[parts.scheme], parts.request_uri)

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def url(self) -> str:
        return self.origin + self.path


def system_resolver(host: str, port: int) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def checked_addresses(target: Target, resolve: Resolver, *, trusted: bool) -> list[str]:
    """The addresses to connect to. The name is not resolved again, as it might then lead elsewhere."""
    try:
        addresses = list(dict.fromkeys(resolve(target.host, target.port)))
    except (OSError, UnicodeError):
        addresses = []
    if not addresses:
        raise Unreachable(f"{target.host} was not found. The server may have no network.")
    if not trusted and not all(is_public(ip_address(address)) for address in addresses):
        raise NotAllowed(
            f"{target.host} is not a public address, so it was not contacted. "
            "The operator can allow it in SURVEYAPP_FETCH_ALLOW."
        )
    return addresses


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast
