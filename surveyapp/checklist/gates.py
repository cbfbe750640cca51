"""Which criteria are asked, given the answers to their gates."""

from collections.abc import Iterable, Mapping, Sequence

from surveyapp.checklist.kinds import kind_of
from surveyapp.checklist.types import CriterionSpec


def opens(gate: CriterionSpec, answer: str, dependant: CriterionSpec) -> bool:
    assert dependant.asked_if
    return bool(answer) and not set(kind_of(gate).categories_of(answer)).isdisjoint(dependant.asked_if.answers)


def asked(criteria: Sequence[CriterionSpec], answers: Mapping[str, str]) -> set[str]:
    """The codes that one reviewer's own answers open. A gate that is not among `criteria` was settled as open."""
    by_code, found = {criterion.code: criterion for criterion in criteria}, set[str]()
    for criterion in criteria:
        gate = by_code.get(criterion.asked_if.code) if criterion.asked_if else None
        if gate is None or (gate.code in found and opens(gate, answers.get(gate.code, ""), criterion)):
            found.add(criterion.code)
    return found


def dependants_of(code: str, criteria: Iterable[CriterionSpec]) -> list[str]:
    return [criterion.code for criterion in criteria if criterion.asked_if and criterion.asked_if.code == code]


def fault_of(criterion: CriterionSpec, criteria: Sequence[CriterionSpec]) -> str:
    """Why this criterion's gate cannot work in this checklist. Empty if it can."""
    if not criterion.asked_if:
        return ""
    code, places = criterion.asked_if.code, {each.code: place for place, each in enumerate(criteria)}
    start = f"{criterion.code} is asked depending on {code}"
    if code not in places:
        return f"{start}, which would not be in the checklist. Change {criterion.code} first."
    if places[code] >= places[criterion.code]:
        return f"{start}, so {code} must come before it."
    if not (categories := kind_of(criteria[places[code]]).categories):
        return f"{start}, so {code} must have labels or options."
    if unknown := [answer for answer in criterion.asked_if.answers if answer not in categories]:
        return f"{start} being “{unknown[0]}”, which would not be among its answers: {', '.join(categories)}."
    return ""
