"""Remembering what a change to many papers replaced, so that `bulk_undo` can bring it back."""

from typing import Any

from django.db.models import QuerySet

from surveyapp.db.bulk import BATCH
from surveyapp.models import BulkEdit, EditedPaper, Membership, Paper

KEPT = 20  # the latest edits of a survey

_BESIDE = {BulkEdit.Field.STATUS: ("screened_by", "drawn"), BulkEdit.Field.VENUE: ("written_venue",)}


def remember(
    member: Membership, changing: QuerySet[Paper], field: BulkEdit.Field, after: dict[str, Any], text: str
) -> None:
    """A step of an action, before it changes these papers."""
    names = [name for name in (*after, *_BESIDE.get(field, ())) if name != "tag"]
    rows = [dict(row) for row in changing.values("pk", *names)]
    if not rows:
        return
    edit = BulkEdit.objects.create(member=member, field=field, after=after, text=text)
    EditedPaper.objects.bulk_create((EditedPaper(edit=edit, paper_id=row.pop("pk"), before=row) for row in rows), BATCH)
    edits = BulkEdit.objects.filter(member__survey=member.survey_id).order_by("-pk")
    BulkEdit.objects.filter(pk__in=list(edits.values_list("pk", flat=True)[KEPT:])).delete()
