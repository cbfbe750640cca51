"""What a gate has decided so far, and what an edit would do to that. Only revealed outcomes count."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Count

from surveyapp import access
from surveyapp.checklist import gates
from surveyapp.checklist.types import Checklist
from surveyapp.models import Criterion, Membership, Outcome
from surveyapp.queries.checklists.current import checklist_of


class Dependant(NamedTuple):
    criterion: Criterion
    asked: int  # papers
    not_asked: int


class GateEffect(NamedTuple):
    code: str
    opened: int  # papers on which it would now be asked
    closed: int


def dependants(member: Membership, gate: Criterion) -> list[Dependant]:
    criteria = list(access.criteria(member).active().filter(asked_if__code=gate.code))
    outcomes = access.result_outcomes(member, criteria)
    asked = dict(outcomes.asked().values_list("criterion").annotate(Count("pk")))
    not_asked = dict(outcomes.filter(how=Outcome.How.NOT_ASKED).values_list("criterion").annotate(Count("pk")))
    return [Dependant(each, asked.get(each.pk, 0), not_asked.get(each.pk, 0)) for each in criteria]


def gate_effects(member: Membership, after: Checklist) -> list[GateEffect]:
    """For each criterion that stays, the papers on which the gates' final answers would decide otherwise."""
    before = checklist_of(member.survey)
    codes = {each.asked_if.code for each in (*before.criteria, *after.criteria) if each.asked_if}
    outcomes = access.result_outcomes(member, access.criteria(member).filter(code__in=codes)).settled()
    finals = defaultdict[int, dict[str, str]](dict)
    for paper_id, code, label in outcomes.values_list("paper", "criterion__code", "final_label"):
        finals[paper_id][code] = label
    opened, closed = Counter[str](), Counter[str]()
    for answers, papers in Counter(frozenset(each.items()) for each in finals.values()).items():
        was, now = _closed(before, dict(answers)), _closed(after, dict(answers))
        opened.update(dict.fromkeys(was - now, papers))
        closed.update(dict.fromkeys(now - was, papers))
    changed = {each.code for each in before.criteria} & {*opened, *closed}
    return [GateEffect(c.code, opened[c.code], closed[c.code]) for c in after.criteria if c.code in changed]


def _closed(checklist: Checklist, finals: Mapping[str, str]) -> set[str]:
    """Unlike a reviewer's own gate, one without a final answer closes nothing."""
    by_code, closed = {criterion.code: criterion for criterion in checklist.criteria}, set[str]()
    for criterion in checklist.criteria:
        code = criterion.asked_if.code if criterion.asked_if else ""
        if code in closed or (code in finals and not gates.opens(by_code[code], finals[code], criterion)):
            closed.add(criterion.code)
    return closed
