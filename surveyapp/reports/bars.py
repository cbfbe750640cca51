"""Charts of shares as horizontal bars, in blocks that each have a title and a legend."""

from collections.abc import Sequence
from dataclasses import dataclass

from surveyapp.reports.drawing import INK, PAGE, shortened
from surveyapp.reports.numbers import percent
from surveyapp.reports.plot import FLUSH_RIGHT, PERCENTAGES, Plot
from surveyapp.reports.sketch import SMALL, Fill, Font, Mark, Sketch, Stroke
from surveyapp.stats.intervals import Estimate

_ROW = 0.2  # inches
_LEGEND_LINE = 0.75  # rows
_NARROWEST_LABELLED = 0.07
_TITLE, _SHARE = Font(7.5, bold=True), Font(6.5, "center")


@dataclass(frozen=True)
class Segment:
    name: str
    colour: str
    hatch: str = ""

    @property
    def fill(self) -> Fill:
        return Fill(self.colour, self.hatch, "white")


@dataclass(frozen=True)
class Bar:
    name: str
    papers: int
    shares: Sequence[float]  # one for each segment of its block
    interval: Estimate | None = None


@dataclass(frozen=True)
class Block:
    title: str
    segments: Sequence[Segment]
    bars: Sequence[Bar]

    @property
    def rows(self) -> float:
        return max(len(self.bars), len(self.segments) * _LEGEND_LINE)


def chart(blocks: Sequence[Block], axis: str) -> Sketch:
    rows = sum(block.rows + 1.6 for block in blocks) or 1
    names = {bar.name: SMALL.fitted(shortened(bar.name, 32), 2) for block in blocks for bar in block.bars}
    left = 0.63 + max(map(SMALL.width_of, names.values()), default=0)
    has_legend = any(segment.name for block in blocks for segment in block.segments)
    sketch = Sketch(PAGE, rows * _ROW + 0.5)
    plot = Plot(sketch, (left, 0.05, 5.25 if has_legend else 6.6, sketch.height - 0.45), (0, 1), (rows, 0))
    plot.x_axis(PERCENTAGES, axis)
    top = 0.0
    for block in blocks:
        plot.label(_TITLE, (0, top + 0.6), _TITLE.fitted(shortened(block.title, 95), PAGE - 0.1), right=0.07 - left)
        for at, bar in enumerate(block.bars):
            plot.label(FLUSH_RIGHT, (0, top + 1.7 + at), f"{names[bar.name]} ({bar.papers:,})", right=-0.05)
            _stack(plot, block.segments, bar, top + 1.7 + at)
        for at, segment in enumerate(segment for segment in block.segments if segment.name):
            x, y = plot.at(1, top + 1.5 + at * _LEGEND_LINE)
            sketch.key((SMALL.fitted(shortened(segment.name, 24), 1.35), [segment.fill]), x + 0.1, y)
        top += block.rows + 1.6
    return sketch


def _stack(plot: Plot, segments: Sequence[Segment], bar: Bar, place: float) -> None:
    start = 0.0
    for segment, share in zip(segments, bar.shares, strict=True):
        plot.bar(segment.fill, (start, place - 0.4), (start + share, place + 0.4))
        if share >= _NARROWEST_LABELLED and not bar.interval:
            _label_share(plot, segment, percent(share), *plot.at(start + share / 2, place))
        start += share
    if ends := bar.interval:
        plot.line(Stroke(INK, 0.8), [(ends.low, place), (ends.high, place)])
        plot.marks(Mark("|", INK, 3), [(ends.low, place), (ends.high, place)])
        plot.label(Font(6.5), (ends.high, place), percent(ends.value), right=0.05)


def _label_share(plot: Plot, segment: Segment, text: str, x: float, y: float) -> None:
    if segment.hatch:
        reach = _SHARE.width_of(text) / 2 + 0.01
        plot.sketch.box(Fill(segment.colour, layer=3), (x - reach, y - 0.05, x + reach, y + 0.05))
    red, green, blue = bytes.fromhex(segment.colour.removeprefix("#"))
    is_dark = 0.3 * red + 0.59 * green + 0.11 * blue < 127.5
    plot.sketch.label(_SHARE._replace(colour="white" if is_dark else INK), x, y, text)
