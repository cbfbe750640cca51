"""Figures of how often flaws occur: of each criterion, and from group to group."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, nan, radians, sin

from surveyapp.checklist.types import CountsAs
from surveyapp.reports.drawing import COLOURS, COLUMN, FLAWED, INK, PAGE, legend_of, shortened
from surveyapp.reports.group_names import axis_names
from surveyapp.reports.plot import CENTRED, FLUSH_RIGHT, PERCENTAGES, SIDEWAYS, Plot, Ticks
from surveyapp.reports.sketch import SMALL, Box, Fill, Font, Key, Mark, Point, Sketch, Stroke
from surveyapp.stats.pair_counts import Count, GroupCount
from surveyapp.stats.report import CriterionResult, Report

MOST_GROUPS = 20
_MOST_NAMED_ROWS = 12  # of small charts. Of more, only every fourth row has the names of the groups under it
_SLANTED = Font(6.5, "right", 55)
_RATE_TICKS: Ticks = {0: "0%", 0.5: "50%", 1: "100%"}
_INTERVAL, _INTERVAL_END = Stroke(INK, 0.7), Mark("|", INK, 3)


def prevalence(report: Report) -> Sketch:
    criteria = report.by_prevalence()
    sketch = Sketch(PAGE, 0.72 + 0.19 * max(len(criteria), 4))
    names = [SMALL.fitted(_title(each, 56), 3.2) for each in criteria]
    tallies = [report.tally(each.overall) for each in criteria]
    counts = [f"{hits:,}/{total:,}" if total else "N/A" for hits, total in tallies]
    left, right = 0.14 + max(map(SMALL.width_of, names)), PAGE - 0.16 - max(map(SMALL.width_of, counts))
    plot = Plot(sketch, (left, 0.28, right, sketch.height - 0.44), (0, 1), (len(criteria) - 0.4, -0.6))
    plot.x_axis(PERCENTAGES, f"Share of {report.rate_of}", grid=True)
    main, unclear = Fill(_colour(report)), Fill(COLOURS[CountsAs.UNDERSPECIFIED], "/////", "white")
    has_unclear = not report.flawed_only and not report.met and report.overall.underspecified
    for row, (each, (_, total)) in enumerate(zip(criteria, tallies, strict=True)):
        share = (each.overall.met if report.met else each.overall.flawed) / (total or 1)
        plot.bar(main, (0, row - 0.35), (share, row + 0.35))
        if has_unclear:
            plot.bar(unclear, (share, row - 0.35), (share + each.overall.underspecified / (total or 1), row + 0.35))
        if rate := each.overall.rate:
            plot.line(_INTERVAL, [(rate.low, row), (rate.high, row)])
            plot.marks(_INTERVAL_END, [(rate.low, row), (rate.high, row)])
        plot.label(FLUSH_RIGHT, (0, row), names[row], right=-0.06)
        plot.label(SMALL, (1, row), counts[row], right=0.08)
    keys: list[Key] = [(f"{CountsAs.CORRECT.symbol} Met" if report.met else legend_of(CountsAs.FLAWED), [main])]
    keys += [(legend_of(CountsAs.UNDERSPECIFIED), [unclear])] if has_unclear else []
    sketch.legend([*keys, ("95% interval", [_INTERVAL])])
    return sketch


def overall_rates(report: Report) -> Sketch:
    groups = _groups(report, room=48)
    plot = _single_plot(groups, f"{'All' if report.of_all else 'Applicable'} pairs {report.rated}")

    def series(counts: Sequence[Count], stroke: Stroke, mark: Mark) -> Sequence[Stroke | Mark]:
        tallies = [report.tally(counts[at]) for at in groups.shown]
        points = groups.points([hits / total if total else nan for hits, total in tallies])
        plot.line(stroke, points[: groups.joined])
        plot.marks(mark, points)
        return [stroke, mark] if groups.joined else [mark]

    of_all = series(report.totals, Stroke(_colour(report), 1.2), Mark("o", _colour(report), 6))
    if report.per_paper.high_impact:
        high = [total.high_impact for total in report.totals]
        of_high = series(high, Stroke(INK, 1.2, dashed=True), Mark("s", INK, 6, hollow=True))
        plot.sketch.legend([("All criteria", of_all), ("High-impact", of_high)])
    return plot.sketch.with_note(groups.note)


def rates(report: Report) -> Sketch:
    """One small chart for each criterion."""
    shown, criteria = len(_shown(report)), len(report.criteria)
    across = min(criteria, 4 if shown <= 5 else 2 if criteria <= 6 else 3)
    if report.group_by != "year" and shown > 10:
        across = min(across, 2)
    down, room = ceil(criteria / across), 100 // across - 4
    groups, sketch = _groups(report, room), Sketch(PAGE, 0, outlines_repeats=down > _MOST_NAMED_ROWS)
    width, height, title = (PAGE - 0.65) / across, 0.8 if down > 2 else 1.3, 0.42
    for row in range(down):
        is_named = down <= _MOST_NAMED_ROWS or (down - 1 - row) % 4 == 0
        top = sketch.height + title
        for column, each in enumerate(report.criteria[row * across : (row + 1) * across]):
            left = 0.63 + column * width
            plot = groups.plot(sketch, (left, top, left + width - 0.18, top + height), is_named)
            plot.y_axis(dict.fromkeys(_RATE_TICKS, "") if column else _RATE_TICKS)
            _add_rates(plot, report, each.counts, groups)
            lines = textwrap.wrap(_title(each, 2 * room + 4), room + 5, max_lines=2, placeholder="…")
            for above, line in enumerate(reversed(lines)):
                sketch.label(SMALL, left, top - 0.12 - above * SMALL.line_height, SMALL.fitted(line, width - 0.05))
        sketch.height = top + height + (groups.depth if is_named else 0.05)
    sketch.height += 0.06
    axis = f"{report.denominator_in_words} {report.rated}, with 95% interval" if down > 1 else report.rated
    sketch.label(SIDEWAYS, 0.1, min(sketch.height / 2, 4), axis.capitalize())
    return sketch.with_note(groups.note)


def criterion_rates(report: Report, each: CriterionResult) -> Sketch:
    groups = _groups(report, room=48)
    plot = _single_plot(groups, f"{report.rated.capitalize()}, with 95% interval")
    _add_rates(plot, report, each.counts, groups)
    return plot.sketch.with_note(groups.note)


@dataclass(frozen=True)
class _Groups:
    """The groups along the foot of a chart."""

    shown: list[int]  # their positions in the report
    places: list[float]
    joined: int  # how many of them a line may join
    margin: float
    ticks: Ticks
    font: Font
    note: str

    @property
    def depth(self) -> float:
        """The room that their names need."""
        return 0.2 + max(map(self.font.width_of, self.ticks.values())) * sin(radians(self.font.angle))

    def points(self, values: Sequence[float]) -> list[Point]:
        return list(zip(self.places, values, strict=True))

    def plot(self, sketch: Sketch, box: Box, is_named: bool = True) -> Plot:
        plot = Plot(sketch, box, (self.places[0] - self.margin, self.places[-1] + self.margin), (0, 1))
        plot.x_axis(self.ticks if is_named else dict.fromkeys(self.ticks, ""), font=self.font)
        return plot


def _shown(report: Report) -> list[int]:
    """The positions of the groups to draw: all years, and of other groups the largest."""
    ranked = sorted(range(len(report.totals)), key=lambda at: -report.totals[at].papers)
    return sorted(ranked if report.group_by == "year" else ranked[:MOST_GROUPS])


def _groups(report: Report, room: int) -> _Groups:
    """For an axis that has `room` characters."""
    shown = _shown(report)
    totals = [report.totals[at] for at in shown]
    names, note = axis_names([total.group for total in totals], venues=report.group_by == "venue")
    if len(shown) < len(report.totals):
        note = f"The {len(shown)} largest of {len(report.totals):,} groups. {note}"
    places = [float(at) for at in range(len(totals))]
    joined = sum(total.known for total in totals) if report.group_by in ("year", "version") else 0
    if report.group_by != "year":
        font = CENTRED if len(names) * (max(map(len, names)) + 1) <= room else _SLANTED
        return _Groups(shown, places, joined, 0.5, dict(zip(places, names, strict=True)), font, note)
    if joined > 1 and all(name.isdecimal() for name in names[:joined]):
        years = [float(name) for name in names[:joined]]
        places = years + [years[-1] + max(1, (years[-1] - years[0]) / 3)] * (len(names) - joined)
    margin = max(0.5, (places[-1] - places[0]) / (2 * len(places)))
    per_character = (places[-1] - places[0] + 2 * margin) / room
    kept = [len(places) - 1]
    for at in reversed(range(len(places) - 1)):
        if places[kept[-1]] - places[at] >= per_character * (len(names[at]) + len(names[kept[-1]]) + 1) / 2:
            kept.append(at)
    return _Groups(shown, places, joined, margin, {places[at]: names[at] for at in kept}, CENTRED, note)


def _single_plot(groups: _Groups, title: str) -> Plot:
    sketch = Sketch(COLUMN + 0.7, 2.36 + groups.depth)
    plot = groups.plot(sketch, (0.65, 0.3, sketch.width - 0.1, 2.3))
    plot.y_axis(_RATE_TICKS, title)
    return plot


def _add_rates(plot: Plot, report: Report, counts: Sequence[GroupCount], groups: _Groups) -> None:
    found = [counts[at].rate for at in groups.shown]
    for place, rate in zip(groups.places, found, strict=True):
        if rate:
            plot.line(Stroke("#858d9c", 0.9, layer=3), [(place, rate.low), (place, rate.high)])
    points = groups.points([rate.value if rate else nan for rate in found])
    plot.line(Stroke(_colour(report), 1), points[: groups.joined])
    plot.marks(Mark("o", _colour(report), 3.5), points)


def _colour(report: Report) -> str:
    return COLOURS[CountsAs.CORRECT] if report.met else FLAWED


def _title(each: CriterionResult, length: int) -> str:
    return shortened(f"{each.code}: {each.name}", length)
