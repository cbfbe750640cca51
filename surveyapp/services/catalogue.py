"""What Crossref, OpenAlex and arXiv have in common: an address that the operator set, and a rate."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from surveyapp.services.client import Client, Limits
from surveyapp.services.failures import BadReply
from surveyapp.services.transport import Reply

CANDIDATES = 5  # asked for in a search by title


@dataclass(frozen=True)
class Catalogue:
    client: Client
    url: str
    credential: str = field(default="", repr=False)

    def _get(self, path: str, interval: float, **query: object) -> Reply | None:
        """None if the service does not know what was asked for, or finds it malformed."""
        asked = urlencode({name: value for name, value in query.items() if value})
        url = f"{self.url}{path}?{asked}".removesuffix("?")
        reply = self.client.request("GET", url, Limits(interval=interval), trusted=True)
        if reply.status in (400, 404):
            return None
        if reply.status != 200:
            raise BadReply(f"{reply.target.host} answered with the error {reply.status}.")
        return reply


def in_path(doi: str) -> str:
    return quote(doi, safe="" if "/.." in doi else "/")


def object_at(reply: Reply, *keys: str) -> dict[str, Any]:
    found: dict[str, Any] = _at(reply, keys, dict)
    return found


def objects_at(reply: Reply, *keys: str) -> list[dict[str, Any]]:
    return objects_in(_at(reply, keys, list))


def objects_in(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _at(reply: Reply, keys: tuple[str, ...], kind: type) -> Any:
    value = reply.json()
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    if not isinstance(value, kind):
        raise reply.unexpected("a paper’s record")
    return value
