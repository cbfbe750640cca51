"""What a review's save queue sends, and what it is told: static/js/review-saving.js."""

import json
from typing import Any

from surveyapp.actions.drafts import Change, NotEditable, Saved
from surveyapp.checklist.limits import MAX_CRITERIA
from surveyapp.errors import Refused, Stale

MAX_CHANGES = 4 * MAX_CRITERIA  # each row of the page, and what the queue holds besides
_NUMBERS, _TEXTS = ("criterion", "revision", "version"), ("label", "note")


def changes_in(posted: str) -> list[Change]:
    """Reads a JSON list of `{criterion, revision, version, label, note, evidence}`. The evidence may be left out."""
    try:
        items = json.loads(posted)
    except (ValueError, RecursionError):
        raise Refused("The verdicts are not valid JSON.") from None
    if not isinstance(items, list) or len(items) > MAX_CHANGES:
        raise Refused(f"The verdicts must be a list of at most {MAX_CHANGES:,}.")
    if not all(map(_is_change, items)):
        raise Refused("Each verdict needs its criterion, revision and version as numbers, and a label and a note.")
    return [Change._make(map(item.get, (*_NUMBERS, *_TEXTS, "evidence"))) for item in items]


def answer_to(save: Saved | Refused) -> dict[str, Any]:
    if isinstance(save, Saved):
        return save._asdict()
    answer = {"refusal": str(save), "current": save.current if isinstance(save, Stale) else None}
    return {**answer, "of_all": True} if isinstance(save, NotEditable) else answer


def _is_change(item: Any) -> bool:
    return (
        isinstance(item, dict)
        and all(type(item.get(key)) is int and 0 <= item[key] < 10**18 for key in _NUMBERS)
        and all(isinstance(item.get(key), str) for key in _TEXTS)
    )
