"""Puts a sketch on a Matplotlib figure, with one artist for each style. Import it only when it is needed."""

import re
from collections.abc import Sequence
from functools import cache
from math import cos, radians, sin
from typing import Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, IdentityTransform
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from surveyapp.reports.sketch import Box, Fill, Font, Mark, Picture, Point, Sketch, Stroke, advance, typeface

_MARKS_LAYER, _LABELS_LAYER = 8, 9
_MIDDLE = 0.34  # of a line of text above its baseline, as a share of the font's size
# Pillow measures and draws such labels several times as fast. Other scripts need Matplotlib's shaping and fonts.
_LATIN = re.compile("[ -~\xa1-\xac\xae-\u024f\u2010-\u2027]+")


def paint(figure: Figure, sketch: Sketch) -> None:
    figure.set_layout_engine(None)  # with any other, even "none", the figure is drawn twice
    figure.set_size_inches(sketch.width, sketch.height)
    inches = Affine2D().scale(1 / sketch.width, -1 / sketch.height).translate(0, 1) + figure.transFigure
    artists = [
        *([_Picture(sketch.picture)] if sketch.picture else []),
        *(_boxes(*each) for each in sketch.boxes.items()),
        *(_lines(*each) for each in sketch.lines.items()),
        *(_marks(*each) for each in sketch.marks.items() if each[1]),
        *(_Labels(*each) for each in sketch.labels.items()),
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


class _Labels(Artist):
    """All labels in one font. They stay text in SVG and PDF."""

    zorder = _LABELS_LAYER

    def __init__(self, font: Font, labels: Sequence[tuple[float, float, str]]) -> None:
        super().__init__()
        self._font, self._labels = font, labels

    def draw(self, renderer: RendererBase) -> None:
        font, inches = self._font, self.get_transform()
        # From this an SVG takes where a label is anchored, so that it stays aligned in a browser with other fonts.
        anchor = Text(size=font.size, weight="bold" if font.bold else "normal", ha=font.align, rotation=font.angle)
        anchor.set(rotation_mode="anchor", transform=IdentityTransform())
        properties, pen = anchor.get_fontproperties(), renderer.new_gc()
        pen.set_foreground(font.colour)
        across, up = cos(radians(font.angle)), sin(radians(font.angle))
        em = cast("float", renderer.points_to_pixels(font.size))
        drop = em * _MIDDLE
        share = {"left": 0, "center": 0.5, "right": 1}[font.align]
        top = renderer.get_canvas_width_height()[1]

        def is_plain(text: str) -> bool:
            return not font.bold and bool(_LATIN.fullmatch(text))

        @cache
        def overhang(text: str) -> float:
            if not share:
                return 0
            if is_plain(text):
                return share * em * advance(text)
            return share * renderer.get_text_width_height_descent(text, properties, False)[0]

        places = inches.transform([(x, y) for x, y, _ in self._labels]).tolist()
        for (x, y), (*_, text) in zip(places, self._labels, strict=True):
            if isinstance(renderer, RendererAgg) and is_plain(text) and not font.angle:
                pixels, left, below = _stamp(text, em, font.colour, font.align)
                renderer.draw_image(pen, round(x) + left, round(y - drop) - below, pixels)
            else:
                anchor.set_position((x, y))
                start, baseline = x - overhang(text) * across + drop * up, y - overhang(text) * up - drop * across
                baseline = top - baseline if renderer.flipy() else baseline
                renderer.draw_text(pen, start, baseline, text, properties, font.angle, mtext=anchor)
        pen.restore()


def _stamp(text: str, em: float, colour: str, align: str) -> tuple[NDArray[np.uint8], int, int]:
    """A label's pixels from the foot up, and how far they begin right of its anchor and below its baseline."""
    face, anchor = typeface(em), {"left": "ls", "center": "ms", "right": "rs"}[align]
    left, top, right, bottom = face.getbbox(text, anchor=anchor)
    image = Image.new("RGBA", (right - left, bottom - top))
    ImageDraw.Draw(image).text((-left, -top), text, colour, face, anchor)
    return np.array(image)[::-1], left, bottom
