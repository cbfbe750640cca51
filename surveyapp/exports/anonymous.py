"""The two exports that may be published. Each is built from an allow-list, under the k rule."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple
from functools import partial
from typing import IO, Any

from surveyapp.checklist.types import CountsAs
from surveyapp.exports.public_ratings import SEATS as SEATS
from surveyapp.exports.public_ratings import PublicRatings
from surveyapp.exports.scope import Export, FinishedPaper, Reading, Scope, format_version
from surveyapp.formats.checklist_toml import write_checklist
from surveyapp.formats.counts import write_counts
from surveyapp.formats.package import Package, write_workbook, write_zip
from surveyapp.formats.sheets import Sheet, write_xlsx
from surveyapp.stats.anonymity import Generalization, generalize, gives_away
from surveyapp.stats.counts import CountRow, Counts

_ABOUT = """\
A survey's answers on {papers:,} papers. {reading}

Paper names and paper order are random, and differ in every export. Every combination of year and venue holds at
least {k} papers.

{notes}

To check the survey's figures with Second Reader:

    surveyapp create_survey check --checklist checklist.toml{reviewers}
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
        if not criterion.answers.is_verdict:
            continue
        for group in sorted(set(groups.values())):
            correct, flawed, underspecified = (
                tally[group, at, kind] for kind in (CountsAs.CORRECT, CountsAs.FLAWED, CountsAs.UNDERSPECIFIED)
            )
            rows.append(CountRow(criterion.code, group, correct + flawed + underspecified, flawed, underspecified))

    def write(out: IO[bytes]) -> None:
        if xlsx:
            header = ("criterion", "year", "applicable", "flawed", "underspecified")
            write_xlsx(out, [Sheet("counts", header, map(astuple, rows))])
        else:
            out.write(write_counts(Counts("year", tuple(rows))))

    return Export(write, len(papers), groups_report(scope, papers, shown), telling_counts(rows))


def telling_counts(rows: Sequence[CountRow]) -> list[str]:
    """The warning, if one is due."""
    telling = [row for row in rows if gives_away(row.applicable, row.flawed + row.underspecified)]
    cells = ", ".join(f"{row.criterion} in {row.group} ({row.applicable} of {row.applicable})" for row in telling)
    start = "These counts give papers away, because every paper to which the criterion applies is affected"
    return [f"{start}: {cells}."] if telling else []


def anonymized(scope: Scope, k: int, xlsx: bool) -> Export:
    papers = scope.finished()
    shown = generalize(((paper.year, paper.venue) for paper in papers), k)
    ratings, reading = PublicRatings.of(scope, papers), Reading.of(paper.pairs for paper in papers)
    risk, warnings = ratings.risk(shown)
    report = groups_report(scope, papers, shown) | risk
    report["notes"] += [*ratings.notes(), *calibration_notes(scope)]
    about = _ABOUT.format(
        papers=len(papers),
        reading=reading,
        k=k,
        notes="\n".join(report["notes"]) or "Nothing had to be generalized.",
        reviewers=" --reviewers 1" if reading.once else "",
    )
    checklist = ratings.checklist(scope.member.survey)
    package = Package(
        "anonymized-ratings",
        "Anonymized ratings",
        about,
        [ratings.under_random_names(shown)],
        {"checklist.toml": write_checklist(checklist)},
        format_version(checklist, reading),
    )
    return Export(partial(write_workbook if xlsx else write_zip, package=package), len(papers), report, warnings)


def calibration_notes(scope: Scope) -> list[str]:
    """Marking calibration papers would make a small group whose titles the whole team knows."""
    if scope.counted().filter(reviews__calibration__isnull=False).exists():
        return ["The survey’s agreement leaves out calibration papers, which the ratings do not mark."]
    return []


def groups_report(scope: Scope, papers: Sequence[FinishedPaper], shown: Generalization) -> dict[str, Any]:
    """The part of the risk report that every export under the k rule has."""
    return {
        "k": shown.k,
        "smallest_group": shown.smallest_group,
        "groups": [{"year": year, "venue": venue, "papers": size} for (year, venue), size in shown.sizes.items()],
        "papers_by_year": dict(Counter(str(paper.year) for paper in papers)),
        "notes": [*scope.left_out(pending=max(0, scope.counted().count() - len(papers))), *shown.notes()],
        **Reading.of(paper.pairs for paper in papers).report(),
    }
