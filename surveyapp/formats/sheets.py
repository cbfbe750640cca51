"""Writes CSV and XLSX row by row. Text stays text in a spreadsheet, and control characters break nothing."""

import datetime
import io
import re
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import IO, Any

Cell = str | int | float | bool | None

_CSV_BATCH = 500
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
    batch: list[Sequence[Cell]] = [header]
    rest = iter(rows)
    while batch:
        # By columns, since most repeat a few labels or names. `csv.writer` would take half of a large export's time.
        lines = map(",".join, zip(*map(_csv_column, zip_longest(*batch)), strict=True))
        out.write("".join([f"{line or _EMPTY_ROW}\n" for line in lines]).encode())
        batch = list(islice(rest, _CSV_BATCH))


def _csv_column(values: Sequence[Cell]) -> Iterable[str]:
    distinct = set(values)
    if not all(isinstance(value, str) for value in distinct):
        kinds = set(map(type, values))
        if kinds == {int}:
            return map(str, values)
        if float in kinds or {bool, int} <= kinds:  # equal values may be written differently
            return map(_csv_field, values)
    return map({value: _csv_field(value) for value in distinct}.__getitem__, values)


def _csv_field(value: Cell) -> str:
    text = csv_cell(value)
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text or "\n" in text else text


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    out = io.BytesIO()
    write_csv(out, header, rows)
    return out.getvalue()


def write_xlsx(out: IO[bytes], sheets: Iterable[Sheet]) -> None:
    """A workbook with no author and no real time in its metadata. Rows past Excel's limit go on in another sheet."""
    import xlsxwriter  # slow to import, and most requests need only the rest of this module

    with tempfile.TemporaryDirectory() as scratch:
        workbook = xlsxwriter.Workbook(out, {"constant_memory": True, "tmpdir": scratch})
        workbook.set_properties({"created": datetime.datetime(1980, 1, 1)})
        bold = workbook.add_format({"bold": True})
        for sheet in sheets:
            page = _add_page(workbook, sheet.name, sheet.header, bold)
            for count, row in enumerate(sheet.rows):
                part, at = divmod(count, _XLSX_ROWS - 1)
                if part and not at:
                    page = _add_page(workbook, f"{sheet.name} {part + 1}", sheet.header, bold)
                for column, value in enumerate(row):
                    _write_cell(page, at + 1, column, value)
        workbook.close()


def _add_page(workbook: Any, name: str, header: Sequence[str], bold: Any) -> Any:
    page = workbook.add_worksheet(name)
    page.freeze_panes(1, 0)
    page.set_row(0, None, bold)
    for column, title in enumerate(header):
        page.set_column(column, column, max(16, len(title) + 2) if column else 28)
        _write_cell(page, 0, column, title)
    return page


def _write_cell(page: Any, row: int, column: int, value: Cell) -> None:
    if isinstance(value, bool):
        page.write_boolean(row, column, value)
    elif isinstance(value, int | float):
        page.write_number(row, column, value)
    elif value and (text := plain_text(value)):
        if text.startswith("'"):  # a text cell is never a formula, but our reader would take this apostrophe away
            text = escape_formula(text)
        if len(text) > _XLSX_CELL_LENGTH:
            text = text[: _XLSX_CELL_LENGTH - len(_CUT)] + _CUT
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup
            page.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            page.write_string(row, column, text)
