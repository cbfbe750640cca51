"""Writes a planned ratings import, in a number of statements that hardly grows with the file."""

from collections.abc import Iterator

from django.db.models import F
from django.utils import timezone

from surveyapp.actions import second_share, states
from surveyapp.actions.history import event
from surveyapp.actions.outcomes import revealing, settling
from surveyapp.actions.outcomes.revealing import Reveal
from surveyapp.actions.team import authors
from surveyapp.db import bulk
from surveyapp.imports.ratings.changes import PaperPlan, Plan
from surveyapp.imports.ratings.joining import RatedPaper
from surveyapp.models import Criterion, Event, Membership, Outcome, Paper, Review, Tag, Verdict
from surveyapp.paper.matching import title_key
from surveyapp.paper.record import LONGEST

_BATCH = 500


def store(member: Membership, plan: Plan) -> None:
    """The caller holds the locks under which the plan was made."""
    Membership.objects.bulk_create(plan.new_members)
    revisions = {criterion.pk: criterion.revision for criterion in plan.criteria}
    changed = [paper for paper in plan.papers if paper.changes]
    for start in range(0, len(changed), _BATCH):
        batch = changed[start : start + _BATCH]
        _add_papers(member, [paper for paper in batch if paper.rated.id is None])
        _store_reviews(batch, revisions)
        _make_room(batch)
        revealing.reveal_planned(_reveals(batch), plan.criteria)
        _settle(member, batch)
        if start == 0 or start + _BATCH >= len(changed):
            bulk.analyze(len(changed), Criterion, Paper, Review, Verdict, Outcome)
        states.refresh(Paper.objects.filter(pk__in=[paper.rated.id for paper in batch]))
        bulk.create([each for paper in batch for each in _events(member, paper)])
    second_share.draw(member.survey)  # for papers that came without a rating
    authors.bind(member, {person.email: [person] for person in plan.new_members if person.email})


def _add_papers(member: Membership, plans: list[PaperPlan]) -> None:
    records = [plan.rated.record for plan in plans]
    papers = [
        Paper(
            survey_id=member.survey_id,
            title=record.title,
            title_key=title_key(record.title),
            authors=list(record.authors),
            year=record.year,
            venue=record.venue,
            written_venue=_written_venue(plan.rated),
            doi=record.doi,
            decision=record.decision,
            seats=plan.seat_count,
        )
        for plan, record in zip(plans, records, strict=True)
    ]
    bulk.create(papers)
    for plan, paper in zip(plans, papers, strict=True):
        plan.rated.id = paper.pk
    Tag.objects.bulk_create(
        Tag(paper=paper, name=name)
        for paper, record in zip(papers, records, strict=True)
        for name in {tag[: LONGEST["tag"]] for tag in record.tags}
    )


def _written_venue(paper: RatedPaper) -> str:
    """The file's spelling, if the paper gets the one that a chair merged it into."""
    written = [rating.paper.venue for rating in paper.ratings if rating.paper.venue]
    return written[0] if written and paper.record.venue not in written else ""


def _store_reviews(batch: list[PaperPlan], revisions: dict[int, int]) -> None:
    now, seats = timezone.now(), []
    for paper in batch:
        assert paper.rated.id
        for seat in paper.changed_seats:
            seat.review.paper_id = paper.rated.id
            if seat.review.reviewer_id is None:  # a new member, who had no id when this was planned
                seat.review.reviewer_id = seat.review.reviewer.pk
            seats.append(seat)
    bulk.create([seat.review for seat in seats if seat.review.pk is None])
    Review.objects.filter(pk__in=[seat.review.pk for seat in seats]).update(imported=True)
    Review.objects.filter(pk__in=[seat.review.pk for seat in seats if seat.complete]).update(submitted_at=now)
    asked_more = [seat.review.pk for paper in batch for seat in paper.seats if seat.is_asked_more]
    Review.objects.filter(pk__in=asked_more).update(submitted_at=None, sent_back=True)
    rows = (
        (seat.review.pk, criterion, revisions[criterion], label, note)
        for seat in seats
        for criterion, (label, note) in seat.new.items()
    )
    bulk.insert(Verdict, ("review", "criterion", "revision", "label", "note"), rows)
    filled = [Verdict(pk=pk, label=label, version=F("version") + 1) for s in seats for pk, label in s.filled.items()]
    Verdict.objects.bulk_update(filled, ["label", "version"], _BATCH)


def _make_room(batch: list[PaperPlan]) -> None:
    """For a second reviewer, and for the outcomes that take the place of others."""
    Paper.objects.filter(pk__in=[paper.rated.id for paper in batch if paper.gets_second_seat]).update(seats=2)
    Outcome.objects.filter(pk__in=[pk for paper in batch for pk in paper.superseded]).update(
        superseded_at=timezone.now()
    )
    Outcome.objects.filter(pk__in=[pk for paper in batch for pk in paper.outdated_placeholders]).delete()


def _reveals(batch: list[PaperPlan]) -> list[Reveal]:
    return [
        Reveal(paper.rated.id, [seat.review.pk for seat in paper.seats], paper.reveals, recheck=paper.was_revealed)
        for paper in batch
        if paper.rated.id and paper.reveals
    ]


def _settle(member: Membership, batch: list[PaperPlan]) -> None:
    finals = {pk: final for paper in batch for pk, final in paper.settles.items()}
    moves = []
    for outcome in Outcome.objects.select_related("criterion").in_bulk(finals).values():
        label, reason = finals[outcome.pk]
        overruled = "" if outcome.is_dispute else ", which overrules the agreement"
        text = f"imported {outcome.criterion.answers.show(label).name} for {outcome.criterion}{overruled}"
        settling.settle(outcome, label, Outcome.How.IMPORTED, reason)
        moves.append(settling.Move(outcome, Event.Kind.FINAL_IMPORTED, text, reason))
    if moves:
        settling.store(member, moves)


def _events(member: Membership, paper: PaperPlan) -> Iterator[Event]:
    def told(kind: Event.Kind, text: str, note: str = "") -> Event:
        return event(member, kind, text, paper_id=paper.rated.id, note=note, audience=Event.Audience.PAPER)

    if reviews := len(paper.changed_seats):
        yield told(Event.Kind.REVIEWS_IMPORTED, "imported a review" if reviews == 1 else "imported both reviews")
    if paper.rated.final:
        yield told(Event.Kind.FINALS_IMPORTED, "imported final labels", paper.rated.final.notes.get("", ""))
    elif not reviews:
        yield told(Event.Kind.PAPER_ADDED, "added the paper from a ratings file")
