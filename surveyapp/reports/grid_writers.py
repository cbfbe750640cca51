"""Tables of results as plain text, Markdown, CSV and XLSX. `latex` has the fifth form."""

import io
import re
import textwrap
from collections.abc import Iterable, Sequence
from functools import lru_cache

from surveyapp.formats import sheets
from surveyapp.reports.grid import Grid

TEXT_WIDTH = 132
_GAP = "  "
_MARKDOWN_SIGNS = re.compile(r"([\\`*_\[\]<>|$&~#])")


def wrapped(text: str) -> str:
    return textwrap.fill(sheets.plain_text(text), TEXT_WIDTH)


def as_text(grid: Grid) -> str:
    panels = grid.panels([width + len(_GAP) for width in _text_widths(grid)], TEXT_WIDTH)
    body = "\n\n".join(map(_text_panel, panels))
    return "\n".join([wrapped(grid.title), "", body, *map(wrapped, grid.footnotes)]) + "\n"


@lru_cache(maxsize=10_000)  # the cells of a long table repeat a few texts
def markdown_text(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\1", " ".join(sheets.plain_text(text).split()))


def as_markdown(grid: Grid) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [
        f"## {markdown_text(grid.title)}\n",
        line(markdown_text(column.full_title) for column in grid.columns),
        line("---:" if column.numeric else "---" for column in grid.columns),
    ]
    for row in grid.all_rows:
        lines.append(
            line(f"**{markdown_text(cell.text)}**" if cell.strong else markdown_text(cell.text) for cell in row)
        )
    return "\n".join([*lines, *(f"\n{markdown_text(note)}" for note in grid.footnotes)]) + "\n"


def as_csv(grid: Grid) -> bytes:
    sheet = _sheet(grid)
    return sheets.csv_bytes(sheet.header, sheet.rows)


def as_xlsx(grids: Sequence[Grid], notes: Sequence[str] = ()) -> bytes:
    """A sheet for each table, and a last one with what a reader must know about them."""
    remarks = [("all", note) for note in notes]
    remarks += [(grid.key, note) for grid in grids for note in (grid.title, *grid.footnotes)]
    out = io.BytesIO()
    sheets.write_xlsx(out, [*map(_sheet, grids), sheets.Sheet("notes", ("Sheet", "Note"), remarks)])
    return out.getvalue()


def _sheet(grid: Grid) -> sheets.Sheet:
    """Every number gets a column of its own, unrounded, and an undefined one is an empty cell."""
    header = [f"{column.full_title} {part}".strip() for column in grid.columns for part in column.parts]
    rows = [
        [
            cell.values[at] if at < len(cell.values) else None
            for column, cell in zip(grid.columns, row, strict=True)
            for at in range(len(column.parts))
        ]
        for row in grid.all_rows
    ]
    return sheets.Sheet(grid.key, header, rows)


def _text_widths(grid: Grid) -> list[int]:
    """A span that is wider than its columns widens the first of them."""
    rows, at = grid.all_rows, 0
    widths = [
        max([len(each.title), *(len(row[place].text) for row in rows)]) for place, each in enumerate(grid.columns)
    ]
    for span, size in grid.spans:
        widths[at] += max(0, len(span) - sum(widths[at : at + size]) - len(_GAP) * (size - 1))
        at += size
    return widths


def _text_panel(grid: Grid) -> str:
    widths = _text_widths(grid)

    def line(cells: Iterable[str]) -> str:
        aligned = (
            cell.rjust(width) if column.numeric else cell.ljust(width)
            for cell, width, column in zip(cells, widths, grid.columns, strict=True)
        )
        return sheets.plain_text(_GAP.join(aligned)).replace("\n", " ").rstrip()

    lines, upper, at = [], [], 0
    for span, size in grid.spans:
        upper.append(sheets.plain_text(span).center(sum(widths[at : at + size]) + len(_GAP) * (size - 1)))
        at += size
    if upper:
        lines.append(_GAP.join(upper).rstrip())
    rule = line("-" * width for width in widths)
    lines += [line(column.title for column in grid.columns), rule]
    lines += [line(cell.text for cell in row) for row in grid.rows]
    if grid.total:
        lines += [rule, line(cell.text for cell in grid.total)]
    return "\n".join(lines)
