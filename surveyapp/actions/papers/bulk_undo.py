"""Undoing a change to many papers."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet

from surveyapp import access
from surveyapp.actions import second_share
from surveyapp.actions.history import record_event_on_each
from surveyapp.actions.papers.editing import locked
from surveyapp.actions.papers.statuses import change_status
from surveyapp.db.bulk import batches
from surveyapp.db.locks import lock_survey
from surveyapp.errors import Stale
from surveyapp.models import BulkEdit, Event, Membership, Paper, Tag
from surveyapp.queries.papers.bulk_edits import undoable


@dataclass(frozen=True)
class Undone:
    restored: int
    changed_since: int  # these stay as they are


@transaction.atomic
def undo(member: Membership, edit_id: int) -> Undone:
    """Gives the papers that the member may see what they had before, unless that has changed again since."""
    lock_survey(member)
    edit = undoable(member).filter(pk=edit_id).first()
    if edit is None:
        raise Stale("That change has already been undone, or is too old to undo.")
    papers = locked(member, Paper.objects.filter(pk__in=edit.edited.values("paper")))
    edited = edit.edited.filter(paper__in=papers)
    alike: defaultdict[tuple[bool, tuple[tuple[str, Any], ...]], list[int]] = defaultdict(list)
    intact = edited.filter(paper__in=_as_it_left_them(edit, papers))
    for paper_id, follows, before in intact.values_list("paper", "paper__follows", "before"):
        alike[bool(follows), tuple(before.items())].append(paper_id)
    restored = 0
    # A final version comes last, or it would take its paper's status in place of its own.
    for (_, values), paper_ids in sorted(alike.items(), key=lambda group: group[0][0]):
        for batch in batches(paper_ids):
            restored += _restore(member, edit, Paper.objects.filter(pk__in=batch), dict(values))
    second_share.draw(member.survey)
    return Undone(restored, edited.delete()[0] - restored)


def _as_it_left_them(edit: BulkEdit, papers: QuerySet[Paper]) -> QuerySet[Paper]:
    if edit.field == BulkEdit.Field.TAG_ADDED:
        return papers.filter(tags__name=edit.after["tag"])
    if edit.field == BulkEdit.Field.TAG_REMOVED:
        return papers.exclude(tags__name=edit.after["tag"])
    if edit.field == BulkEdit.Field.STATUS:
        papers = papers.filter(Q(follows=None) | Q(follows__merged_into=None), merged_into=None, screened_by=None)
    return papers.filter(**edit.after)


def _restore(member: Membership, edit: BulkEdit, papers: QuerySet[Paper], before: dict[str, Any]) -> int:
    if edit.field == BulkEdit.Field.STATUS:
        return _restore_status(member, papers, before)
    paper_ids = record_event_on_each(member, papers, Event.Kind.BULK_EDIT_UNDONE, f"undid the change that {edit.text}")
    if edit.field == BulkEdit.Field.TAG_ADDED:
        Tag.objects.filter(paper__in=papers, name=edit.after["tag"]).delete()
    elif edit.field == BulkEdit.Field.TAG_REMOVED:
        Tag.objects.bulk_create(Tag(paper_id=paper_id, name=edit.after["tag"]) for paper_id in paper_ids)
    return papers.update(**before, version=F("version") + 1)


def _restore_status(member: Membership, papers: QuerySet[Paper], before: dict[str, Any]) -> int:
    """What has been built on the new status stands: a draw, or a verdict on what was a candidate."""
    papers = papers.filter(drawn=before["drawn"])
    if before["status"] == Paper.Status.CANDIDATE:
        papers = papers.exclude(pk__in=access.with_verdicts(papers))
    change_status(member, papers, Paper.Status(before["status"]), before["exclusion_reason"])
    return papers.update(screened_by=before["screened_by"])
