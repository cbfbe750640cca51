"""Taking a ratings import back, while nobody has built on it. It counts verdicts, and never reads a label of one.

An import holds the lock of its survey, so all that others can do meanwhile is save verdicts on papers that it leaves
alone. Those apart, the rows that it made are those of the survey whose ids lie between the highest before it and the
highest after it, and a higher id is later work.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import F, Max, Model, Q, QuerySet
from django.utils import timezone

from surveyapp import access
from surveyapp.actions import states
from surveyapp.actions.history import event, record_event_on_each
from surveyapp.actions.outcomes import gating
from surveyapp.actions.papers.editing import delete_unjudged
from surveyapp.db import bulk
from surveyapp.db.locks import lock_papers, lock_survey
from surveyapp.errors import Refused
from surveyapp.formats.ratings.messages import shown
from surveyapp.imports.ratings.changes import Plan
from surveyapp.models import (
    Conflict,
    Document,
    Event,
    Invitation,
    Membership,
    Outcome,
    Paper,
    RatingsImport,
    Repeat,
    Review,
    Snapshot,
    Tag,
    Verdict,
)
from surveyapp.models.outcomes import PLACEHOLDERS, OutcomeQuerySet

_MADE: tuple[type[Model], ...] = (Paper, Tag, Review, Verdict, Outcome, Conflict, Event)
_SETTLED = ("final_label", "how", "reason", "proposed_label", "proposed_by_id", "arbiter_called")
# These describe or select a paper. They do not rest on its ratings.
_BESIDE_RATINGS = (
    Event.Kind.IMPORT_UNDONE,
    Event.Kind.INELIGIBILITY_DROPPED,
    Event.Kind.INELIGIBILITY_RAISED,
    Event.Kind.NOT_DUPLICATES,
    Event.Kind.PAPER_CANDIDATE,
    Event.Kind.PAPER_EDITED,
    Event.Kind.PAPER_EXCLUDED,
    Event.Kind.PAPER_INCLUDED,
    Event.Kind.PDF_ATTACHED,
    Event.Kind.SAMPLE_REFILLED,
    Event.Kind.VOTED,
    Event.Kind.VOTE_RECONSIDERED,
    Event.Kind.VOTE_TAKEN_BACK,
    Event.Kind.VOTES_REVEALED,
)


@contextmanager
def recording(source: RatingsImport, plan: Plan) -> Iterator[None]:
    """Around the storing of a plan. It saves `source` with all that `undo` needs."""
    seats = [seat for paper in plan.papers for seat in paper.changed_seats if seat.review.pk]
    settled = Outcome.objects.only(*_SETTLED).in_bulk([pk for paper in plan.papers for pk in paper.settles])
    source.changes = {
        "reviews": {seat.review.pk: seat.review.imported for seat in seats},
        "filled": [pk for seat in seats for pk in seat.filled],
        "settled": {pk: {name: getattr(outcome, name) for name in _SETTLED} for pk, outcome in settled.items()},
        "read_twice": {paper.rated.id: paper.superseded for paper in plan.papers if paper.gets_second_seat},
        "before": _highest_ids(),
    }
    yield
    source.changes |= {"after": _highest_ids(), "members": [member.pk for member in plan.new_members]}
    source.created_at = timezone.now()
    source.save()


def _highest_ids() -> dict[str, int]:
    return {model.__name__: model._default_manager.aggregate(highest=Max("pk"))["highest"] or 0 for model in _MADE}


def imports_of(member: Membership) -> QuerySet[RatingsImport]:
    access.require_chair(member)
    return RatingsImport.objects.filter(member__survey_id=member.survey_id).order_by("-pk")


@dataclass(frozen=True)
class Traces:
    """The rows that an import made, and those that were made after it."""

    source: RatingsImport

    def made(self, model: type[Model]) -> Q:
        changes = self.source.changes
        return Q(pk__gt=changes["before"][model.__name__], pk__lte=changes["after"][model.__name__])

    def later(self, model: type[Model]) -> Q:
        return Q(pk__gt=self.source.changes["after"][model.__name__])

    @property
    def events(self) -> QuerySet[Event]:
        """Each paper that it changed has one."""
        events = Event.objects.filter(self.made(Event), paper__survey_id=self.source.member.survey_id)
        return events.exclude(kind=Event.Kind.VERDICT_SAVED)

    @property
    def papers(self) -> QuerySet[Paper]:
        return Paper.objects.filter(pk__in=self.events.values("paper"))

    @property
    def reviews(self) -> QuerySet[Review]:
        return Review.objects.filter(self.made(Review), paper__in=self.papers)

    @property
    def verdicts(self) -> QuerySet[Verdict]:
        reviewed = self.events.filter(kind=Event.Kind.REVIEWS_IMPORTED).values("paper")
        return Verdict.objects.filter(self.made(Verdict), review__paper__in=reviewed)

    @property
    def outcomes(self) -> OutcomeQuerySet:
        """Those that it made, and all placeholders, which follow from the others."""
        return Outcome.objects.filter(self.made(Outcome) | Q(how__in=PLACEHOLDERS), paper__in=self.papers)

    @property
    def unused_papers(self) -> QuerySet[Paper]:
        """Those that it added, but for any that somebody has since described, filed or screened."""
        papers = self.papers.filter(self.made(Paper), drawn=None)
        uses: list[QuerySet[Any]] = [
            Event.objects.filter(self.later(Event), paper__isnull=False).exclude(kind=Event.Kind.IMPORT_UNDONE),
            Tag.objects.filter(self.later(Tag)),
            *(model.objects.all() for model in (Document, Repeat, Conflict)),
        ]
        for rows in uses:
            papers = papers.exclude(pk__in=rows.values("paper"))
        return papers

    @property
    def unused_members(self) -> QuerySet[Membership]:
        """Those that it added, but for any who have since been invited, linked or given other work."""
        added = self.source.changes["members"]
        members = Membership.objects.filter(pk__in=added, user=None, merged_into=None)
        for rows, name in (
            (Review.objects.exclude(self.made(Review)), "reviewer"),
            (Event.objects.filter(self.later(Event)), "subject"),
            (Invitation.objects.all(), "membership"),
            (Conflict.objects.filter(self.later(Conflict)), "member"),
        ):
            members = members.exclude(pk__in=rows.filter(Q((f"{name}__in", added))).values(name))
        return members


def obstacle(member: Membership, source: RatingsImport) -> str:
    """Why the import cannot be undone, or "" if it can."""
    if source.undone_at:
        return "This import is already undone."
    if not source.changes:
        return "An earlier release made this import, and kept no record of what it changed."
    traces = Traces(source)
    papers = traces.papers
    if papers.filter(pk__in=access.conflicted_ids(member)).exists():
        return "You have a conflict on a paper of this import. Ask another chair to undo it."
    for later in imports_of(member).filter(pk__gt=source.pk, undone_at=None):
        if Traces(later).papers.filter(pk__in=papers).exists():
            return f"The later import of {shown(later.name)} builds on this one. Undo that first."
    work: list[QuerySet[Any]] = [
        Event.objects.filter(traces.later(Event)).exclude(kind__in=_BESIDE_RATINGS),
        Review.objects.filter(traces.later(Review) | Q(ended_at__gt=source.created_at)),
        Outcome.objects.asked().filter(traces.later(Outcome)),
    ]
    for rows in work:
        if title := rows.filter(paper__in=papers).order_by("paper").values_list("paper__title", flat=True).first():
            return (
                f"Somebody has worked on {shown(title)} since this import, so it stays. "
                "Correct a paper by reopening its final labels, or with a fresh review."
            )
    published = Snapshot.objects.filter(survey_id=member.survey_id).order_by("pk").last()
    if published and not published.withdrawn_at and published.created_at > source.created_at:
        return "A report was published after this import. Withdraw it first."
    return ""


def losses(source: RatingsImport) -> list[tuple[str, int]]:
    """What undoing would take away, as titles and counts."""
    traces = Traces(source)
    counts = {
        "Papers deleted": traces.unused_papers.count(),
        "Reviewers deleted": traces.unused_members.count(),
        "Reviews deleted": traces.reviews.count(),
        "Verdicts deleted": traces.verdicts.count() + len(source.changes["filled"]),
        "Outcomes deleted": traces.outcomes.asked().count(),
        "Final labels taken back": len(source.changes["settled"]),
    }
    return [(title, count) for title, count in counts.items() if count]


@transaction.atomic
def undo(member: Membership, ratings_import_id: int) -> None:
    """Leaves the survey's ratings as they were before the import. A second call does nothing."""
    lock_survey(member)
    source = access.one_or_404(imports_of(member), pk=ratings_import_id)
    if source.undone_at:
        return
    traces = Traces(source)
    if source.changes:
        lock_papers(traces.papers)
    if reason := obstacle(member, source):
        raise Refused(reason)
    bulk.delete(traces.outcomes)
    _restore(source.changes)
    gating.follow_undo(member, traces.papers)
    bulk.delete(traces.verdicts)
    bulk.delete(traces.reviews)
    delete_unjudged(member, traces.unused_papers)
    states.refresh(traces.papers)
    record_event_on_each(member, traces.papers, Event.Kind.IMPORT_UNDONE, "undid an import of ratings")
    bulk.delete(traces.events)
    _delete_members(traces)
    source.undone_at, source.changes = timezone.now(), {}
    source.save()
    text = f"undid the import of ratings from the file with the fingerprint {source.fingerprint}"
    event(member, Event.Kind.IMPORT_UNDONE, text).save()


def _restore(changes: dict[str, Any]) -> None:
    """Rows that were there before. An import adds only to reviews that are not submitted."""
    reviews = [Review(pk=int(pk), imported=imported, submitted_at=None) for pk, imported in changes["reviews"].items()]
    Review.objects.bulk_update(reviews, ["imported", "submitted_at"], bulk.BATCH)
    verdicts = [Verdict(pk=pk, label="", version=F("version") + 1) for pk in changes["filled"]]
    Verdict.objects.bulk_update(verdicts, ["label", "version"], bulk.BATCH)
    outcomes = [Outcome(pk=int(pk), version=F("version") + 1, **before) for pk, before in changes["settled"].items()]
    Outcome.objects.bulk_update(outcomes, [*_SETTLED, "version"], bulk.BATCH)
    read_once = changes.get("read_twice", {})
    Paper.objects.filter(pk__in=list(read_once)).update(seats=1)
    Outcome.objects.filter(pk__in=[pk for ids in read_once.values() for pk in ids]).update(superseded_at=None)


def _delete_members(traces: Traces) -> None:
    """One whom a later import also names goes when that is undone."""
    traces.unused_members.delete()
    source = traces.source
    staying = list(Membership.objects.filter(pk__in=source.changes["members"]).values_list("pk", flat=True))
    for later in RatingsImport.objects.filter(member__survey=source.member.survey, pk__gt=source.pk, undone_at=None):
        later.changes["members"] += staying
        later.save()
