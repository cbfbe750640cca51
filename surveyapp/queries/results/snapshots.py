"""The anonymous report by year: the one that a chair could publish now, and the one that the team sees."""

import base64
import hashlib
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from surveyapp import access, paths
from surveyapp.models import Membership, Snapshot, Survey
from surveyapp.queries.results.live import Results
from surveyapp.reports import figures
from surveyapp.reports.findings import findings
from surveyapp.reports.grid_html import HtmlTable
from surveyapp.reports.tables import all_tables
from surveyapp.reports.writers import WriteUp
from surveyapp.stats import selection
from surveyapp.stats.anonymity import DEFAULT_K, gives_away, pool_years
from surveyapp.stats.data import NO_LABEL, Answers, Labels, Mask, SurveyData
from surveyapp.stats.report import build_report
from surveyapp.stats.selection import View
from surveyapp.stats.withholding import withhold
from surveyapp.text import listing

Sides = TypeVar("Sides", SurveyData, Answers)

_STYLES = ("base.css", "results.css")
_FINER_THAN_COUNTS = ("labels", "distribution")  # the chair is warned about the counts alone


@dataclass(frozen=True)
class Draft:
    write_up: WriteUp
    generalized: list[str]
    papers: list[list[Any]]  # as `Snapshot.papers`
    years: dict[int | None, str]

    @property
    def telling_counts(self) -> list[str]:
        """The counts in which every applicable paper is affected."""
        return [
            f"{each.code} in {count.group}"
            for each in self.write_up.report.criteria
            for count in each.counts
            if gives_away(count.applicable, count.flawed + count.underspecified)
        ]

    @cached_property
    def html(self) -> str:
        report, remark = self.write_up.report, self.write_up.remark
        drawn = {
            key.replace("-", "_"): {
                "title": drawing.title,
                "svg": base64.b64encode(figures.report_figure(report, key, "svg", remark)).decode(),
            }
            for key, drawing in figures.FIGURES.items()
            if drawing.applies(report) and key not in _FINER_THAN_COUNTS
        }
        high = {each.code for each in report.criteria if each.high_impact}
        context = {
            "scope": [*self.write_up.scope, *self.generalized],
            "findings": findings(report),
            "figures": drawn,
            "tables": [
                HtmlTable(table, high_impact=high if table.key == "counts" else ())
                for table in all_tables(report)
                if table.key not in _FINER_THAN_COUNTS
            ],
        }
        return render_to_string("results/anonymous.html", context)

    def close_to(self, last: Snapshot | None) -> bool:
        """Whether subtracting `last` would leave fewer than k papers, in all or in one year."""
        if last is None:
            return False
        before, now = {tuple(row) for row in last.papers}, {tuple(row) for row in self.papers}
        changed = {(paper, year) for paper, year, _ in before ^ now}
        came_or_went = {row[:2] for row in before} ^ {row[:2] for row in now}
        return any(
            size < DEFAULT_K
            for papers in (changed, came_or_went)
            for size in Counter(self.years.get(year, year) for _, year in papers).values()
        )


def draft(results: Results, *, resample: bool = True) -> Draft:
    """What the chair could publish now. Raises Refused while too few papers are finished.

    Without `resample` it is quick, and good for its scope and its warnings, but not for its `html`.
    """
    return results.remember(("draft", resample), lambda: _draft(results, resample))


def latest(survey: Survey) -> Snapshot | None:
    """The last report published, even if it was withdrawn: the team may have kept a copy."""
    return survey.snapshots.order_by("pk").last()


def published(member: Membership) -> Snapshot | None:
    snapshot = latest(member.survey)
    return snapshot if snapshot and access.may_see_snapshot(member, snapshot) else None


def standalone(survey: Survey, html: str) -> str:
    """The report as one file that needs no other."""
    styles = "\n".join((paths.STATIC / "css" / name).read_text(encoding="utf-8") for name in _STYLES)
    context = {"title": survey.name, "styles": mark_safe(styles), "report": mark_safe(html)}
    return render_to_string("results/standalone.html", context)


def _draft(results: Results, resample: bool) -> Draft:
    data = selection.select(results.data, View())
    years = pool_years(paper.year for paper in data.papers if paper.finished)
    view = View(pooled_years=years)
    data, hidden = _without_small_sets(data, years)
    survey = results.member.survey
    report = withhold(build_report(data, view, resample=resample, left_out_for_conflict=results.left_out))
    notes = []
    if pools := sorted(name for name, count in Counter(years.values()).items() if count > 1):
        notes.append(f"Years with fewer than {DEFAULT_K} papers are pooled: {listing(pools)}.")
    if report.pending and report.reconciliation:
        notes.append("Agreement, too, covers finished papers only.")
    if hidden:
        notes.append(f"A recheck counts only once {DEFAULT_K} papers of its year are complete.")
    if report.questions or data.scores:
        notes.append(f"Figures of questions and scores that rest on fewer than {DEFAULT_K} papers are withheld.")
    papers = [[paper.id, paper.year, _digest(data, row)] for row, paper in enumerate(data.papers) if paper.finished]
    return Draft(WriteUp(survey.name, report, synthetic=survey.synthetic), notes, papers, years)


def _digest(data: SurveyData, row: int) -> str:
    """It changes with any final answer of this paper that the report counts."""
    places = [(each.values, int(each.final[row])) for each in data.questions if each.kind.can_be_disputed]
    answers = "\n".join(values[place] if place >= 0 else str(place) for values, place in places)
    return hashlib.sha256(data.final[row].tobytes() + answers.encode()).hexdigest()[:16]


def _without_small_sets(data: SurveyData, years: dict[int | None, str]) -> tuple[SurveyData, bool]:
    """Drops the answers of pending papers, and of a recheck that too few papers of a year are through."""
    finished = np.array([paper.finished for paper in data.papers], dtype=bool)
    undecided = np.column_stack([data.final, *(question.final for question in data.questions)]) == NO_LABEL
    dropped = ~finished[:, None] | undecided
    for name in set(years.values()):
        rows = finished & np.array([years.get(paper.year) == name for paper in data.papers], dtype=bool)
        if (~undecided[rows].any(axis=1)).sum() < DEFAULT_K:
            dropped[np.ix_(rows, dropped[rows].any(axis=0))] = True
    of_verdicts, of_questions = np.hsplit(dropped, [len(data.criteria)])
    questions = tuple(map(_blanked, data.questions, of_questions.T))
    return replace(_blanked(data, of_verdicts), questions=questions), bool((dropped & ~undecided)[finished].any())


def _blanked(answers: Sides, dropped: Mask) -> Sides:
    def blank(labels: Labels) -> Labels:
        return np.where(dropped, NO_LABEL, labels).astype(labels.dtype)

    return replace(answers, first=blank(answers.first), second=blank(answers.second), final=blank(answers.final))
