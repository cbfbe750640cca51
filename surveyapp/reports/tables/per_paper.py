"""Tables of flaws per paper, and of sets of criteria."""

from collections.abc import Sequence

from surveyapp import text
from surveyapp.reports import numbers
from surveyapp.reports.grid import SHARE, Cell, Column, Grid, count, decimal, label, share, words
from surveyapp.reports.tables.cells import METHOD_NAMES, count_cells, count_columns, fitted
from surveyapp.stats.per_paper import Distribution, PerPaper, Reach
from surveyapp.stats.report import Report


def histogram(report: Report) -> Grid:
    spans: dict[str, PerPaper] = {"Papers": report.per_paper}
    if report.what_if.fixed:
        spans["Papers, if fixed"] = report.what_if
    series = [(span, title, each.histogram) for span, of in spans.items() for title, each in _distributions(of)]
    columns = [Column(f"{report.counted.capitalize()} criteria"), *(Column(title, span) for span, title, _ in series)]
    rows = [
        [count(flaws), *(count(papers[flaws] if flaws < len(papers) else 0) for _, _, papers in series)]
        for flaws in range(len(report.per_paper.all.histogram))
    ]
    return Grid("histogram", "Flaws per paper", columns, rows, notes=_fixed_note(report))


def what_if(report: Report) -> Grid | None:
    if not report.what_if.fixed:
        return None
    columns = [label("Flaws")]
    for span in ("As found", "If fixed"):
        columns += [Column("Papers with none", span, SHARE), Column("Mean a paper", span)]

    def cells(flaws: Distribution) -> list[Cell]:
        return [share(flaws.without_flaw, report.per_paper.papers), decimal(flaws.counted_mean)]

    both = zip(_distributions(report.per_paper), _distributions(report.what_if), strict=True)
    rows = [[words(title), *cells(before), *cells(after)] for (title, before), (_, after) in both]
    return Grid("what-if", "If some flaws were fixed", columns, rows, notes=_fixed_note(report))


def impact(report: Report) -> Grid | None:
    if not report.per_paper.high_impact:
        return None
    rows = [[words("High-impact"), *count_cells(report.impact.high_impact)]]
    rows.append([words("Other"), *count_cells(report.impact.other)])
    notes = []
    if test := report.impact.test:
        notes.append(
            f"{METHOD_NAMES[test.method]} {numbers.p_equals(test.p)}. This is descriptive only: it treats all "
            "paper/criterion pairs as independent, which they are not, and one common flaw can decide it."
        )
    columns = [label("Criteria"), *count_columns()]
    return fitted(report, Grid("impact", "High-impact against other flaws", columns, rows, notes=notes))


def criterion_groups(report: Report) -> Grid | None:
    return _reach("groups", "Papers affected in each group of criteria", "Group", report.criterion_groups, report)


def requirements(report: Report) -> Grid | None:
    return _reach("requirements", "Papers affected in each requirement", "Requirement", report.requirements, report)


def _distributions(of: PerPaper) -> list[tuple[str, Distribution]]:
    return [("All", of.all), *([("High-impact", of.high_impact)] if of.high_impact else [])]


def _fixed_note(report: Report) -> list[str]:
    fixed = report.what_if.fixed
    return [f"“If fixed” treats {text.listing(fixed)} as correct in every paper."] if fixed else []


def _reach(key: str, title: str, heading: str, sets: Sequence[Reach], report: Report) -> Grid | None:
    papers = report.per_paper.papers
    columns = [label(heading), Column("Criteria"), Column("With a flaw", parts=SHARE)]
    columns.append(Column("Only underspecified", parts=SHARE))
    rows = [
        [
            words(each.name),
            count(len(each.criteria)),
            share(each.papers_flawed, papers),
            share(each.papers_only_underspecified, papers),
        ]
        for each in sets
    ]
    notes = [f"Of {text.plural(papers, 'paper')}."]
    return fitted(report, Grid(key, title, columns, rows, notes=notes)) if rows else None
