"""Histograms: of the flaws per paper, and of the answers to questions that ask for a number."""

from collections.abc import Sequence
from math import ceil

from surveyapp.reports.drawing import COLUMN, FLAWED, INK, PAGE, shortened
from surveyapp.reports.numbers import amount, decimal
from surveyapp.reports.plot import CENTRED, FLUSH_RIGHT, Plot
from surveyapp.reports.sketch import Fill, Font, Sketch
from surveyapp.stats.per_paper import Distribution, PerPaper
from surveyapp.stats.questions import NumberResult
from surveyapp.stats.report import Report
from surveyapp.stats.undefined import Undefined

_HEIGHT = 2.3
_FOUND, _FIXED = Fill(FLAWED), Fill("white", "/////", INK)
_NUMBERS = Fill("#08519c", edge="white")


def flaws(report: Report, *, high_impact: bool = False) -> Sketch:
    found = _of(report.per_paper, high_impact)
    plot = _flaws_plot(report, high_impact, found.histogram, max(found.histogram))
    has_room = len(found.histogram) * len(str(max(found.histogram))) <= 48
    for at, papers in enumerate(found.histogram):
        plot.bar(_FOUND, (at - 0.425, 0), (at + 0.425, papers))
        plot.label(CENTRED, (at, papers), str(papers) if papers and has_room else "", up=0.07)
    if not isinstance(mean := found.counted_mean, Undefined):
        _summarize(plot, f"Mean {decimal(mean, 1)}, n = {report.per_paper.papers:,}")
    return plot.sketch


def flaws_if_fixed(report: Report, *, high_impact: bool = False) -> Sketch:
    found, fixed = (_of(each, high_impact).histogram for each in (report.per_paper, report.what_if))
    plot = _flaws_plot(report, high_impact, found, max(*found, *fixed))
    for fill, histogram, side in ((_FOUND, found, -0.42), (_FIXED, fixed, 0.42)):
        for at, papers in enumerate(histogram):
            plot.bar(fill, (at + side, 0), (at, papers))
    plot.sketch.legend([("As found", [_FOUND]), ("If fixed", [_FIXED])])
    return plot.sketch


def numbers(report: Report, only: Sequence[NumberResult] = ()) -> Sketch:
    shown = [each for each in only or report.numbers if each.histogram]
    across = min(len(shown), 2)
    sketch = Sketch(PAGE if across > 1 else COLUMN + 0.7, _HEIGHT * ceil(len(shown) / across))
    width = sketch.width / across
    for at, each in enumerate(shown):
        _number(sketch, at % across * width, at // across * _HEIGHT, width, each)
    return sketch


def _of(per_paper: PerPaper, high_impact: bool) -> Distribution:
    found = per_paper.high_impact if high_impact else per_paper.all
    assert found
    return found


def _flaws_plot(report: Report, high_impact: bool, histogram: Sequence[int], most: int) -> Plot:
    sketch = Sketch(COLUMN + 0.7, _HEIGHT)
    plot = _papers_plot(sketch, 0, 0, sketch.width, (-0.7, max(len(histogram), 3) - 0.3), most)
    title = f"{'High-impact flaws' if high_impact else 'Flaws'} per paper"
    ticks = range(0, len(histogram), ceil(len(histogram) / 16))
    plot.x_axis({at: str(at) for at in ticks}, title + (" (flawed only)" if report.flawed_only else ""))
    return plot


def _number(sketch: Sketch, left: float, top: float, width: float, each: NumberResult) -> None:
    bins = len(each.histogram)
    plot = _papers_plot(
        sketch, left, top, width, (-0.05 * bins, 1.05 * bins), max(one.papers for one in each.histogram)
    )
    for at, part in enumerate(each.histogram):
        plot.bar(_NUMBERS, (at, 0), (at + 1, part.papers))
        plot.label(CENTRED, (at + 0.5, part.papers), f"{part.papers:,}" if part.papers else "", up=0.07)
    edges = [each.histogram[0].low, *(part.high for part in each.histogram)]
    ticks = [(at, amount(edge)) for at, edge in enumerate(edges) if edge is not None]
    step = ceil(len(ticks) * (max(len(name) for _, name in ticks) + 2) / 42)
    unit = f" ({shortened(each.unit, 10)})" if each.unit else ""
    title = Font().fitted(shortened(f"{each.code}: {each.name}", 60), width - 0.6 - Font().width_of(unit))
    plot.x_axis(dict(ticks[::step]), title + unit)
    median = "" if isinstance(each.median, Undefined) else f"Median {amount(each.median, each.unit)}, "
    _summarize(plot, f"{median}n = {each.reported:,}")


def _papers_plot(sketch: Sketch, left: float, top: float, width: float, xs: tuple[float, float], most: int) -> Plot:
    """A chart whose height counts papers."""
    highest = max(most, 1) * 1.12
    step = next(size * 10**power for power in range(10) for size in (1, 2, 5) if highest <= 6 * size * 10**power)
    ticks = {float(papers): f"{papers:,}" for papers in range(0, int(highest) + 1, step)}
    margin = 0.32 + max(map(FLUSH_RIGHT.width_of, ticks.values()))
    plot = Plot(sketch, (left + margin, top + 0.26, left + width - 0.1, top + _HEIGHT - 0.44), xs, (0, highest))
    plot.y_axis(ticks, "Papers")
    return plot


def _summarize(plot: Plot, text: str) -> None:
    left, _, right, _ = plot.box
    plot.label(FLUSH_RIGHT, (plot.xs[1], plot.ys[1]), FLUSH_RIGHT.fitted(shortened(text, 80), right - left), up=0.1)
