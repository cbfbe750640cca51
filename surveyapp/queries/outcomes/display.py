"""A paper's outcomes and history, as one member may see them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Q

from surveyapp import access
from surveyapp.checklist.types import Answer
from surveyapp.evidence.items import Evidence
from surveyapp.models import Criterion, Event, Outcome, Verdict
from surveyapp.models.outcomes import IS_DISPUTE, OutcomeQuerySet
from surveyapp.queries.outcomes.offers import Offer, Part, offers, parts
from surveyapp.queries.outcomes.roles import PaperRole
from surveyapp.queries.reviews import gates
from surveyapp.queries.reviews.sheets import Row

_VERDICTS = ("criterion", "first_verdict", "second_verdict")
_SHOWS_A_MOVE = Event.Audience.PAPER


@dataclass(frozen=True)
class Side:
    name: str
    mine: bool
    label: Answer
    note: str
    evidence: Evidence
    parts: list[Part] = field(default_factory=list)


@dataclass(frozen=True)
class Line:
    """One event, told with the names that its reader may see."""

    sentence: str
    note: str
    at: datetime


@dataclass(frozen=True)
class Card:
    """One outcome with both verdicts, its thread, and what the member can do about it."""

    outcome: Outcome
    sides: list[Side]
    thread: list[Line]
    proposer: str
    can_propose: bool
    can_accept: bool
    can_call: bool
    decides_as: str | None
    proposal_withdrawn: bool = False  # its author has left the paper
    is_alone: bool = False  # the paper has a single reviewer, whose answer is final
    can_comment: bool = True
    waiting: list[Criterion] = field(default_factory=list)  # on this gate

    @property
    def offers(self) -> list[Offer]:
        return offers(self.outcome)

    @property
    def blank_row(self) -> Row:
        """For the controls that take any other answer."""
        return Row(self.outcome.criterion)

    @property
    def is_my_move(self) -> bool:
        awaits_proposal = self.can_propose and not self.proposer and not self.outcome.arbiter_called
        return self.can_accept or bool(self.decides_as) or awaits_proposal


@dataclass(frozen=True)
class Summary:
    """One outcome in a line."""

    id: int
    code: str
    name: str
    first: Answer | None
    second: Answer | None
    final: Answer | None
    how: str
    was_asked: bool = True
    is_kept: bool = False  # two texts, which stand side by side
    gate: str = ""  # its code


@dataclass(frozen=True)
class Earlier:
    """A superseded or retired outcome, with the wording that it answered."""

    code: str
    name: str
    question: str
    revision: int
    why: str
    sides: list[tuple[str, str, str]]  # name, label, note
    final: str


def summaries(me: PaperRole) -> list[Summary]:
    return [_summary(outcome) for outcome in _current(me).select_related("criterion")]


def _summary(outcome: Outcome) -> Summary:
    criterion, labels = outcome.criterion, (outcome.first_label, outcome.second_label, outcome.final_label)
    first, second, final = (criterion.answers.show(label) if label else None for label in labels)
    return Summary(
        *(outcome.pk, criterion.code, criterion.name),
        *(first, second, final),
        how=outcome.get_how_display(),
        was_asked=outcome.was_asked,
        is_kept=outcome.how == Outcome.How.KEPT,
        gate=criterion.asked_if["code"] if criterion.asked_if else "",
    )


def cards(me: PaperRole, outcome_ids: Iterable[int], *, and_disputes: bool = False) -> list[Card]:
    wanted = Q(pk__in=outcome_ids) | (IS_DISPUTE if and_disputes else Q())
    outcomes = list(_current(me).asked().filter(wanted).select_related(*_VERDICTS))
    threads: dict[int | None, list[Event]] = {outcome.pk: [] for outcome in outcomes}
    for event in me.with_people([event for event in me.events if event.outcome_id in threads]):
        threads[event.outcome_id].append(event)
    held = [pk for how, pk, *_ in me.outcome_states if how == Outcome.How.WAITING]
    waiting = list(Criterion.objects.filter(outcomes__in=held)) if held else []
    return [_card(me, outcome, threads[outcome.pk], waiting) for outcome in outcomes]


def history(me: PaperRole) -> list[Line]:
    return [_line(me, event) for event in me.with_people(me.events)]


def moves_made(record: access.PaperRecord) -> int:
    """Grows with every line of history that the paper's reviewers are told."""
    return record.events.filter(audience=_SHOWS_A_MOVE).count()


def moves_shown(me: PaperRole) -> int:
    """`moves_made` when the member's events were read."""
    return sum(event.audience == _SHOWS_A_MOVE for event in me.events)


def earlier(me: PaperRole) -> list[Earlier]:
    outcomes = me.record.outcomes_ever.asked().exclude(pk__in=_current(me).values("pk"))
    rows = outcomes.select_related(*_VERDICTS).prefetch_related("criterion__wordings")
    found = []
    for outcome in rows.order_by("criterion__position", "pk"):
        criterion, then = outcome.criterion, outcome.criterion.as_of(outcome.revision)
        why = "Retired" if not outcome.superseded_at else "Reviewed afresh"
        if outcome.superseded_at and any(review.revealed_alone for review in me.reviews) and not outcome.second_label:
            why = "A second reviewer was added"
        if outcome.behind_gate:
            why = "Its gate has closed"
        if outcome.revision != criterion.revision:
            why = "Its meaning changed"
        sides = [(_author(me, each)[0], _as_given(then, each.label), each.note) for each in _verdicts(outcome)]
        is_kept = outcome.how == Outcome.How.KEPT
        final = outcome.get_how_display() if is_kept else _as_given(then, outcome.final_label)
        found.append(Earlier(criterion.code, then.name, then.question, outcome.revision, why, sides, final))
    return found


def _as_given(criterion: Criterion, label: str) -> str:
    """A verdict's label stays as it was stored, since the scale may have lost it."""
    return label if criterion.answers.is_verdict or not label else criterion.answers.show(label).name


def _current(me: PaperRole) -> OutcomeQuerySet:
    return me.record.outcomes.order_by("criterion__position")


def _line(me: PaperRole, event: Event) -> Line:
    return Line(me.sentence(event), event.note, event.created_at)


def _verdicts(outcome: Outcome) -> list[Verdict]:
    return [verdict for verdict in (outcome.first_verdict, outcome.second_verdict) if verdict]


def _author(me: PaperRole, verdict: Verdict) -> tuple[str, bool]:
    """The name to show, and whether it is the member's own."""
    reviewer = next(review.reviewer for review in me.reviews if review.pk == verdict.review_id)
    return me.name_of(reviewer), reviewer.pk == me.member.pk


def _card(me: PaperRole, outcome: Outcome, events: list[Event], waiting: list[Criterion]) -> Card:
    kind, is_alone = outcome.criterion.answers, me.paper.seats == 1
    sides = [
        Side(*_author(me, each), kind.show(each.label), each.note, each.evidence, parts(kind, each.label, outcome))
        for each in _verdicts(outcome)
    ]
    seated = outcome.is_dispute and me.seat is not None and not me.must_not_discuss
    proposer = next((review.reviewer for review in me.seated if review.reviewer_id == outcome.proposed_by_id), None)
    turns = [event.kind for event in events if event.kind in (Event.Kind.PROPOSED, Event.Kind.REOPENED)]
    return Card(
        outcome,
        sides,
        [_line(me, event) for event in events],
        proposer="" if proposer is None else "You" if proposer.pk == me.member.pk else me.name_of(proposer),
        can_propose=seated,
        can_comment=not (outcome.is_dispute and me.must_not_discuss),
        can_accept=seated and outcome.proposed_by_id not in (None, me.member.pk),
        can_call=outcome.is_dispute and not outcome.arbiter_called and (not is_alone if seated else me.member.is_chair),
        decides_as=me.decides_as(outcome) if outcome.is_dispute else None,
        proposal_withdrawn=outcome.is_dispute and proposer is None and turns[-1:] == [Event.Kind.PROPOSED],
        is_alone=is_alone,
        waiting=gates.behind({outcome.criterion.code}, waiting),
    )
