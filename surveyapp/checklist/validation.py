"""Checking a checklist, whether it comes from a file, a form or the API.

`schema` is imported only when it is needed, since pydantic would cost every process 10 MB.
"""

from collections.abc import Callable, Iterator
from typing import Any

from surveyapp.checklist import gates
from surveyapp.checklist.kinds import kind_of
from surveyapp.checklist.types import DEFAULT_SCALE, Checklist, CriterionSpec, Scale
from surveyapp.errors import BadFile, Problem, Refused

# Gives the line of a fault, from the place of its criterion (None for the checklist's own keys) and a text near it.
LineFinder = Callable[[int | None, str], int | None]


def _no_line(place: int | None, near: str) -> None:
    return None


def checklist_from(document: dict[str, Any], line_of: LineFinder = _no_line) -> Checklist:
    """Check a checklist given as plain values."""
    from surveyapp.checklist.schema import ChecklistTable, CriterionTable, Invalid, validated

    try:
        top = validated(ChecklistTable, document)
    except Invalid as error:
        raise BadFile([Problem(line_of(None, error.near), str(error))]) from None
    criteria: dict[str, CriterionSpec] = {}
    problems = []
    for place, table in enumerate(top.criteria):
        try:
            criterion = validated(CriterionTable, table).spec(top.usual_scale())
            if criteria.setdefault(criterion.code.casefold(), criterion) is not criterion:
                raise Invalid(f"The code “{criterion.code}” is used twice. Each criterion needs its own.", "code")
        except Invalid as error:
            problems.append(Problem(line_of(place, error.near), str(error)))
    if problems:
        raise BadFile(problems)
    checklist = Checklist(top.name, tuple(criteria.values()), top.description, tuple(top.sources), top.score_specs())
    require_coherent(checklist, line_of)
    return checklist


def criterion_from(table: dict[str, Any], usual_scale: Scale = DEFAULT_SCALE) -> CriterionSpec:
    """Check one criterion given as plain values. `require_coherent` checks its place among the others."""
    from surveyapp.checklist.schema import CriterionTable, Invalid, validated

    try:
        return validated(CriterionTable, table).spec(usual_scale)
    except Invalid as error:
        raise Refused(str(error)) from None


def require_coherent(checklist: Checklist, line_of: LineFinder = _no_line) -> None:
    """Gates and scores must name criteria that can serve them."""
    problems = [
        Problem(line_of(place, "asked_if"), fault)
        for place, criterion in enumerate(checklist.criteria)
        if (fault := gates.fault_of(criterion, checklist.criteria))
    ]
    problems += [Problem(line_of(None, f'"{name}"'), fault) for name, fault in _faults_of_scores(checklist)]
    if problems:
        raise BadFile(problems)


def _faults_of_scores(checklist: Checklist) -> Iterator[tuple[str, str]]:
    verdicts = {criterion.code for criterion in checklist.criteria if kind_of(criterion).is_verdict}
    seen = set()
    for score in checklist.scores:
        if score.name.casefold() in seen:
            yield score.name, f"There are two scores called “{score.name}”."
        elif not score.criteria:
            yield score.name, f"The score “{score.name}” needs at least one criterion."
        elif unknown := [code for code in score.criteria if code not in verdicts]:
            yield (
                score.name,
                f"The score “{score.name}” counts {unknown[0]}, which would not be a verdict of the checklist.",
            )
        seen.add(score.name.casefold())
