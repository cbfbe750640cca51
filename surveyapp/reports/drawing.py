"""What all figures share: their look, and turning one into SVG, PDF or PNG. Matplotlib is imported only then.

No figure relies on colour alone: series also differ in lightness, hatching or symbol.
"""

from __future__ import annotations

import io
import threading
import warnings
from collections.abc import Callable
from math import sqrt
from typing import TYPE_CHECKING, Any

from surveyapp.checklist.types import CountsAs
from surveyapp.formats.sheets import plain_text
from surveyapp.reports.sketch import NOTE, Sketch, footnote_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MEDIA_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
COLOURS = {
    CountsAs.CORRECT: "#009e73",
    CountsAs.FLAWED: "#d55e00",
    CountsAs.UNDERSPECIFIED: "#e69f00",
    CountsAs.NOT_APPLICABLE: "#999999",
}


FLAWED = COLOURS[CountsAs.FLAWED]
INK, FAINT = "#1b1f29", "#dde1e8"
COLUMN, PAGE = 3.5, 7.0  # inches, in a two-column paper
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # it takes half of the time of a PNG with many labels
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "hatch.linewidth": 0.6,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "surveyapp",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "ps.fonttype": 42,  # a PDF reads this one too, and would else embed its font again for letters beyond Latin-1
}
_NO_METADATA: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": dict.fromkeys(("CreationDate", "Creator", "Producer")),
    "png": dict.fromkeys(("Software",)),
}
_DPI, _MOST_PIXELS = 200, 8_000_000  # the PNG of a very large figure is less fine
_ONE_AT_A_TIME = threading.Lock()  # Matplotlib's settings are global


def render(draw: Callable[[Figure], None], kind: str, remark: str = "") -> bytes:
    """`remark` is printed under the figure, so that it travels with the file."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with _ONE_AT_A_TIME, rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(layout="constrained")
        draw(figure)
        width, height = figure.get_size_inches()
        options: dict[str, Any] = {"dpi": min(_DPI, int(sqrt(_MOST_PIXELS / (width * height))))}
        if kind == "png":
            options["pil_kwargs"] = {"compress_level": 3}
        if lines := footnote_lines(remark, width):
            figure.text(0.01, 0, "\n".join(lines), va="top", fontsize=NOTE.size, color=NOTE.colour)
            options["bbox_inches"] = "tight"
        out = io.BytesIO()
        figure.savefig(out, format=kind, metadata=_NO_METADATA[kind], **options)
    return out.getvalue()


def render_sketch(sketch: Sketch, kind: str) -> bytes:
    from surveyapp.reports.painting import paint

    return render(lambda figure: paint(figure, sketch, kind), kind)


def legend_of(kind: CountsAs) -> str:
    return f"{kind.symbol} {'N/A' if kind == CountsAs.NOT_APPLICABLE else kind.capitalize()}"


def shortened(text: str, length: int) -> str:
    text = " ".join(plain_text(text).split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
