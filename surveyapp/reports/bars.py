"""Charts of shares as horizontal bars, in blocks that each have a title and a legend."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from surveyapp.reports.drawing import INK, PAGE, shortened
from surveyapp.reports.numbers import percent
from surveyapp.stats.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ROW = 0.2  # inches
_LEGEND_LINE = 0.75  # rows
_NARROWEST_LABELLED = 0.07


@dataclass(frozen=True)
class Segment:
    name: str
    colour: str
    hatch: str = ""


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


def draw(figure: Figure, blocks: Sequence[Block], axis: str) -> None:
    """All on one pair of axes, laid out by hand: Matplotlib's own layout takes seconds for many."""
    rows = sum(block.rows + 1.6 for block in blocks)
    height = rows * _ROW + 0.5
    names = {bar.name: shortened(bar.name, 32) for block in blocks for bar in block.bars}
    left = 0.09 + 0.0085 * max(map(len, names.values()), default=0)
    has_legend = any(segment.name for block in blocks for segment in block.segments)
    figure.set_layout_engine("none")
    figure.set_size_inches(PAGE, height)
    axes = figure.add_axes((left, 0.45 / height, (0.75 if has_legend else 0.96) - left, rows * _ROW / height))
    top, ticks = 0.0, dict[float, str]()
    for block in blocks:
        title = shortened(block.title, 95)
        figure.text(0.01, 1 - (0.05 + (top + 0.6) * _ROW) / height, title, va="center", fontsize=7.5, weight="bold")
        places = [top + 1.7 + at for at in range(len(block.bars))]
        _stack(axes, block, places)
        _legend(axes, block.segments, top + 1.2)
        ticks |= {at: f"{names[bar.name]} ({bar.papers:,})" for at, bar in zip(places, block.bars, strict=True)}
        top += block.rows + 1.6
    axes.set_yticks(list(ticks), list(ticks.values()), fontsize=7)
    axes.set(xlim=(0, 1), ylim=(rows, 0), xlabel=axis)
    axes.xaxis.set_major_formatter(lambda value, _: percent(value))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _stack(axes: Axes, block: Block, places: Sequence[float]) -> None:
    for place, bar in zip(places, block.bars, strict=True):
        start = 0.0
        for segment, share in zip(block.segments, bar.shares, strict=True):
            if share:
                axes.add_patch(_patch(segment, (start, place - 0.4), share))
            if share >= _NARROWEST_LABELLED and not bar.interval:
                behind = {"facecolor": segment.colour, "linewidth": 0, "pad": 0.6}
                style: dict[str, Any] = {"color": _ink_on(segment.colour), "fontsize": 6.5, "bbox": behind}
                axes.text(start + share / 2, place, percent(share), ha="center", va="center", **style)
            start += share
        if ends := bar.interval:
            axes.plot([ends.low, ends.high], [place, place], color=INK, linewidth=0.8, marker="|", markersize=3)
            axes.text(ends.high + 0.01, place, percent(ends.value), va="center", fontsize=6.5)


def _legend(axes: Axes, segments: Sequence[Segment], top: float) -> None:
    from matplotlib.legend import Legend

    if named := [segment for segment in segments if segment.name]:
        handles = [_patch(segment, (0, 0), 1) for segment in named]
        style: Mapping[str, Any] = {"fontsize": 7, "borderpad": 0, "borderaxespad": 0, "labelspacing": 0.4}
        anchor: Mapping[str, Any] = {"bbox_to_anchor": (1.03, top), "bbox_transform": axes.transData}
        names = [shortened(segment.name, 24) for segment in named]
        legend = Legend(axes, handles, names, loc="upper left", handlelength=1.2, **style, **anchor)
        axes.add_artist(legend).set_clip_on(False)


def _patch(segment: Segment, corner: tuple[float, float], width: float) -> Any:
    from matplotlib.patches import Rectangle

    return Rectangle(
        corner, width, 0.8, facecolor=segment.colour, edgecolor="white", hatch=segment.hatch, linewidth=0.6
    )


def _ink_on(colour: str) -> str:
    from matplotlib.colors import to_rgb

    red, green, blue = to_rgb(colour)
    return "white" if 0.3 * red + 0.59 * green + 0.11 * blue < 0.5 else INK
