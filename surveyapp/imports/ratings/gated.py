"""What gates make of a file's rows: which cells count, and which outcomes follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from surveyapp.actions.outcomes.revealing import Gates, Labels, PlannedOutcome
from surveyapp.checklist.gates import opens
from surveyapp.models import Criterion, Outcome


def closed_codes(criteria: Sequence[Criterion], own: Mapping[str, str], finals: Mapping[str, str]) -> set[str]:
    """Those that a reviewer's own answers close. They were asked after all if the gate's final answer opens them."""
    specs, closed = {each.code: each.answers.criterion for each in criteria}, set[str]()
    for spec in specs.values():
        if spec.asked_if:
            gate = specs[spec.asked_if.code]
            is_shut = gate.code in closed or (gate.code in own and not opens(gate, own[gate.code], spec))
            if is_shut and not opens(gate, finals.get(gate.code, ""), spec):
                closed.add(spec.code)
    return closed


@dataclass
class Foreseen:
    """A paper's outcomes if its reviews were revealed now. Everything is by criterion id."""

    outcomes: dict[int, PlannedOutcome]  # the stored ones too
    unused_finals: list[int] = field(default_factory=list)  # their gate is not open


def foresee(
    rules: Gates,
    stored: Mapping[int, PlannedOutcome],
    reviews: Sequence[Labels],
    finals: Mapping[int, tuple[str, str]],
) -> Foreseen:
    """`finals` has a label and its reason. With no reviews, a gap among them is a dispute, which a chair can fill."""
    found = Foreseen(dict(stored))
    for criterion in rules.criteria:
        pk = criterion.pk
        held_back = rules.placeholder(criterion, found.outcomes)
        if held_back or not rules.is_decided(criterion, found.outcomes):
            if pk in finals and pk not in stored:
                found.unused_finals.append(pk)
            if held_back and (pk not in stored or held_back.how == Outcome.How.NOT_ASKED):
                found.outcomes[pk] = held_back
        elif pk not in stored and (planned := _planned(criterion, reviews, finals.get(pk))):
            found.outcomes[pk] = planned
    return found


def _planned(criterion: Criterion, reviews: Sequence[Labels], final: tuple[str, str] | None) -> PlannedOutcome | None:
    answers = [labels[criterion.pk] for labels in reviews if criterion.pk in labels]
    by_reviews = None if reviews else PlannedOutcome.dispute()
    if reviews and len(answers) == len(reviews):
        by_reviews = PlannedOutcome.of_answers(criterion, answers)
    if final is None:
        return by_reviews
    label, reason = final
    how = by_reviews.how if by_reviews and by_reviews.final_label == label else Outcome.How.IMPORTED.value
    return PlannedOutcome(label, how, reason)
