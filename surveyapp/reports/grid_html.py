"""The rows of a table of results as HTML. A template would take several times as long for a thousand cells."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from html import escape
from itertools import accumulate
from math import ceil
from urllib.parse import urlencode

from surveyapp.reports.grid import SHARE, Cell, Grid

_MOST_NUMBERS_IN_LINE = 24
_SHADES = 5


@dataclass(frozen=True)
class HtmlTable:
    """Each URL ends in `?` or `&`. Without one, nothing links there."""

    grid: Grid
    papers_url: str = ""
    criterion_url: str = ""
    high_impact: Collection[str] = ()  # the codes to mark

    @property
    def dense(self) -> bool:
        """Whether each bracket must go under its number for the table to fit."""
        return sum(len(column.parts) for column in self.grid.columns) > _MOST_NUMBERS_IN_LINE

    @property
    def wide(self) -> bool:
        """Whether it overflows a desktop screen even so."""
        return len(self.grid.columns) > _MOST_NUMBERS_IN_LINE

    @property
    def spans(self) -> list[tuple[str, int]]:
        """A heading that wraps keeps its closing bracket, such as "(16 papers)", in one piece."""
        return [(re.sub(r" (?=\w+\)$)", "\N{NO-BREAK SPACE}", span), size) for span, size in self.grid.spans]

    @property
    def span_starts(self) -> set[int]:
        return set(accumulate(size for _, size in self.grid.spans))

    @property
    def body(self) -> str:
        return self._rows(self.grid.rows)

    @property
    def foot(self) -> str:
        return self._rows([self.grid.total]) if self.grid.total else ""

    def _rows(self, rows: Sequence[Sequence[Cell]]) -> str:
        stub, starts = self.grid.stub, self.span_starts

        def cells(row: Sequence[Cell]) -> str:
            return "".join(
                self._name(cell) if at < stub else self._value(cell, at in starts) for at, cell in enumerate(row)
            )

        return "\n".join(f"<tr>{cells(row)}</tr>" for row in rows)

    def _name(self, cell: Cell) -> str:
        text = escape(cell.main)
        if cell.criterion and self.criterion_url:
            text = f'<a href="{escape(self.criterion_url + urlencode({"criterion": cell.criterion}))}">{text}</a>'
        if cell.criterion in self.high_impact:
            text += ' <span class="pill">high-impact</span>'
        if not text:
            return "<td></td>"
        return f'<th scope="row" class="number">{text}</th>' if cell.numeric else f'<th scope="row">{text}</th>'

    def _value(self, cell: Cell, starts_span: bool) -> str:
        text = f"<strong>{escape(cell.main)}</strong>" if cell.strong else escape(cell.main)
        classes = ["number"] if cell.numeric else []
        if starts_span:
            classes.append("starts")
        if cell.papers and self.papers_url:
            text = f'<a href="{escape(self.papers_url + urlencode(cell.papers))}">{text}</a>'
        if cell.papers and len(cell.values) == len(SHARE) and isinstance(share := cell.values[1], float):
            classes.append(f"shade-{ceil(_SHADES * share)}")
        if cell.aside:
            text += f' <span class="aside">({escape(cell.aside)})</span>'
        why = f' title="{escape(cell.reason)}"' if cell.reason else ""
        return f'<td class="{" ".join(classes)}"{why}>{text}{_interval(cell)}</td>'


def _interval(cell: Cell) -> str:
    if cell.axis is None:
        return ""
    start, end = cell.axis
    value, low, high, zero = (
        f"{(at - start) / (end - start):.1%}" for at in (*cell.values, 0.0) if isinstance(at, float)
    )
    return (
        '<svg class="interval" aria-hidden="true"><line class="axis" x1="0" x2="100%" y1="50%" y2="50%"/>'
        f'<line class="zero" x1="{zero}" x2="{zero}" y1="0" y2="100%"/>'
        f'<line x1="{low}" x2="{high}" y1="50%" y2="50%"/><circle cx="{value}" cy="50%" r="3"/></svg>'
    )
