"""The rows of a table of results as HTML. A template would take several times as long for a thousand cells."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from html import escape
from itertools import accumulate, zip_longest
from math import ceil
from urllib.parse import urlencode

from surveyapp.reports.grid import SHARE, Cell, Column, Grid

_ROOM = 1230  # pixels for a table in a window of 1280
_LONG_NAME = 20  # characters; a longer one wraps
_SHADES = 5


@dataclass(frozen=True)
class Sort:
    key: str  # what a click on the column's heading asks for
    order: str  # "ascending" or "descending" if the table is sorted by this column now


@dataclass(frozen=True)
class HtmlTable:
    """Each URL ends in `?` or `&`. Without one, nothing links there."""

    grid: Grid
    papers_url: str = ""
    criterion_url: str = ""
    high_impact: Collection[str] = ()  # the codes to mark
    sorts: Sequence[Sort] = ()  # one for each column, if the table can be sorted
    is_panel: bool = False

    @cached_property
    def dense(self) -> bool:
        """Whether each bracket must go under its number for the table to fit."""
        return self.is_panel or sum(_widths(self.grid, dense=False)) > _ROOM

    @cached_property
    def wide(self) -> bool:
        """Whether it overflows a laptop's screen even so."""
        return self.dense and sum(self._dense_widths) > _ROOM

    @cached_property
    def _dense_widths(self) -> list[float]:
        return _widths(self.grid, dense=True)

    @property
    def panels(self) -> list["HtmlTable"]:
        """The table in pieces that fit a laptop's screen. Each repeats the columns that name a row."""
        return self._pieces if self.wide else [self]  # kept, the second would be a cycle that holds every cell

    @cached_property
    def _pieces(self) -> list["HtmlTable"]:
        panels, stub, rest = [], self.grid.stub, self.sorts[self.grid.stub :]
        for piece in self.grid.panels(self._dense_widths, _ROOM):
            size = len(piece.columns) - stub
            panels.append(replace(self, grid=piece, sorts=[*self.sorts[:stub], *rest[:size]], is_panel=True))
            rest = rest[size:]
        return panels

    @property
    def heads(self) -> list[tuple[Column, Sort | None]]:
        return list(zip_longest(self.grid.columns, self.sorts))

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

        def cells(row: Sequence[Cell], above: Sequence[Cell]) -> str:
            names = [self._name(cell) for cell in row[:stub]]
            if stub > 1 and above and row[0] == above[0]:  # the eye needs it once, a screen reader in every row
                names[0] = f'<th scope="row"><span class="visually-hidden">{escape(row[0].main)}</span></th>'
            return "".join([*names, *(self._value(cell, at in starts) for at, cell in enumerate(row) if at >= stub)])

        return "\n".join(f"<tr>{cells(row, above)}</tr>" for row, above in zip(rows, [(), *rows], strict=False))

    def _name(self, cell: Cell) -> str:
        text = escape(cell.main)
        if cell.criterion and self.criterion_url:
            text = f'<a href="{escape(self.criterion_url + urlencode({"criterion": cell.criterion}))}">{text}</a>'
        if cell.criterion in self.high_impact:
            text += ' <span class="pill">high-impact</span>'
        if not text:
            return "<td></td>"
        if cell.numeric or len(cell.main) > _LONG_NAME:
            return f'<th scope="row" class="{"number" if cell.numeric else "long"}">{text}</th>'
        return f'<th scope="row">{text}</th>'

    def _value(self, cell: Cell, starts_span: bool) -> str:
        text = f"<strong>{escape(cell.main)}</strong>" if cell.strong else escape(cell.main)
        classes = ["number"] if cell.numeric else []
        if starts_span:
            classes.append("starts")
        if cell.papers and self.papers_url:
            query = "&amp;".join(map(_parameter, cell.papers.items()))
            text = f'<a href="{escape(self.papers_url)}{query}">{text}</a>'
        if cell.papers and len(cell.values) == len(SHARE) and isinstance(share := cell.values[1], float):
            classes.append(f"shade-{ceil(_SHADES * share)}")
        if cell.aside:
            text += f' <span class="aside">({escape(cell.aside)})</span>'
        why = f' title="{escape(cell.reason)}"' if cell.reason else ""
        return f'<td class="{" ".join(classes)}"{why}>{text}{_interval(cell)}</td>'


@lru_cache(maxsize=1_000)  # thousands of links are made of a few codes and groups
def _parameter(pair: tuple[str, str]) -> str:
    return urlencode([pair])


def _widths(grid: Grid, *, dense: bool) -> list[float]:
    """About how many pixels each column needs under `results.css`, in a wide font."""
    letter, small, padding = (7.8, 6.4, 9) if dense else (8.8, 7.2, 19)

    def of_cell(cell: Cell) -> float:
        main, aside = letter * len(cell.main), small * (len(cell.aside) + 2) if cell.aside else 0
        text = max(main, aside) if dense else main + (max(aside, 39) + 5 if aside else 0)
        return text + (122 if cell.axis else 0)

    def of_heading(title: str) -> float:
        return (small + 1) * max(map(len, title.split()), default=0)

    widths, rows = [], grid.all_rows
    for at, column in enumerate(grid.columns):
        cells = max((of_cell(row[at]) for row in rows), default=0)
        if at < grid.stub and cells > letter * _LONG_NAME:
            cells = 144 if dense else 240
        widths.append(max(cells, of_heading(column.title)) + padding)
    start = 0
    for span, size in grid.spans:
        widths[start] += max(0, of_heading(span) + padding - sum(widths[start : start + size]))
        start += size
    return widths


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
