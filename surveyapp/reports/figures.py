"""The figures of a report, by name."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil, nan
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from surveyapp.checklist.types import CountsAs
from surveyapp.reports import question_figures
from surveyapp.reports.drawing import COLOURS, COLUMN, FLAWED, INK, PAGE, add_footnote, legend_of, render, shortened
from surveyapp.reports.group_names import axis_names
from surveyapp.reports.numbers import decimal, percent
from surveyapp.stats.pair_counts import Count, GroupCount
from surveyapp.stats.per_paper import Distribution
from surveyapp.stats.report import CriterionResult, Report
from surveyapp.stats.undefined import Undefined

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_GROUPS = 20


def histogram(figure: Figure, report: Report) -> None:
    _histogram(figure, report, "Flaws", report.per_paper.all)


def high_impact_histogram(figure: Figure, report: Report) -> None:
    _histogram(figure, report, "High-impact flaws", report.per_paper.high_impact)


def what_if(figure: Figure, report: Report) -> None:
    _histogram(figure, report, "Flaws", report.per_paper.all, report.what_if.all)


def high_impact_what_if(figure: Figure, report: Report) -> None:
    _histogram(figure, report, "High-impact flaws", report.per_paper.high_impact, report.what_if.high_impact)


def prevalence(figure: Figure, report: Report) -> None:
    criteria = report.by_prevalence()
    figure.set_size_inches(PAGE, 0.9 + 0.19 * max(len(criteria), 4))
    axes = figure.subplots()
    rows = range(len(criteria))
    totals = [report.tally(each.overall).total or 1 for each in criteria]
    main = CountsAs.CORRECT if report.met else CountsAs.FLAWED
    hits = [each.overall.met if report.met else each.overall.flawed for each in criteria]
    flawed = [count / total for count, total in zip(hits, totals, strict=True)]
    axes.barh(rows, flawed, 0.7, color=COLOURS[main], label=f"{main.symbol} Met" if report.met else legend_of(main))
    if not report.flawed_only and not report.met and report.overall.underspecified:
        unclear = [each.overall.underspecified / total for each, total in zip(criteria, totals, strict=True)]
        style: dict[str, Any] = {"color": COLOURS[CountsAs.UNDERSPECIFIED], "hatch": "/////", "edgecolor": "white"}
        axes.barh(rows, unclear, 0.7, left=flawed, linewidth=0, label=legend_of(CountsAs.UNDERSPECIFIED), **style)
    rated = [(row, each.overall.rate) for row, each in enumerate(criteria) if each.overall.rate]
    axes.errorbar(
        [rate.value for _, rate in rated],
        [row for row, _ in rated],
        xerr=[[rate.value - rate.low for _, rate in rated], [rate.high - rate.value for _, rate in rated]],
        fmt="none",
        color=INK,
        linewidth=0.7,
        capsize=1.5,
        label="95% interval",
    )
    axes.set_yticks(rows, [_title(each, 56) for each in criteria], fontsize=7)
    axes.set(xlim=(0, 1), ylim=(len(criteria) - 0.4, -0.6), xlabel=f"Share of {report.rate_of}")
    axes.xaxis.set_major_formatter(lambda value, _: percent(value))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    for row, each in enumerate(criteria):
        count, total = report.tally(each.overall)
        axes.text(1.02, row, f"{count:,}/{total:,}" if total else "N/A", va="center", fontsize=7)
    figure.legend(loc="outside upper right", ncols=3, fontsize=7)


def overall_rates(figure: Figure, report: Report) -> None:
    shown = _shown_groups(figure, report)
    figure.set_size_inches(COLUMN + 0.7, 2.5 if _fit_upright(report, shown, 48) or report.group_by == "year" else 3.1)
    axes = figure.subplots()
    places, joined = _place_groups(axes, report, shown, room=48)

    def series(counts: Sequence[Count], **style: Any) -> None:
        tallies = [report.tally(counts[at]) for at in shown]
        rates = [hits / total if total else nan for hits, total in tallies]
        axes.plot(places[:joined], rates[:joined], linewidth=1.2, clip_on=False, **style)
        apart: dict[str, Any] = style | {"label": None if joined else style["label"], "linestyle": "none"}
        axes.plot(places[joined:], rates[joined:], clip_on=False, **apart)

    series(report.totals, label="All criteria", color=_colour(report), marker="o")
    if report.per_paper.high_impact:
        high = [total.high_impact for total in report.totals]
        series(high, label="High-impact", color=INK, marker="s", markerfacecolor="white", linestyle="--")
        handles, labels = axes.get_legend_handles_labels()
        unique = dict(zip(labels, handles, strict=True))
        figure.legend(unique.values(), unique.keys(), loc="outside upper right", ncols=2, fontsize=7)
    _rate_axis(axes)
    axes.set_ylabel(f"{'All' if report.of_all else 'Applicable'} pairs {report.rated}")


def rates(figure: Figure, report: Report) -> None:
    """One small chart for each criterion."""
    shown = _shown_groups(figure, report)
    across = min(len(report.criteria), 4 if len(shown) <= 5 else 2 if len(report.criteria) <= 6 else 3)
    if report.group_by != "year" and len(shown) > 10:
        across = min(across, 2)
    down = ceil(len(report.criteria) / across)
    room = 100 // across - 4
    # Laid out by hand, in inches: Matplotlib's own layout takes seconds for 80 charts.
    labels = 0.2 if _fit_upright(report, shown, room) or report.group_by == "year" else 0.85
    plot, title = (0.8 if down > 2 else 1.3), 0.42
    height = down * (title + plot + labels) + 0.1
    figure.set_layout_engine("none")
    figure.set_size_inches(PAGE, height)
    spacing = {"left": 0.09, "right": 0.97, "top": 1 - title / height, "bottom": (labels + 0.1) / height}
    grid = figure.add_gridspec(down, across, wspace=0.1, hspace=(title + labels) / plot, **spacing)
    for at, each in enumerate(report.criteria):
        axes = figure.add_subplot(grid[divmod(at, across)])
        _rates_of(axes, report, each.counts, shown, room)
        axes.set_title(
            textwrap.fill(_title(each, 2 * room + 4), room + 5, max_lines=2, placeholder="…"), fontsize=7, y=1
        )
        axes.tick_params(labelsize=6.5, labelleft=at % across == 0)
    figure.supylabel(
        f"{report.denominator_in_words.capitalize()} {report.rated}, with 95% interval"
        if down > 1
        else report.rated.capitalize(),
        x=0.005,
        fontsize=8,
    )


def criterion_rates(figure: Figure, report: Report, each: CriterionResult) -> None:
    shown = _shown_groups(figure, report)
    figure.set_size_inches(COLUMN + 0.7, 2.6)
    axes = figure.subplots()
    _rates_of(axes, report, each.counts, shown, room=48)
    axes.set_ylabel(f"{report.rated.capitalize()}, with 95% interval")


@dataclass(frozen=True)
class Drawing:
    title: str
    table: str  # the key of the table that holds its numbers
    draw: Callable[[Figure, Report], None]
    applies: Callable[[Report], object]
    title_if_met: str = ""

    def title_for(self, report: Report) -> str:
        return self.title_if_met if report.met and self.title_if_met else self.title


def _needing_verdicts(drawing: Drawing) -> Drawing:
    return replace(drawing, applies=lambda report: report.criteria and drawing.applies(report))


_OF_VERDICTS = {
    "histogram": Drawing("Flaws per paper", "histogram", histogram, lambda report: report.per_paper.papers),
    "histogram-high-impact": Drawing(
        "High-impact flaws per paper",
        "histogram",
        high_impact_histogram,
        lambda report: report.per_paper.papers and report.per_paper.high_impact,
    ),
    "prevalence": Drawing(
        "Prevalence of each flaw",
        "prevalence",
        prevalence,
        lambda report: report.papers,
        "How often each criterion is met",
    ),
    "totals": Drawing("Rate over all criteria", "totals", overall_rates, lambda report: len(report.totals) > 1),
    "rates": Drawing(
        "Rate of each flaw",
        "rates",
        rates,
        lambda report: len(report.totals) > 1,
        "Rate at which each criterion is met",
    ),
    "distribution": Drawing(
        "Share of each label", "distribution", question_figures.labels, lambda report: report.papers
    ),
    "what-if": Drawing(
        "Flaws per paper, if fixed",
        "histogram",
        what_if,
        lambda report: report.per_paper.papers and report.what_if.fixed,
    ),
    "what-if-high-impact": Drawing(
        "High-impact flaws per paper, if fixed",
        "histogram",
        high_impact_what_if,
        lambda report: report.per_paper.papers and report.what_if.fixed and report.per_paper.high_impact,
    ),
}


FIGURES: Mapping[str, Drawing] = {
    **{key: _needing_verdicts(each) for key, each in _OF_VERDICTS.items()},
    "answers": Drawing(
        "Answers",
        "answers",
        question_figures.answers,
        lambda report: report.papers and any(each.shares for each in report.choices),
    ),
    "numbers": Drawing(
        "Numbers",
        "number-histograms",
        question_figures.number_histograms,
        lambda report: any(each.histogram for each in report.numbers),
    ),
    "scores": Drawing(
        "Scores", "scores", question_figures.scores, lambda report: any(each.papers for each in report.scores)
    ),
}


def report_figure(report: Report, key: str, kind: str, remark: str = "") -> bytes:
    return render(lambda figure: FIGURES[key].draw(figure, report), kind, remark)


def _histogram(
    figure: Figure,
    report: Report,
    what: str,
    found: Distribution | Undefined,
    fixed: Distribution | Undefined | None = None,
) -> None:
    from matplotlib.ticker import MaxNLocator

    assert found
    figure.set_size_inches(COLUMN + 0.7, 2.3)
    axes = figure.subplots()
    places = np.arange(len(found.histogram))
    if fixed:
        axes.bar(places - 0.21, found.histogram, 0.42, color=FLAWED, label="As found")
        style: dict[str, Any] = {"facecolor": "white", "edgecolor": INK, "linewidth": 0.6, "hatch": "/////"}
        axes.bar(np.arange(len(fixed.histogram)) + 0.21, fixed.histogram, 0.42, label="If fixed", **style)
        figure.legend(loc="outside upper right", ncols=2, fontsize=7)
    else:
        bars = axes.bar(places, found.histogram, 0.85, color=FLAWED)
        if len(places) * len(str(max(found.histogram))) <= 48:
            axes.bar_label(bars, [str(papers or "") for papers in found.histogram], fontsize=7, padding=1)
        if not isinstance(mean := found.counted_mean, Undefined):
            axes.set_title(f"Mean {decimal(mean, 1)}, n = {report.per_paper.papers:,}", loc="right", fontsize=7)
    axes.set_xticks(places[:: ceil(len(places) / 16)])
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.margins(y=0.1)
    axes.grid(axis="y")
    axes.set(xlabel=f"{what} per paper{' (flawed only)' if report.flawed_only else ''}", ylabel="Papers")
    axes.set_xlim(-0.7, max(len(places), 3) - 0.3)


def _rates_of(axes: Axes, report: Report, counts: Sequence[GroupCount], shown: Sequence[int], room: int) -> None:
    places, joined = _place_groups(axes, report, shown, room)
    rates = [counts[at].rate for at in shown]
    values, lows, highs = ([getattr(rate, end) if rate else nan for rate in rates] for end in ("value", "low", "high"))
    axes.vlines(places, lows, highs, color="#858d9c", linewidth=0.9)
    axes.plot(places[:joined], values[:joined], color=_colour(report), linewidth=1)
    axes.plot(places, values, color=_colour(report), linestyle="none", marker="o", markersize=3.5, clip_on=False)
    _rate_axis(axes)


def _colour(report: Report) -> str:
    return COLOURS[CountsAs.CORRECT] if report.met else FLAWED


def _rate_axis(axes: Axes) -> None:
    axes.set_ylim(0, 1)
    axes.set_yticks([0, 0.5, 1], ["0%", "50%", "100%"])
    axes.grid(axis="y")


def _shown_groups(figure: Figure, report: Report) -> list[int]:
    """The positions of the groups to draw: all years, and of other groups the largest."""
    ranked = sorted(range(len(report.totals)), key=lambda at: -report.totals[at].papers)
    if report.group_by != "year" and len(ranked) > MOST_GROUPS:
        figure.supxlabel(f"The {MOST_GROUPS} largest of {len(ranked):,} groups", fontsize=7, y=0)
        return sorted(ranked[:MOST_GROUPS])
    return sorted(ranked)


def _fit_upright(report: Report, shown: Sequence[int], room: int) -> bool:
    return len(shown) * (max(map(len, _names(report, shown)[0])) + 1) <= room


def _names(report: Report, shown: Sequence[int]) -> tuple[list[str], str]:
    return axis_names([report.totals[at].group for at in shown], venues=report.group_by == "venue")


def _place_groups(axes: Axes, report: Report, shown: Sequence[int], room: int) -> tuple[list[float], int]:
    """Labels the x axis, which has `room` characters. Returns each group's place, and how many a line may join."""
    totals = [report.totals[at] for at in shown]
    names, key = _names(report, shown)
    add_footnote(cast("Figure", axes.figure), key)
    places = [float(at) for at in range(len(totals))]
    joined = sum(total.known for total in totals) if report.group_by in ("year", "version") else 0
    if report.group_by != "year":
        slant: dict[str, Any] = (
            {} if _fit_upright(report, shown, room) else {"rotation": 55, "ha": "right", "rotation_mode": "anchor"}
        )
        axes.set_xticks(places, names, **slant)
        axes.set_xlim(-0.5, len(places) - 0.5)
        return places, joined
    if joined > 1 and all(name.isdecimal() for name in names[:joined]):
        years = [float(name) for name in names[:joined]]
        places = years + [years[-1] + max(1, (years[-1] - years[0]) / 3)] * (len(names) - joined)
    margin = max(0.5, (places[-1] - places[0]) / (2 * len(places)))
    axes.set_xlim(places[0] - margin, places[-1] + margin)
    per_character = (places[-1] - places[0] + 2 * margin) / room
    kept = [len(places) - 1]
    for at in reversed(range(len(places) - 1)):
        if places[kept[-1]] - places[at] >= per_character * (len(names[at]) + len(names[kept[-1]]) + 1) / 2:
            kept.append(at)
    axes.set_xticks([places[at] for at in kept], [names[at] for at in kept])
    return places, joined


def _title(each: CriterionResult, length: int) -> str:
    return shortened(f"{each.code}: {each.name}", length)
