"""Putting a deposit together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.template.loader import render_to_string

from surveyapp import paths
from surveyapp.exports import anonymous
from surveyapp.exports.deposit import risks, tables
from surveyapp.exports.deposit.findings import Findings, findings_of
from surveyapp.exports.deposit.options import refuse_submissions
from surveyapp.exports.public_checklist import public_checklist
from surveyapp.exports.public_ratings import PublicRatings
from surveyapp.exports.scope import Export, FinishedPaper, Reading, Scope, format_version
from surveyapp.formats.checklist_toml import write_checklist
from surveyapp.formats.package import Package, Resource, write_zip
from surveyapp.jobs.shapes import DepositOptions
from surveyapp.queries.checklists.current import checklist_of
from surveyapp.queries.results import kept_figures, snapshots
from surveyapp.reports import figures, flow_diagram, latex, paper_list
from surveyapp.reports.grid_writers import markdown_text
from surveyapp.reports.paper_list import Citation
from surveyapp.reports.tables import all_tables
from surveyapp.reports.writers import KINDS, write_table
from surveyapp.stats.anonymity import generalize
from surveyapp.stats.counts import counts_of

Files = dict[str, str | bytes]

SCRIPT = "recompute.py"


@dataclass(frozen=True)
class _Ratings:
    """What the chair's choice of ratings adds."""

    resources: list[Resource] = field(default_factory=list)
    files: Files = field(default_factory=dict)
    report: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def deposit(scope: Scope, k: int, options: DepositOptions) -> Export:
    survey, papers = scope.member.survey, scope.finished()
    with_venues = options["ratings"] == "anonymized"
    shown = generalize(((paper.year, paper.venue if with_venues else "") for paper in papers), k)
    ratings = _ratings(scope, papers, k, options["ratings"])
    scope.progress(15, "Computing the report")
    findings = findings_of(scope, papers, k)
    citations, unlisted = _citations(scope)
    report = anonymous.groups_report(scope, papers, shown) | ratings.report
    notes = [*report["notes"], *_notes(findings, k, unlisted), *ratings.notes]

    checklist, reading = public_checklist(checklist_of(survey)), Reading.of(paper.pairs for paper in papers)
    about = {"papers": len(papers), "reading": reading, "k": k, "notes": map(markdown_text, notes)}
    about |= {**options, "authors": [*map(markdown_text, options["authors"])], "listed": bool(citations)}
    about |= {"own_checklist": bool(ratings.files)}
    files: Files = {
        "checklist.toml": write_checklist(checklist),
        SCRIPT: (paths.FIXTURES / "deposit" / SCRIPT).read_bytes(),
        **_list_files(citations),
        **_report_files(scope, findings, notes, options),
        **ratings.files,
    }
    package = Package(
        f"{survey.slug.lower()}-deposit",
        survey.name,
        render_to_string("exports/deposit.md", about),
        [*tables.resources(findings), *ratings.resources],
        files,
        format_version(checklist, reading),
        options["authors"],
        options["licence"],
    )
    warnings = [
        *ratings.warnings,
        *anonymous.telling_counts(counts_of(findings.write_up.report).rows),
        *risks.against_published_report(survey, findings, k),
    ]
    advice = [risks.LIST_IS_PUBLIC, *risks.least_flaws(findings), *_missing(options)]
    report |= {"ratings": options["ratings"], "listed": len(citations), "notes": [*notes, *advice]}
    return Export(partial(write_zip, package=package), len(papers), report, warnings)


def _ratings(scope: Scope, papers: Sequence[FinishedPaper], k: int, choice: str) -> _Ratings:
    if choice == "none":
        return _Ratings()
    ratings = PublicRatings.of(scope, papers, with_numbers=choice == "named")
    files: Files = {}
    if ratings.withheld:  # an import needs a checklist without them
        files["ratings-checklist.toml"] = write_checklist(ratings.checklist(scope.member.survey))
    notes = [*ratings.notes(), *anonymous.calibration_notes(scope)]
    if choice == "named":
        refuse_submissions(scope)
        return _Ratings([ratings.under_titles(scope)], files, {}, [risks.NAMED], notes)
    shown = generalize(((paper.year, paper.venue) for paper in papers), k)
    return _Ratings([ratings.under_random_names(shown)], files, *ratings.risk(shown), notes)


def _citations(scope: Scope) -> tuple[list[Citation], int]:
    """The included papers, and how many more are submissions, which are never listed."""
    listed = scope.counted().filter(submission_id="")
    return [*map(Citation._make, listed.values_list(*Citation._fields))], scope.counted().count() - len(listed)


def _notes(findings: Findings, k: int, unlisted: int) -> list[str]:
    data = findings.data
    notes = [
        (unlisted, f"Papers that are not listed, because they are submissions: {unlisted:,}."),
        (data.questions or data.scores, f"Figures of questions and scores on fewer than {k} papers are withheld."),
        (
            any(paper.calibration for paper in data.papers),
            "Calibration papers stay out of agreement, so pairs.csv has only their final answers.",
        ),
    ]
    return [text for applies, text in notes if applies]


def _missing(options: DepositOptions) -> list[str]:
    missing = [] if options["authors"] else ["It names no author."]
    return missing if options["licence"] else [*missing, "It names no licence, so nobody may reuse it."]


def _list_files(citations: Sequence[Citation]) -> Files:
    files: Files = {"papers.bib": paper_list.as_bibtex(citations)}
    if citations:
        table = paper_list.as_table(citations)
        files |= {"papers.tex": latex.document("Papers", [], [table]), "tables/papers.tex": latex.as_latex(table)}
    return files


def _report_files(scope: Scope, findings: Findings, notes: list[str], options: DepositOptions) -> Files:
    write_up, report = findings.write_up, findings.write_up.report
    files: Files = {"methods.txt": f"{write_up.methods}\n"}
    files |= {f"report.{KINDS[name].extension}": KINDS[name].report(write_up) for name in ("json", "latex")}
    for table in all_tables(report):
        for kind in KINDS["csv"], KINDS["latex"]:
            files[f"tables/{table.key}.{kind.extension}"] = write_table(table, kind, write_up.scope)
    scope.progress(40, "Drawing the figures")
    for key, chart in figures.FIGURES.items():
        if chart.applies(report):
            sketch = chart.sketch(report).with_note(write_up.remark)
            files[f"figures/{key}.pdf"] = kept_figures.file_of(scope.member.survey_id, sketch, "pdf")
    files["figures/prisma.pdf"] = flow_diagram.render(write_up.selection, "pdf", synthetic=write_up.synthetic)
    scope.progress(70, "Writing the report")
    body = snapshots.Draft(write_up, [], [], findings.years).html
    html = render_to_string(
        "exports/deposit_report.html", {**options, "body": body, "notes": notes, "methods": write_up.methods}
    )
    return files | {"report.html": snapshots.standalone(scope.member.survey, html)}
