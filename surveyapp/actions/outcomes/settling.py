"""Changing outcomes after the reveal. Reconciling and a ratings import both end here."""

from collections.abc import Sequence
from typing import NamedTuple

from surveyapp.actions import states
from surveyapp.actions.history import event, save_events
from surveyapp.actions.outcomes import gating
from surveyapp.db.bulk import BATCH
from surveyapp.models import Event, Membership, Outcome, Paper

_CHANGING = ("final_label", "how", "reason", "proposed_label", "proposed_by", "arbiter_called", "recheck", "version")


class Move(NamedTuple):
    """An outcome that has been changed in memory, and the line for its thread."""

    outcome: Outcome
    kind: Event.Kind
    text: str
    note: str


def settle(outcome: Outcome, label: str, how: Outcome.How, reason: str) -> None:
    _clear_the_table(outcome)
    outcome.final_label, outcome.how, outcome.reason = label, how, reason


def unsettle(outcome: Outcome) -> None:
    """As a dispute it holds back the whole paper, also if it came from a recheck."""
    _clear_the_table(outcome)
    outcome.final_label, outcome.how, outcome.reason, outcome.recheck = "", "", "", False
    outcome.arbiter_called = outcome.paper.seats > 1 and outcome.paper.survey.straight_to_arbiter


def store(member: Membership, moves: Sequence[Move]) -> None:
    """The caller holds the papers' locks."""
    outcomes = [move.outcome for move in moves]
    for outcome in outcomes:
        outcome.version += 1
    Outcome.objects.bulk_update(outcomes, _CHANGING, BATCH)
    add_to_threads(member, moves)
    gating.follow_settled_gates(member, outcomes)
    states.refresh(Paper.objects.filter(pk__in={outcome.paper_id for outcome in outcomes}))


def add_to_threads(member: Membership, moves: Sequence[Move]) -> None:
    save_events(
        event(member, kind, text, outcome=outcome, note=note, audience=Event.Audience.PAPER)
        for outcome, kind, text, note in moves
    )


def _clear_the_table(outcome: Outcome) -> None:
    outcome.proposed_label, outcome.proposed_by, outcome.arbiter_called = "", None, False
