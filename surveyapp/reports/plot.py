"""One chart on a sketch: a rectangle with a scale along each side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from surveyapp.reports.drawing import FAINT
from surveyapp.reports.numbers import percent
from surveyapp.reports.sketch import SMALL, Box, Fill, Font, Mark, Point, Sketch, Stroke

Ticks = Mapping[float, str]

PERCENTAGES: Ticks = {step / 5: percent(step / 5) for step in range(6)}
CENTRED, FLUSH_RIGHT = SMALL._replace(align="center"), SMALL._replace(align="right")
SIDEWAYS = Font(align="center", angle=90)
_AXIS, _GRID = Stroke("black"), Stroke(FAINT, layer=1)
_TICK = 0.045  # inches


@dataclass(frozen=True)
class Plot:
    sketch: Sketch
    box: Box
    xs: tuple[float, float]  # the values at the left and at the right
    ys: tuple[float, float]  # at the bottom and at the top

    def at(self, x: float, y: float) -> Point:
        left, top, right, bottom = self.box
        return (
            left + (right - left) * (x - self.xs[0]) / (self.xs[1] - self.xs[0]),
            bottom + (top - bottom) * (y - self.ys[0]) / (self.ys[1] - self.ys[0]),
        )

    def bar(self, fill: Fill, corner: Point, opposite: Point) -> None:
        if corner[0] != opposite[0] and corner[1] != opposite[1]:
            self.sketch.box(fill, (*self.at(*corner), *self.at(*opposite)))

    def line(self, stroke: Stroke, points: Sequence[Point]) -> None:
        self.sketch.line(stroke, *(self.at(*point) for point in points))

    def marks(self, mark: Mark, points: Sequence[Point]) -> None:
        self.sketch.mark(mark, (self.at(*point) for point in points))

    def label(self, font: Font, point: Point, text: str, *, right: float = 0, up: float = 0) -> None:
        """`right` and `up` move it by inches."""
        x, y = self.at(*point)
        self.sketch.label(font, x + right, y - up, text)

    def x_axis(self, ticks: Ticks, title: str = "", font: Font = CENTRED, *, grid: bool = False) -> None:
        left, top, right, bottom = self.box
        self.sketch.line(_AXIS, (left, bottom), (right, bottom))
        for value, name in ticks.items():
            x, _ = self.at(value, 0)
            self.sketch.line(_AXIS, (x, bottom), (x, bottom + _TICK))
            self.sketch.label(font, x, bottom + _TICK + (0.05 if font.angle else 0.085), name)
            if grid:
                self.sketch.line(_GRID, (x, top), (x, bottom))
        self.sketch.label(Font(align="center"), (left + right) / 2, bottom + 0.3, title)

    def y_axis(self, ticks: Ticks, title: str = "", font: Font = FLUSH_RIGHT) -> None:
        left, top, right, bottom = self.box
        self.sketch.line(_AXIS, (left, top), (left, bottom))
        for value, name in ticks.items():
            _, y = self.at(0, value)
            self.sketch.line(_AXIS, (left - _TICK, y), (left, y))
            self.sketch.line(_GRID, (left, y), (right, y))
            self.sketch.label(font, left - 2 * _TICK, y, name)
        widest = max(map(font.width_of, ticks.values()))
        self.sketch.label(SIDEWAYS, left - widest - 0.19, (top + bottom) / 2, title)
