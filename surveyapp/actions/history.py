"""The last step of every action."""

from collections.abc import Iterable

from django.db.models import QuerySet

from surveyapp.db import bulk
from surveyapp.errors import Refused
from surveyapp.models import Event, Membership, Outcome, Paper
from surveyapp.models.reviews import MAX_NOTE
from surveyapp.text import storable


def event(
    actor: Membership,
    kind: Event.Kind,
    text: str,
    *,
    paper_id: int | None = None,
    outcome: Outcome | None = None,
    subject: Membership | None = None,
    note: str = "",
    audience: Event.Audience = Event.Audience.CHAIRS,
) -> Event:
    """A history row to `.save()`, or to bulk-create with others.

    An event that names or describes a paper must carry it, or conflicted chairs would read it.
    """
    return Event(
        survey_id=actor.survey_id,
        paper_id=outcome.paper_id if outcome else paper_id,
        outcome=outcome,
        actor=actor,
        subject=subject,
        kind=kind,
        text=text,
        note=note,
        audience=audience,
    )


def checked_words(text: str) -> str:
    """A reason or a comment, as it is stored."""
    if len(text) > MAX_NOTE:
        raise Refused(f"Use at most {MAX_NOTE:,} characters; this has {len(text):,}.")
    return storable(text).strip()


def record_event_on_each(
    member: Membership, papers: QuerySet[Paper], kind: Event.Kind, text: str, note: str = ""
) -> list[int]:
    """A history row for each paper. Call it before a change that takes the papers out of the queryset."""
    paper_ids = list(papers.values_list("pk", flat=True))
    save_events(event(member, kind, text, paper_id=paper_id, note=note) for paper_id in paper_ids)
    return paper_ids


def save_events(events: Iterable[Event]) -> None:
    bulk.create(events := list(events))
    bulk.analyze(len(events), Event)
