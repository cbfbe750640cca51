"""The figure of a venue's trend. `drawing.render` turns it into a file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from math import nan
from typing import TYPE_CHECKING, Any

from surveyapp.reports.drawing import FLAWED, INK, shortened
from surveyapp.reports.numbers import percent
from surveyapp.stats.trend import Point

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OWN = "This survey"
_FILE_MARKERS = "D^vP<>X*"
_PUBLISHED = {"label": "Published baseline", "color": "#565e6e", "marker": "s", "ms": 7, "mfc": "white", "ls": "--"}

Series = tuple[Sequence[Point], dict[str, Any]]


def draw(
    figure: Figure, venue: Sequence[Point], published: Sequence[Point], title: str, counted: str, criteria: int = 0
) -> None:
    """High-impact criteria get a chart of their own where they are a part of what is shown."""
    from matplotlib.ticker import MaxNLocator

    everything = [*venue, *published]
    charts = {"all": title}
    if any(0 < point.high_impact.total < point.all.total for point in everything):
        charts["high_impact"] = "High-impact criteria"
    series = [*venue_series(venue, criteria or max(point.criteria for point in everything)), (published, _PUBLISHED)]
    figure.set_size_inches(7, 2.6 + 0.15 * (len(series) // 3))
    for axes, (part, heading) in zip(figure.subplots(1, len(charts), squeeze=False)[0], charts.items(), strict=True):
        for shown, style in series:
            if shown:
                rates = [hits / total if total else nan for hits, total in (getattr(point, part) for point in shown)]
                axes.plot([point.place for point in shown], rates, linewidth=1.2, clip_on=False, **style)
        places = [point.place for point in everything]
        axes.set(title=heading, ylim=(0, 1), xlim=(min(places) - 1, max(places) + 1))
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
        axes.xaxis.set_major_formatter("{x:.0f}")
        axes.yaxis.set_major_formatter(lambda value, _: percent(value))
        axes.grid(axis="y")
    figure.axes[0].set_ylabel(f"Applicable pairs {counted}")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2, fontsize=7)


def venue_series(venue: Sequence[Point], criteria: int) -> list[Series]:
    """A line through the points that cover all `criteria`, and marks for each source. Other points stand alone."""
    sources = defaultdict(list)
    for point in venue:
        sources[point.source, point.criteria].append(point)
    series: list[Series] = [([point for point in venue if point.criteria == criteria], {"color": FLAWED})]
    markers = cycle(_FILE_MARKERS)
    for (source, covered), points in sources.items():
        if source == OWN:
            style = {"label": OWN, "color": FLAWED, "marker": "o"}
        else:
            style = {"label": f"File “{shortened(source, 32)}”", "color": INK, "marker": next(markers)}
        if covered < criteria:
            style |= {"label": f"{style['label']}, only {covered} of {criteria} criteria", "mfc": "white"}
        series.append((points, {"ls": "none", "ms": 4.5, "zorder": 3, **style}))
    return series
