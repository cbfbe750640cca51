"""How the papers were chosen, as a PRISMA 2020 flow diagram (Page et al., BMJ 2021;372:n71)."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from surveyapp.reports import drawing
from surveyapp.text import plural

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PARTS = 10  # of one box; the rest share a line
_LETTERS = 44  # on a line
# In inches.
_LINE, _PADDING, _GAP = 0.15, 0.1, 0.3
_BAND, _LEFT, _RIGHT, _WIDTH = 0.28, 0.42, 3.9, 3.05


@dataclass(frozen=True)
class Box:
    title: str
    count: int
    parts: Sequence[tuple[str, int]] = ()  # if there are any, they add up to the count

    def lines(self) -> list[str]:
        lines = _wrapped(self.title, self.count)
        for name, count in self.parts:
            lines += _wrapped(drawing.shortened(name, 2 * _LETTERS), count, initial_indent="• ", subsequent_indent="  ")
        return lines


@dataclass(frozen=True)
class Step:
    """What came this far, and what left here. The next step has the rest."""

    phase: str
    box: Box
    leaving: Box | None = None


def steps(flow: Mapping[str, Any]) -> list[Step]:
    """`flow` counts the papers at each step of their selection."""
    sources = [(source["name"], source["records"]) for source in flow["sources"]]
    removed = [("Duplicates", flow["duplicates"])]
    if flow["candidates"]:
        removed.append(("Not yet screened", flow["candidates"]))
    exits = [
        ("Records screened", _reasons("Records excluded", flow["screening_reasons"])),
        ("Reports sought for retrieval", Box("Reports not retrieved", flow["not_retrieved"])),
        ("Reports assessed for eligibility", _reasons("Reports excluded", flow["eligibility_reasons"])),
    ]
    if flow["not_drawn"]:
        exits.insert(1, ("Records that passed screening", Box("Not drawn in the random sample", flow["not_drawn"])))
    before_screening = _summed("Records removed before screening", removed)
    found = [Step("Identification", _summed("Records identified", sources, "source"), before_screening)]
    remaining = flow["imported"] - before_screening.count
    for title, leaving in exits:
        found.append(Step("Screening", Box(title, remaining), leaving))
        remaining -= leaving.count
    return [*found, Step("Included", Box("Studies included in review", flow["included"]))]


def render(flow: Mapping[str, Any], kind: str, *, synthetic: bool = False) -> bytes:
    """The diagram as one of `drawing.MEDIA_TYPES`."""
    remarks = ["Synthetic data: these papers are made up."] if synthetic else []
    if flow["left_out"]:
        remarks.append(f"Leaves out {plural(flow['left_out'], 'paper')} for a conflict of interest.")
    return drawing.render(partial(_draw, steps=steps(flow)), kind, " ".join(remarks))


def _reasons(title: str, reasons: Sequence[Mapping[str, Any]]) -> Box:
    return _summed(title, [(each["reason"], each["papers"]) for each in reasons])


def _summed(title: str, parts: list[tuple[str, int]], what: str = "reason") -> Box:
    if len(parts) > MOST_PARTS:
        parts, rest = parts[: MOST_PARTS - 1], parts[MOST_PARTS - 1 :]
        parts.append((plural(len(rest), f"other {what}"), sum(count for _, count in rest)))
    return Box(title, sum(count for _, count in parts), parts)


def _wrapped(name: str, count: int, **indents: Any) -> list[str]:
    return textwrap.wrap(f"{name} (n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{count:,})", _LETTERS, **indents)


def _draw(figure: Figure, steps: Sequence[Step]) -> None:
    """One unit of the axes is an inch, counted from the top."""
    figure.set_layout_engine(None)
    axes = figure.add_axes((0, 0, 1, 1))
    top = _PADDING
    for phase, in_phase in groupby(steps, lambda step: step.phase):
        start = top
        for step in in_phase:
            lines = max(len(box.lines()) for box in (step.box, step.leaving) if box)
            height = max(lines * _LINE + 2 * _PADDING, 0.45 if phase == "Screening" else 0.9)
            _draw_box(axes, step.box, _LEFT, top, height)
            if step.leaving:
                _draw_box(axes, step.leaving, _RIGHT, top, height)
                _draw_arrow(axes, (_LEFT + _WIDTH, top + height / 2), (_RIGHT, top + height / 2))
                _draw_arrow(axes, (_LEFT + _WIDTH / 2, top + height), (_LEFT + _WIDTH / 2, top + height + _GAP))
            top += height + _GAP
        _draw_phase(axes, phase, start, top - _GAP - start)
    bottom = top - _GAP + _PADDING
    figure.set_size_inches(drawing.PAGE, bottom)
    axes.set(xlim=(0, drawing.PAGE), ylim=(bottom, 0))
    axes.set_axis_off()


def _draw_box(axes: Axes, box: Box, left: float, top: float, height: float) -> None:
    from matplotlib.patches import Rectangle

    axes.add_patch(Rectangle((left, top), _WIDTH, height, facecolor="white", edgecolor=drawing.INK, linewidth=0.8))
    lines = box.lines()
    first = top + (height - (len(lines) - 1) * _LINE) / 2
    for at, line in enumerate(lines):
        axes.text(left + _PADDING, first + at * _LINE, line, va="center", color=drawing.INK)


def _draw_phase(axes: Axes, phase: str, top: float, height: float) -> None:
    from matplotlib.patches import Rectangle

    axes.add_patch(Rectangle((0.04, top), _BAND, height, facecolor=drawing.FAINT, linewidth=0))
    axes.text(0.04 + _BAND / 2, top + height / 2, phase, rotation=90, ha="center", va="center", color=drawing.INK)


def _draw_arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    style = {"arrowstyle": "-|>", "color": drawing.INK, "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style)
