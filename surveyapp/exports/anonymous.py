"""The two exports that may be published. Each is built from an allow-list, under the k rule."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from functools import partial
from typing import IO, Any

from surveyapp.checklist.types import Checklist, CountsAs, CriterionSpec
from surveyapp.exports.scope import Export, FinishedPaper, Scope, rating_rows
from surveyapp.formats.checklist_toml import built_in, built_in_names, write_checklist
from surveyapp.formats.counts import write_counts
from surveyapp.formats.package import Field, Package, Resource, write_workbook, write_zip
from surveyapp.formats.sheets import Cell, Sheet, write_xlsx
from surveyapp.stats.anonymity import Generalization, exposure, generalize, gives_away
from surveyapp.stats.counts import CountRow, Counts

SEATS = ("first seat", "second seat")
_NAME_LETTERS = "bcdfghjkmnpqrstvwxz"
_ABOUT = """\
The verdicts on {papers:,} papers of a survey in which two reviewers classified each paper. A paper has a row for
each reviewer's independent labels, and one for the final labels. It has only the last if no reviews were recorded.

Paper names and paper order are random, and differ in every export. "First seat" and "second seat" are places, not
people. Every combination of year and venue holds at least {k} papers.

{notes}

To check the survey's figures with Second Reader:

    surveyapp create_survey check --checklist checklist.toml
    surveyapp import_ratings check ratings.csv
    surveyapp report check

The figures by year are the survey's own, unless papers were left out or years were pooled.
"""


def counts(scope: Scope, k: int, xlsx: bool) -> Export:
    papers = scope.finished()
    shown = generalize(((paper.year, "") for paper in papers), k)
    groups = {year: year_shown or "unknown" for (year, _), (year_shown, _) in shown.shown.items()}
    tally = Counter((groups[paper.year], *final) for paper in papers for final in enumerate(paper.finals))
    rows = []
    for at, criterion in enumerate(scope.criteria):
        for group in sorted(set(groups.values())):
            correct, flawed, underspecified = (
                tally[group, at, kind] for kind in (CountsAs.CORRECT, CountsAs.FLAWED, CountsAs.UNDERSPECIFIED)
            )
            rows.append(CountRow(criterion.code, group, correct + flawed + underspecified, flawed, underspecified))
    telling = [row for row in rows if gives_away(row.applicable, row.flawed + row.underspecified)]
    warnings = []
    if telling:
        cells = ", ".join(f"{row.criterion} in {row.group} ({row.applicable} of {row.applicable})" for row in telling)
        warnings.append(
            f"These counts give papers away, because every paper to which the criterion applies is affected: {cells}."
        )

    def write(out: IO[bytes]) -> None:
        if xlsx:
            header = ("criterion", "year", "applicable", "flawed", "underspecified")
            write_xlsx(out, [Sheet("counts", header, map(astuple, rows))])
        else:
            out.write(write_counts(Counts("year", tuple(rows))))

    return Export(write, len(papers), _report(scope, papers, shown), warnings)


def anonymized(scope: Scope, k: int, xlsx: bool) -> Export:
    papers = scope.finished()
    shown = generalize(((paper.year, paper.venue) for paper in papers), k)
    risk = exposure((shown.shown[paper.year, paper.venue], paper.finals) for paper in papers)
    by_year = exposure((shown.shown[paper.year, paper.venue][0], paper.finals) for paper in papers)
    report: dict[str, Any] = _report(scope, papers, shown) | {
        "unique": risk.unique,
        "unique_by_year": by_year.unique,
        "alike": risk.alike,
    }
    if scope.counted().filter(reviews__calibration__isnull=False).exists():
        # Marking them would make a small group whose titles the whole team knows.
        report["notes"].append("The survey’s agreement leaves out calibration papers, which are not marked here.")
    warnings = []
    if risk.unique:
        without_venue = f" ({by_year.unique:,} by year and pattern alone)" if by_year.unique < risk.unique else ""
        warnings.append(
            f"{risk.unique:,} of {len(papers):,} papers {'is' if risk.unique == 1 else 'are'} unique by year, venue "
            f"and pattern of N/A{without_venue}. "
            "Anyone who reads such a paper can work out its pattern, and so find its flaws here."
        )
    if risk.alike:
        warnings.append(
            f"{risk.alike:,} papers share their year, venue and pattern of N/A only with papers that are affected on "
            "the same criterion, so that flaw can be told of each."
        )
    fields = [
        Field("title", "A random name, which means nothing outside this export"),
        Field("year", "The year of publication, or a pool of years", "string" if shown.pooled_years else "integer"),
        Field("venue", "Empty if it is unknown, or would make too small a group"),
        Field("reviewer", "Whose labels the row has", allowed=(*SEATS, "final")),
        *scope.criterion_fields(),
    ]
    package = Package(
        "anonymized-ratings",
        "Anonymized ratings",
        _ABOUT.format(papers=len(papers), k=k, notes="\n".join(report["notes"]) or "Nothing had to be generalized."),
        [
            Resource(
                "ratings", "A row for each paper and seat, and one for its final labels.", fields, _rows(papers, shown)
            )
        ],
        {"checklist.toml": write_checklist(_public_checklist([each.spec() for each in scope.criteria]))},
    )
    return Export(partial(write_workbook if xlsx else write_zip, package=package), len(papers), report, warnings)


def _report(scope: Scope, papers: Sequence[FinishedPaper], shown: Generalization) -> dict[str, Any]:
    return {
        "k": shown.k,
        "smallest_group": shown.smallest_group,
        "groups": [{"year": year, "venue": venue, "papers": size} for (year, venue), size in shown.sizes.items()],
        "papers_by_year": dict(Counter(str(paper.year) for paper in papers)),
        "notes": [*scope.left_out(pending=max(0, scope.counted().count() - len(papers))), *shown.notes()],
    }


def _rows(papers: Sequence[FinishedPaper], shown: Generalization) -> Iterator[list[Cell]]:
    chance = secrets.SystemRandom()
    names: set[str] = set()
    while len(names) < len(papers):
        names.add("Paper " + "".join(chance.choices(_NAME_LETTERS, k=8)))
    for name, paper in zip(sorted(names), chance.sample(papers, len(papers)), strict=True):
        year, venue = shown.shown[paper.year, paper.venue]
        for row in rating_rows(SEATS, paper.pairs):
            yield [name, int(year) if year.isdigit() else year, venue, *row]


def _public_checklist(criteria: Sequence[CriterionSpec]) -> Checklist:
    """A team's own guidance tends to cite the papers that it argued about, so only built-in wording is kept."""
    built_ins = [built_in(name) for name in built_in_names()]
    originals = [criterion for checklist in built_ins for criterion in checklist.criteria]

    def public(criterion: CriterionSpec) -> CriterionSpec:
        unedited = {
            name: getattr(criterion, name)
            for name in ("question", "guidance", "when", "advice", "cues", "checks")
            if any(getattr(criterion, name) == getattr(original, name) for original in originals)
        }
        return CriterionSpec(
            criterion.code,
            criterion.name,
            criterion.group,
            high_impact=criterion.high_impact,
            fix_first=criterion.fix_first,
            requirements=criterion.requirements,
            scale=criterion.scale,
            **unedited,
        )

    names = [criterion.name for criterion in criteria]
    source = next((each for each in built_ins if [criterion.name for criterion in each.criteria] == names), None)
    return replace(source or Checklist("Checklist", ()), criteria=tuple(map(public, criteria)))
