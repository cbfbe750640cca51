"""The trend of a venue: this survey's years, its earlier editions' counts files, and the published baseline."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from surveyapp.checklist.types import CriterionSpec
from surveyapp.queries.results.baseline_guard import closed_ids
from surveyapp.queries.results.baselines import NamedCounts, published_for, uploaded
from surveyapp.queries.results.live import Results
from surveyapp.reports.trend_figure import OWN
from surveyapp.stats.counts import counts_of
from surveyapp.stats.selection import View
from surveyapp.stats.trend import Point, each_year_once, points


@dataclass(frozen=True)
class Trend:
    venue: list[Point]
    published: list[Point]
    repeats: list[Point]  # of files, for years that are already there
    criteria: list[CriterionSpec]
    files: list[tuple[NamedCounts, bool]]  # each uploaded file, and whether it has counts by year for these criteria
    flawed_only: bool
    closed: int = 0  # files that the chair may not see


def trend(results: Results, view: View, code: str = "", without: Collection[str] = ()) -> Trend:
    """Over all criteria, or the one with `code`. `without` holds the ids of files that are no editions of the venue."""
    checklist = results.data.criteria
    criteria = [criterion for criterion in checklist if criterion.code == code] or list(checklist)
    own = counts_of(results.quick_report(replace(view, by="year")))
    closed = closed_ids(results.member)
    files = [file for file in uploaded(results.member.survey) if file.id not in closed]
    in_files = [(file, points(file.name, file.counts, criteria, view.flawed_only)) for file in files]
    earlier = [point for file, found in reversed(in_files) if str(file.id) not in without for point in found]
    venue, repeats = each_year_once(points(OWN, own, criteria, view.flawed_only) + earlier)
    published = [points(each.name, each.counts, criteria, view.flawed_only) for each in published_for(checklist)]
    return Trend(
        venue,
        published[0] if published else [],
        repeats,
        criteria,
        [(file, bool(found)) for file, found in in_files],
        view.flawed_only,
        len(closed),
    )
