"""A sketch's labels as Matplotlib artists. Its own take far longer for a thousand. Import it only when it is needed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from math import cos, radians, sin
from typing import cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, IdentityTransform
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from surveyapp.reports.sketch import Font, Point, Sketch, advance, typeface

_LAYER = 9  # above all else
_MIDDLE = 0.34  # of a line of text above its baseline, as a share of the font's size
_OUTLINE_EM = 200  # curves become lines that are true to about one such part of the font's size
_SHARE_BEFORE_ANCHOR = {"left": 0, "center": 0.5, "right": 1}
# Pillow measures and draws such labels several times as fast. Other scripts need Matplotlib's shaping and fonts.
_LATIN = re.compile("[ -~\xa1-\xac\xae-\u024f\u2010-\u2027]+")


def lettering(sketch: Sketch, kind: str) -> Iterator[Artist]:
    """Labels stay text, but for the repeats that the sketch lets be outlines."""
    is_svg = kind == "svg"
    for font, labels in sketch.labels.items():
        as_text, seen, repeats = [], set(), defaultdict(list)
        for x, y, text in labels:
            if text in seen and sketch.outlines_repeats and not is_svg and _is_plain(font, text):
                repeats[text].append((x, y))
            else:
                as_text.append((x, y, text))
            seen.add(text)
        yield _Labels(font, as_text, ligatures=is_svg)  # for "fi" alone, a PDF would embed its font a second time
        yield from (_Outlines(font, text, places) for text, places in repeats.items())


def _is_plain(font: Font, text: str) -> bool:
    return not font.bold and bool(_LATIN.fullmatch(text))


class _Labels(Artist):
    """Labels in one font."""

    zorder = _LAYER

    def __init__(self, font: Font, labels: Sequence[tuple[float, float, str]], *, ligatures: bool) -> None:
        super().__init__()
        self._font, self._labels, self._features = font, labels, None if ligatures else ["-liga"]

    def draw(self, renderer: RendererBase) -> None:
        font, inches = self._font, self.get_transform()
        # From this an SVG takes where a label is anchored, so that it stays aligned in a browser with other fonts.
        anchor = Text(size=font.size, weight="bold" if font.bold else "normal", ha=font.align, rotation=font.angle)
        anchor.set(rotation_mode="anchor", transform=IdentityTransform(), fontfeatures=self._features)
        properties, pen = anchor.get_fontproperties(), renderer.new_gc()
        pen.set_foreground(font.colour)
        across, up = cos(radians(font.angle)), sin(radians(font.angle))
        em = cast("float", renderer.points_to_pixels(font.size))
        drop, share = em * _MIDDLE, _SHARE_BEFORE_ANCHOR[font.align]
        top = renderer.get_canvas_width_height()[1]

        @cache
        def overhang(text: str) -> float:
            if not share:
                return 0
            if _is_plain(font, text):
                return share * em * advance(text)
            return share * renderer.get_text_width_height_descent(text, properties, False)[0]

        places = inches.transform([(x, y) for x, y, _ in self._labels]).tolist()
        for (x, y), (*_, text) in zip(places, self._labels, strict=True):
            if isinstance(renderer, RendererAgg) and _is_plain(font, text) and not font.angle:
                pixels, left, below = _stamp(text, em, font.colour, font.align)
                renderer.draw_image(pen, round(x) + left, round(y - drop) - below, pixels)
            else:
                anchor.set_position((x, y))
                start, baseline = x - overhang(text) * across + drop * up, y - overhang(text) * up - drop * across
                baseline = top - baseline if renderer.flipy() else baseline
                renderer.draw_text(pen, start, baseline, text, properties, font.angle, mtext=anchor)
        pen.restore()


class _Outlines(Artist):
    """One label in many places. It is shaped once, where text would be shaped in each."""

    zorder = _LAYER

    def __init__(self, font: Font, text: str, places: Sequence[Point]) -> None:
        super().__init__()
        self._font, self._text, self._places = font, text, places

    def draw(self, renderer: RendererBase) -> None:
        font, pen = self._font, renderer.new_gc()
        start = -_SHARE_BEFORE_ANCHOR[font.align] * advance(self._text) * _OUTLINE_EM, -_MIDDLE * _OUTLINE_EM
        outline = TextPath(start, self._text, size=_OUTLINE_EM).cleaned()  # a PDF is slow to find the box of curves
        em = cast("float", renderer.points_to_pixels(font.size))
        shape = Affine2D().scale(em / _OUTLINE_EM).rotate_deg(font.angle)
        pen.set_linewidth(0)
        renderer.draw_markers(pen, outline, shape, Path(self._places), self.get_transform(), to_rgba(font.colour))
        pen.restore()


def _stamp(text: str, em: float, colour: str, align: str) -> tuple[NDArray[np.uint8], int, int]:
    """A label's pixels from the foot up, and how far they begin right of its anchor and below its baseline."""
    face, anchor = typeface(em), {"left": "ls", "center": "ms", "right": "rs"}[align]
    left, top, right, bottom = face.getbbox(text, anchor=anchor)
    image = Image.new("RGBA", (right - left, bottom - top))
    ImageDraw.Draw(image).text((-left, -top), text, colour, face, anchor)
    return np.array(image)[::-1], left, bottom
