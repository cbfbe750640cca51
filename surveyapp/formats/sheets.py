"""Writes CSV and XLSX row by row. Text stays text in a spreadsheet, and control characters break nothing."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, zip_longest
from typing import IO

from surveyapp.formats import xlsx

Cell = str | int | float | bool | None

_BATCH = 500  # rows
_EMPTY_ROW = '""'  # readers skip a blank line
_XLSX_ROWS = 1_048_576
_XLSX_CELL_LENGTH = 32_767
_CUT = " [cut: the CSV file has the whole text]"
# Text that already starts with apostrophes gets one more, so that taking one away always gives it back.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")
_LINE_BREAK = re.compile(r"\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


@dataclass(frozen=True)
class Sheet:
    name: str
    header: Sequence[str]
    rows: Iterable[Sequence[Cell]]


def plain_text(text: str) -> str:
    """Text with \\n for every kind of line break, and without the control characters that PDFs leave in it."""
    return text if text.isprintable() else _CONTROL.sub("", _LINE_BREAK.sub("\n", text))


def escape_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_cell(value: Cell) -> str:
    """A value as it stands in our CSV files."""
    if isinstance(value, str):
        return escape_formula(plain_text(value))
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if value is None else str(value)


def write_csv(out: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """UTF-8 without a byte-order mark, which R would read as part of the first name. Leaves `out` open."""
    for columns in _columns(header, rows, _csv_field):
        lines = map(",".join, zip(*columns, strict=True))
        out.write("".join([f"{line or _EMPTY_ROW}\n" for line in lines]).encode())


def _csv_field(value: Cell) -> str:
    if type(value) is int:
        return str(value)
    text = csv_cell(value)
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text or "\n" in text else text


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    out = io.BytesIO()
    write_csv(out, header, rows)
    return out.getvalue()


def write_xlsx(out: IO[bytes], sheets: Iterable[Sheet]) -> None:
    """A workbook with no author and no real time in its metadata. Rows past Excel's limit go on in another sheet."""
    with xlsx.workbook(out) as workbook:
        for sheet in sheets:
            rows = iter(sheet.rows)
            ahead = list(islice(rows, 1))
            for part in count(1):
                name = f"{sheet.name} {part}" if part > 1 else sheet.name
                fitting = islice(chain(ahead, rows), _XLSX_ROWS - 1)
                workbook.add_sheet(name, sheet.header, _columns(sheet.header, fitting, _xlsx_cell))
                if not (ahead := list(islice(rows, 1))):
                    break


def _xlsx_cell(value: Cell) -> str:
    if isinstance(value, str):
        value = plain_text(value)
        if value.startswith("'"):  # a text cell is never a formula, but our reader would take this apostrophe away
            value = escape_formula(value)
        if len(value) > _XLSX_CELL_LENGTH:
            value = value[: _XLSX_CELL_LENGTH - len(_CUT)] + _CUT
    return xlsx.cell(value)


def _columns(
    header: Sequence[str], rows: Iterable[Sequence[Cell]], written: Callable[[Cell], str]
) -> Iterator[list[Iterable[str]]]:
    """The header and then batches of rows, column by column.

    Most columns repeat a few labels or names, so `written` is asked once for each. A library that goes cell by cell
    would take most of a large export's time.
    """
    batch: list[Sequence[Cell]] = [header]
    rest = iter(rows)
    while batch:
        yield [_column(values, written) for values in zip_longest(*batch)]
        batch = list(islice(rest, _BATCH))


def _column(values: Sequence[Cell], written: Callable[[Cell], str]) -> Iterable[str]:
    distinct = set(values)
    if not all(isinstance(value, str) for value in distinct):
        kinds = set(map(type, values))
        if float in kinds or {bool, int} <= kinds:  # equal values may be written differently
            return map(written, values)
    return map({value: written(value) for value in distinct}.__getitem__, values)
