"""What all figures share: their look, and turning one into SVG, PDF or PNG. Matplotlib is imported only then.

No figure relies on colour alone: series also differ in lightness, hatching or symbol.
"""

from __future__ import annotations

import io
import textwrap
import threading
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from surveyapp.checklist.types import CountsAs
from surveyapp.formats.sheets import plain_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.text import Text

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
}
_NO_METADATA: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": dict.fromkeys(("CreationDate", "Creator", "Producer")),
    "png": dict.fromkeys(("Software",)),
}
_FOOTNOTES = "footnotes"
_ONE_AT_A_TIME = threading.Lock()  # Matplotlib's settings are global


def render(draw: Callable[[Figure], None], kind: str, remark: str = "") -> bytes:
    """`remark` is printed under the figure, so that it travels with the file."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with _ONE_AT_A_TIME, rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(layout="constrained")
        draw(figure)
        add_footnote(figure, remark)
        out, box = io.BytesIO(), "tight" if _footnotes(figure) else None
        figure.savefig(out, format=kind, dpi=200, metadata=_NO_METADATA[kind], bbox_inches=box)
    return out.getvalue()


def add_footnote(figure: Figure, note: str) -> None:
    """Prints `note` under the figure, once. The figure must have its size."""
    if not (lines := textwrap.fill(plain_text(note), int(figure.get_figwidth() * 19))):
        return
    if (found := _footnotes(figure)) is None:
        figure.text(0.01, 0, lines, va="top", fontsize=6, color="#565e6e", gid=_FOOTNOTES)
    elif lines not in found.get_text():
        found.set_text(f"{found.get_text()}\n{lines}")


def _footnotes(figure: Figure) -> Text | None:
    return next((text for text in figure.texts if text.get_gid() == _FOOTNOTES), None)


def legend_of(kind: CountsAs) -> str:
    return f"{kind.symbol} {'N/A' if kind == CountsAs.NOT_APPLICABLE else kind.capitalize()}"


def shortened(text: str, length: int) -> str:
    text = " ".join(plain_text(text).split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
