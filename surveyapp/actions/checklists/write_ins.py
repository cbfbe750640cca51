"""Turning write-ins into an option. Only the checklist changes: every answer stays as it was written."""

from collections.abc import Collection
from typing import Any

from surveyapp.actions.checklists.editing import edit_criterion
from surveyapp.errors import Refused
from surveyapp.models import Criterion, Membership
from surveyapp.queries.checklists.changes import Meaning
from surveyapp.queries.checklists.write_ins import write_ins
from surveyapp.text import tidy


def adopting(member: Membership, criterion: Criterion, texts: Collection[str], option: str) -> dict[str, Any]:
    """The edit by which these write-ins count as `option`: a new one, or one of today's. Empty is the first's text."""
    wanted = {text.casefold() for text in texts}
    chosen = [each.text for each in write_ins(member, criterion) if each.text.casefold() in wanted]
    if not chosen or len(chosen) != len(wanted):
        raise Refused("Tick one or more of the write-ins below.")
    option = tidy(option) or chosen[0]
    option = next((each for each in criterion.options if each.casefold() == option.casefold()), option)
    return {
        "options": list(dict.fromkeys([*criterion.options, option])),
        "adopted": criterion.adopted | dict.fromkeys(wanted, option),
    }


def releasing(criterion: Criterion, text: str) -> dict[str, Any]:
    """The edit by which this write-in counts as one again. Its option stays: somebody may have chosen it."""
    return {"adopted": {written: option for written, option in criterion.adopted.items() if written != text}}


def regroup(member: Membership, criterion: Criterion, edit: dict[str, Any], *, version: int) -> Criterion:
    """Store an edit from `adopting` or `releasing`."""
    return edit_criterion(member, criterion, edit, meaning=Meaning.CLARIFICATION, version=version)
