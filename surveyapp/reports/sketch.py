"""A figure as plain data: its boxes, lines, marks and labels, in inches from the top left corner.

It holds all that the figure shows, so equal sketches give equal files. `painting` hands one to Matplotlib, which
takes several milliseconds for each bar, tick or label of a chart that it lays out itself.
"""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from math import nan
from pathlib import Path
from typing import Any, Literal, NamedTuple

from surveyapp.formats.sheets import plain_text

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, right, bottom

POINTS = 72  # in an inch
_GAP = (nan, nan)  # between two lines


class Fill(NamedTuple):
    colour: str
    hatch: str = ""
    edge: str = "none"  # the colour of the hatching, too
    layer: int = 2  # higher ones cover lower ones


class Stroke(NamedTuple):
    colour: str
    width: float = 0.6  # points
    dashed: bool = False
    layer: int = 4


class Mark(NamedTuple):
    shape: str  # one of Matplotlib's markers, or a verdict's symbol
    colour: str
    size: float  # points
    hollow: bool = False
    is_symbol: bool = False


class Font(NamedTuple):
    size: float = 8  # points
    align: Literal["left", "center", "right"] = "left"
    angle: float = 0
    colour: str = "black"
    bold: bool = False

    @property
    def line_height(self) -> float:
        return 1.2 * self.size / POINTS

    def width_of(self, text: str) -> float:
        return sum(map(_letter_width, text)) * self.size / POINTS * (1.15 if self.bold else 1)

    def fitted(self, text: str, room: float) -> str:
        """The text, cut short if it is wider than `room`."""
        if self.width_of(text) <= room:
            return text
        fitting = sum(width <= room - self.width_of("…") for width in accumulate(map(self.width_of, text)))
        return text[:fitting].rstrip() + "…"


class Picture(NamedTuple):
    """A grid of colours."""

    box: Box
    columns: int
    palette: Sequence[str]
    cells: bytes  # row by row, each a place in `palette`


Key = tuple[str, Sequence[Fill | Stroke | Mark]]  # an entry of a legend: a name, and how its series looks

SMALL = Font(7)
NOTE = Font(6, colour="#565e6e")
_SWATCH = 0.2


@dataclass
class Sketch:
    width: float
    height: float
    boxes: dict[Fill, list[Box]] = field(default_factory=dict)
    lines: dict[Stroke, list[Point]] = field(default_factory=dict)
    marks: dict[Mark, list[Point]] = field(default_factory=dict)
    labels: dict[Font, list[tuple[float, float, str]]] = field(default_factory=dict)
    picture: Picture | None = None
    outlines_repeats: bool = False  # of a label, in a PDF or PNG. For a figure that has the same axes over and over

    def box(self, fill: Fill, box: Box) -> None:
        self.boxes.setdefault(fill, []).append(box)

    def line(self, stroke: Stroke, *points: Point) -> None:
        """It has a gap at each point that is NaN."""
        self.lines.setdefault(stroke, []).extend((*points, _GAP))

    def mark(self, mark: Mark, points: Iterable[Point]) -> None:
        self.marks.setdefault(mark, []).extend(points)

    def label(self, font: Font, x: float, y: float, text: str) -> None:
        """One line of text, whose middle is at `y`."""
        if text.strip():
            self.labels.setdefault(font, []).append((x, y, text))

    def key(self, key: Key, x: float, y: float) -> None:
        name, styles = key
        for style in styles:
            if isinstance(style, Fill):
                self.box(style, (x, y - 0.04, x + _SWATCH, y + 0.04))
            elif isinstance(style, Stroke):
                self.line(style, (x, y), (x + _SWATCH, y))
            else:
                self.mark(style, [(x + _SWATCH / 2, y)])
        self.label(SMALL, x + _SWATCH + 0.06, y, name)

    def legend(self, keys: Sequence[Key], y: float = 0.14) -> None:
        """In one row, which ends at the right edge."""
        x = self.width + 0.08
        for key in reversed(keys):
            x -= SMALL.width_of(key[0]) + _SWATCH + 0.24
            self.key(key, x, y)

    def with_note(self, note: str) -> Sketch:
        """Adds lines under all that is there."""
        for line in footnote_lines(note, self.width):
            self.label(NOTE, 0.06, self.height + 0.03, line)
            self.height += NOTE.line_height + 0.01
        return self


def footnote_lines(note: str, width: float) -> list[str]:
    return textwrap.wrap(plain_text(note), int(width * 19))


@lru_cache(maxsize=10_000)
def _letter_width(letter: str) -> float:
    """A letter's width, as a share of the font's size. A browser has wide letters that our font lacks."""
    return 1 if unicodedata.east_asian_width(letter) in "WF" else advance(letter)


def advance(text: str) -> float:
    """The width of a text in our font, as a share of its size."""
    return float(typeface().getlength(text) / 1000)


@lru_cache(maxsize=16)
def typeface(pixels: float = 1000) -> Any:
    from matplotlib import get_data_path
    from PIL import ImageFont

    return ImageFont.truetype(Path(get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf", pixels)
