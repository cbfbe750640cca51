"""Puts a sketch on a Matplotlib figure, with one artist for each style. Import it only when it is needed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from PIL import Image

from surveyapp.reports.lettering import lettering
from surveyapp.reports.sketch import Box, Fill, Mark, Picture, Point, Sketch, Stroke

_MARKS_LAYER = 8


def paint(figure: Figure, sketch: Sketch, kind: str = "svg") -> None:
    """What is painted for an SVG serves any kind of file, only more slowly."""
    figure.set_layout_engine(None)  # with any other, even "none", the figure is drawn twice
    figure.set_size_inches(sketch.width, sketch.height)
    inches = Affine2D().scale(1 / sketch.width, -1 / sketch.height).translate(0, 1) + figure.transFigure
    artists = [
        *([_Picture(sketch.picture)] if sketch.picture else []),
        *(_boxes(*each) for each in sketch.boxes.items()),
        *(_lines(*each) for each in sketch.lines.items()),
        *(_marks(*each) for each in sketch.marks.items() if each[1]),
        *lettering(sketch, kind),
    ]
    for artist in artists:
        artist.set_transform(inches)
        figure.add_artist(artist)


def _boxes(fill: Fill, boxes: Sequence[Box]) -> Artist:
    corners = np.array(boxes)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    look: dict[str, Any] = {"facecolor": fill.colour, "edgecolor": fill.edge, "hatch": fill.hatch or None}
    return PathPatch(Path.make_compound_path_from_polys(corners), linewidth=0.6, zorder=fill.layer, **look)


def _lines(stroke: Stroke, points: Sequence[Point]) -> Artist:
    look: dict[str, Any] = {"color": stroke.colour, "linewidth": stroke.width, "solid_capstyle": "butt"}
    return Line2D(*np.array(points).T, linestyle="--" if stroke.dashed else "-", zorder=stroke.layer, **look)


def _marks(mark: Mark, points: Sequence[Point]) -> Artist:
    look: dict[str, Any] = {"marker": mark.shape, "markerfacecolor": "white" if mark.hollow else mark.colour}
    if mark.is_symbol:
        look |= {"marker": _glyph(mark.shape), "markeredgewidth": 0}
    xs, ys = np.array(points).T
    return Line2D(xs, ys, linestyle="none", color=mark.colour, markersize=mark.size, zorder=_MARKS_LAYER, **look)


def _glyph(symbol: str) -> Path:
    path = TextPath((0, 0), symbol, size=10)
    box = path.get_extents()
    return path.transformed(Affine2D().translate(-(box.x0 + box.x1) / 2, -(box.y0 + box.y1) / 2))


class _Picture(Artist):
    """`imshow` would take a second to enlarge it for a PNG."""

    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self._picture = picture

    def draw(self, renderer: RendererBase) -> None:
        box, columns, palette, cells = self._picture
        (left, top), (right, bottom) = self.get_transform().transform([box[:2], box[2:]])
        colours = (to_rgba_array(palette) * 255).round().astype(np.uint8)
        rows, pen = colours[np.frombuffer(cells, dtype=np.uint8).reshape(-1, columns)], renderer.new_gc()
        if renderer.option_scale_image():
            size = Affine2D().scale(right - left, top - bottom)
            renderer.draw_image(pen, left, bottom, rows[::-1], size)
        else:
            pixels = round(right) - round(left), round(top) - round(bottom)
            enlarged = Image.fromarray(rows[::-1]).resize(pixels, Image.Resampling.NEAREST)
            renderer.draw_image(pen, round(left), round(bottom), np.array(enlarged))
        pen.restore()
