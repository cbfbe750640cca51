"""The evidence on a verdict: quotes from the paper, and number checks."""

from typing import Any

from surveyapp.errors import Refused
from surveyapp.text import storable

MAX_ITEMS = 50
MAX_TEXT = 10_000
MAX_PAGE = 100_000

Evidence = list[dict[str, Any]]


def checked_evidence(items: Any) -> Evidence:
    if not isinstance(items, list) or len(items) > MAX_ITEMS:
        raise Refused(f"Evidence must be a list of at most {MAX_ITEMS} quotes and number checks.")
    return [_checked(item) for item in items]


def _checked(item: Any) -> dict[str, Any]:
    if not isinstance(item, dict) or item.get("kind") not in ("quote", "check"):
        raise Refused("Each piece of evidence needs a kind: quote or check.")
    text, page = item.get("text"), item.get("page")
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_TEXT:
        raise Refused(f"Each piece of evidence needs a text of 1 to {MAX_TEXT:,} characters.")
    if item["kind"] == "check":
        return {"kind": "check", "text": storable(text)}
    if type(page) is not int or not 1 <= page <= MAX_PAGE:
        raise Refused("A quote needs the number of its page.")
    return {"kind": "quote", "page": page, "text": storable(text)}
