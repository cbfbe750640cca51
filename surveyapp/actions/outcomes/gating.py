"""Keeping a paper's outcomes in step with its gates, after a gate was settled or reopened or the checklist changed.

A criterion that its gate holds back has a placeholder for an outcome. So "has no outcome" always means that the
reviewers have it to answer. An outcome whose gate closes is set aside, and comes back if the gate opens again.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from surveyapp.actions import states
from surveyapp.actions.history import event
from surveyapp.actions.outcomes import revealing
from surveyapp.actions.outcomes.revealing import NOT_ASKED, Gates, PlannedOutcome, Reveal
from surveyapp.models import Criterion, Event, Membership, Outcome, Paper, Review
from surveyapp.models.outcomes import PLACEHOLDERS, OutcomeQuerySet
from surveyapp.queries.reviews.pending import asked_of


def follow_settled_gates(member: Membership, changed: Sequence[Outcome]) -> None:
    """What a gate now opens is revealed if everybody has answered it. Whoever has not is asked now."""
    criteria = list(Criterion.objects.active().filter(survey_id=member.survey_id))
    gate_codes = {each.asked_if["code"] for each in criteria if each.asked_if}
    at_gates = {outcome.paper_id: outcome for outcome in changed if outcome.criterion.code in gate_codes}
    if at_gates:
        for paper_id in _follow(Paper.objects.filter(pk__in=at_gates), criteria):
            _reveal_or_ask(member, at_gates[paper_id], criteria)


def follow_recheck(paper: Paper) -> None:
    """A gate that was answered again may close on what was revealed before."""
    _follow(Paper.objects.filter(pk=paper.pk), list(Criterion.objects.active().filter(survey_id=paper.survey_id)))


def follow_undo(member: Membership, papers: QuerySet[Paper]) -> None:
    """After outcomes were deleted or restored, with all their placeholders."""
    _follow(papers, list(Criterion.objects.active().filter(survey_id=member.survey_id)))


def follow_checklist(member: Membership, asked_again: Sequence[Criterion]) -> None:
    """After an edit. `asked_again` were added or restored, or changed their meaning or their gate."""
    criteria = list(Criterion.objects.active().filter(survey_id=member.survey_id))
    states.supersede_outdated(asked_again)
    opened = _follow(Paper.objects.filter(survey_id=member.survey_id), criteria)
    Review.objects.seated().filter(paper__in=opened, submitted_at__isnull=False).update(
        submitted_at=None, sent_back=True
    )
    for criterion in asked_again:
        states.send_back(criterion)


def start_afresh(outcomes: OutcomeQuerySet) -> None:
    """Supersedes these outcomes for good, with those that a gate has set aside."""
    outcomes.filter(how__in=PLACEHOLDERS).delete()
    outcomes.filter(behind_gate=True).update(behind_gate=False)
    outcomes.standing().update(superseded_at=timezone.now())


class _Stored(NamedTuple):
    pk: int
    outcome: PlannedOutcome


@dataclass
class _Changes:
    deleted: list[int] = field(default_factory=list)  # like the next two, ids of outcomes
    set_aside: list[int] = field(default_factory=list)
    brought_back: list[int] = field(default_factory=list)
    placeholders: list[Reveal] = field(default_factory=list)
    opened: set[int] = field(default_factory=set)  # papers on which a criterion is left without an outcome


def _follow(papers: QuerySet[Paper], criteria: Sequence[Criterion]) -> set[int]:
    """Returns the papers on which a criterion has lost its placeholder, and so has no outcome."""
    rules, changes = Gates(criteria), _Changes()
    concerned = (Q(criterion__in=rules.involved_ids) | Q(how__in=PLACEHOLDERS)) & Q(superseded_at=None)
    rows = Outcome.objects.filter(concerned | Q(behind_gate=True), paper__in=papers, revision=F("criterion__revision"))
    standing, aside = defaultdict[int, dict[int, _Stored]](dict), defaultdict[int, dict[int, _Stored]](dict)
    for pk, paper, criterion, behind_gate, final_label, how in rows.values_list(
        "pk", "paper", "criterion", "behind_gate", "final_label", "how"
    ):
        (aside if behind_gate else standing)[paper][criterion] = _Stored(pk, PlannedOutcome(final_label, how))
    for paper, stored in standing.items():
        _plan_paper(paper, rules, stored, aside[paper], changes)

    Outcome.objects.filter(pk__in=changes.deleted).delete()
    Outcome.objects.filter(pk__in=changes.set_aside).update(superseded_at=timezone.now(), behind_gate=True)
    Outcome.objects.filter(pk__in=changes.brought_back).update(superseded_at=None, behind_gate=False)
    revealing.reveal_planned(changes.placeholders, criteria)
    return changes.opened


def _plan_paper(
    paper_id: int, rules: Gates, standing: dict[int, _Stored], aside: dict[int, _Stored], changes: _Changes
) -> None:
    now, placeholders = {criterion_id: each.outcome for criterion_id, each in standing.items()}, {}
    for criterion in rules.criteria:
        wanted, has = rules.placeholder(criterion, now), now.get(criterion.pk)
        is_answered = has is not None and not has.is_placeholder
        if wanted == has or (is_answered and wanted != NOT_ASKED):  # an answer stands while its gate is in dispute
            continue
        if has:
            (changes.set_aside if is_answered else changes.deleted).append(standing[criterion.pk].pk)
        if wanted:
            now[criterion.pk] = placeholders[criterion.pk] = wanted
        elif earlier := aside.get(criterion.pk):
            now[criterion.pk] = earlier.outcome
            changes.brought_back.append(earlier.pk)
        else:
            del now[criterion.pk]
            changes.opened.add(paper_id)
    if placeholders:
        changes.placeholders.append(Reveal(paper_id, [], placeholders, recheck=False))


def _reveal_or_ask(member: Membership, gate: Outcome, criteria: Sequence[Criterion]) -> None:
    answered = set(Outcome.objects.standing().filter(paper=gate.paper_id).values_list("criterion", flat=True))
    waiting = [criterion for criterion in criteria if criterion.pk not in answered]
    reviews = list(Review.objects.seated().filter(paper=gate.paper_id).select_related("reviewer").order_by("seat"))
    submitted = [review for review in reviews if review.submitted_at]
    lacking = [
        review
        for review, labels in zip(submitted, revealing.submitted_labels(submitted, waiting), strict=True)
        if any(criterion.pk not in labels for criterion in asked_of(waiting, labels))
    ]
    Review.objects.filter(pk__in=[review.pk for review in lacking]).update(submitted_at=None, sent_back=True)
    if len(submitted) == gate.paper.seats and not lacking:
        outcomes = revealing.reveal_submitted(submitted, waiting, recheck=gate.recheck).outcomes.values()
        follow_recheck(gate.paper)
        text = f"opened what depends on {gate.criterion}: {revealing.tally(outcomes)}"
        event(member, Event.Kind.REVEALED, text, paper_id=gate.paper_id, audience=Event.Audience.PAPER).save()
    else:
        text = f"opened what depends on {gate.criterion}. Whoever was not asked answers it now"
        event(member, Event.Kind.GATE_OPENED, text, paper_id=gate.paper_id, audience=Event.Audience.PAPER).save()
