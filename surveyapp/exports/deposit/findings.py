"""The anonymous report of a deposit's papers, and the data that it was computed from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from surveyapp.errors import Refused
from surveyapp.exports.scope import FinishedPaper, Scope
from surveyapp.queries.results.conduct import conduct
from surveyapp.queries.results.live import Results
from surveyapp.queries.screening import exclusion_reasons
from surveyapp.reports.methods import methods_paragraph
from surveyapp.reports.writers import WriteUp
from surveyapp.stats.anonymity import pool_years
from surveyapp.stats.data import SurveyData
from surveyapp.stats.report import build_report
from surveyapp.stats.selection import View
from surveyapp.stats.withholding import withhold

OTHER_REASONS = "Other reasons"


@dataclass(frozen=True)
class Findings:
    data: SurveyData
    years: dict[int | None, str]  # the name that each is shown under
    write_up: WriteUp


def findings_of(scope: Scope, papers: Sequence[FinishedPaper], k: int) -> Findings:
    """Of exactly these papers, so that every file of the deposit counts the same ones."""
    member, results = scope.member, Results(scope.member)
    ids, everything = {paper.id for paper in papers}, results.data
    data = everything.take([row for row, paper in enumerate(everything.papers) if paper.id in ids]).finished()
    if len(data.papers) < len(papers) or not all(each.decided.all() for each in (*data.verdicts, *data.questions)):
        raise Refused("A paper was reopened while the deposit was being made. Make it again.")
    years = pool_years((paper.year for paper in data.papers), k)
    view = View(pooled_years=years)
    report = withhold(build_report(data, view, left_out_for_conflict=results.left_out), k)
    report = replace(report, pending=max(0, scope.counted().count() - len(papers)))
    flow = public_flow(results.flow, exclusion_reasons(member))
    methods = methods_paragraph(report, conduct(member, data, view), flow)
    return Findings(data, years, WriteUp(member.survey.name, report, methods, member.survey.synthetic, flow))


def public_flow(flow: Mapping[str, Any], listed_reasons: Sequence[str]) -> dict[str, Any]:
    """A file's name, or a reason typed for one paper, may name a paper or a person. Listed reasons are kept."""

    def pooled(reasons: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
        others = sum(each["papers"] for each in reasons if each["reason"] not in listed_reasons)
        kept = [each for each in reasons if each["reason"] in listed_reasons]
        return [*kept, {"reason": OTHER_REASONS, "papers": others}] if others else kept

    def public(step: str, value: Any) -> Any:
        if step == "sources":
            return [{**each, "name": f"Source {number}"} for number, each in enumerate(value, 1)]
        return pooled(value) if step.endswith("reasons") else value

    return {step: public(step, value) for step, value in flow.items()}
