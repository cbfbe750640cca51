"""What a paper's gates hold back, and what settling them has opened."""

from collections.abc import Iterable, Sequence

from surveyapp.checklist.gates import opens
from surveyapp.models import Criterion, Event, Outcome, Paper


def in_second_phase(paper_ids: Iterable[int]) -> set[int]:
    """Those papers where a gate has opened questions since the last reveal."""
    turns = Event.objects.filter(paper__in=paper_ids, kind__in=(Event.Kind.GATE_OPENED, Event.Kind.REVEALED))
    latest = dict(turns.order_by("pk").values_list("paper", "kind"))
    return {paper for paper, kind in latest.items() if kind == Event.Kind.GATE_OPENED}


def opened_by_settling(paper: Paper, open_criteria: Sequence[Criterion]) -> list[Outcome]:
    """The gates whose final answer asks these criteria of a reviewer whose own answer did not."""
    dependants = [criterion.answers.criterion for criterion in open_criteria if criterion.asked_if]
    if not dependants or not paper.revealed:
        return []
    if not in_second_phase([paper.pk]):
        return []  # they are open because the checklist has changed

    def was_closed_to_somebody(gate: Outcome) -> bool:
        given = [label for label in (gate.first_label, gate.second_label) if label]
        own = [each for each in dependants if each.asked_if and each.asked_if.code == gate.criterion.code]
        return any(not opens(gate.criterion.answers.criterion, label, each) for label in given for each in own)

    settled = Outcome.objects.current().settled().filter(paper=paper).select_related("criterion")
    return [gate for gate in settled.order_by("criterion__position") if was_closed_to_somebody(gate)]


def behind(codes: set[str], criteria: Sequence[Criterion]) -> list[Criterion]:
    """Those of `criteria` that depend on one of these gates, directly or through others."""
    reached, found = set(codes), []
    for criterion in criteria:
        if criterion.asked_if and criterion.asked_if["code"] in reached:
            reached.add(criterion.code)
            found.append(criterion)
    return found
