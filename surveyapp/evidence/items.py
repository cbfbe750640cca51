"""The evidence on a verdict: quotes from the paper, regions of its pages, and number checks."""

import re
from typing import Any

from surveyapp.errors import Refused
from surveyapp.text import storable

MAX_ITEMS = 50
MAX_TEXT = 10_000
MAX_PAGE = 100_000
SMALLEST_SIDE, MAX_SIDE = 4, 10**7  # points
KINDS = ("quote", "check", "region")

Evidence = list[dict[str, Any]]


def checked_evidence(items: Any) -> Evidence:
    if not isinstance(items, list) or len(items) > MAX_ITEMS:
        raise Refused(f"Evidence must be a list of at most {MAX_ITEMS} quotes, regions and number checks.")
    return [_checked(item) for item in items]


def checked_box(box: Any) -> list[int]:
    """A region's left, top, right and bottom, in points from the top left of the page."""
    is_four = isinstance(box, list) and len(box) == 4
    if not is_four or not all(type(side) is int and 0 <= side <= MAX_SIDE for side in box):
        raise Refused("A region needs a box: its left, top, right and bottom, in whole points.")
    if min(box[2] - box[0], box[3] - box[1]) < SMALLEST_SIDE:
        raise Refused(f"A region must be at least {SMALLEST_SIDE} points wide and high.")
    return list(box)


def _checked(item: Any) -> dict[str, Any]:
    if not isinstance(item, dict) or item.get("kind") not in KINDS:
        raise Refused("Each piece of evidence needs a kind: quote, region or check.")
    text, page = item.get("text"), item.get("page")
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_TEXT:
        raise Refused(f"Each piece of evidence needs a text of 1 to {MAX_TEXT:,} characters.")
    if item["kind"] == "check":
        return {"kind": "check", "text": storable(text)}
    if type(page) is not int or not 1 <= page <= MAX_PAGE:
        raise Refused(f"A {item['kind']} needs the number of its page.")
    placed = {"kind": item["kind"], "page": page, "text": storable(text)}
    if item["kind"] == "quote":
        return placed
    pdf = item.get("pdf")
    if not isinstance(pdf, str) or not re.fullmatch("[0-9a-f]{64}", pdf):
        raise Refused("A region needs the SHA-256 of its PDF, as `pdf`.")
    # The page compares evidence as JSON text, so the keys come in the order in which PostgreSQL returns them.
    return {"box": checked_box(item.get("box")), "pdf": pdf, **placed}
