"""Writes a workbook. XlsxWriter makes all of it but the rows, which are put in here, many times as fast."""

import datetime
import io
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from html import escape
from itertools import count
from shutil import copyfileobj
from typing import IO

_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9a-fA-F]{4}_)")  # a spreadsheet reads _x0041_ as A
_BOLD = ' s="1"'  # the workbook's only format


def cell(value: str | float | bool | None) -> str:
    """What follows a cell's address in its XML. A text, which must have no control character, is never a formula."""
    if value is None or value == "":
        return "/>"
    if isinstance(value, str):
        space = ' xml:space="preserve"' if value != value.strip() else ""
        return f' t="inlineStr"><is><t{space}>{_LIKE_AN_ESCAPE.sub("_x005F_", escape(value, quote=False))}</t></is></c>'
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v></c>'
    return f"><v>{value:.16G}</v></c>"


@dataclass(frozen=True)
class _Rows:
    xml: IO[bytes]
    last_cell: str


class Workbook:
    def __init__(self, scratch: ExitStack) -> None:
        import xlsxwriter  # slow to import, and most requests need none of it

        self._scratch, self._frame = scratch, io.BytesIO()
        self._book = xlsxwriter.Workbook(self._frame, {"in_memory": True})
        self._book.set_properties({"created": datetime.datetime(1980, 1, 1)})
        self._bold = self._book.add_format({"bold": True})
        self._rows: dict[str, _Rows] = {}

    def add_sheet(self, name: str, header: Sequence[str], batches: Iterable[Sequence[Iterable[str]]]) -> None:
        """A batch of rows comes as its columns of `cell`s. The first batch is the header's row."""
        from xlsxwriter.utility import xl_rowcol_to_cell

        page = self._book.add_worksheet(name)
        page.freeze_panes(1, 0)
        page.write_blank(0, 0, None, self._bold)  # a format that no cell has would be left out
        for column, title in enumerate(header):
            page.set_column(column, column, max(16, len(title) + 2) if column else 28)
        xml = self._scratch.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        rows, width = 0, 1
        for columns in batches:
            template = _row_template(len(columns), "" if rows else _BOLD)
            lines = list(map(template.format, map(str, count(rows + 1)), *columns)) if columns else []
            xml.write("".join(lines).encode())
            rows, width = rows + len(lines), max(width, len(columns))
        last_cell = xl_rowcol_to_cell(max(rows, 1) - 1, width - 1)
        self._rows[f"xl/worksheets/sheet{len(self._rows) + 1}.xml"] = _Rows(xml, last_cell)

    def write(self, out: IO[bytes]) -> None:
        self._book.close()
        # An entry opened by its name has no real time: it is dated 1980.
        with zipfile.ZipFile(self._frame) as frame, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, True, 1) as archive:
            for name in frame.namelist():
                rows = self._rows.get(name)
                is_huge = rows is not None and rows.xml.tell() > zipfile.ZIP64_LIMIT * 0.9
                with archive.open(name, "w", force_zip64=is_huge) as entry:
                    if rows:
                        _write_sheet(entry, frame.read(name).decode(), rows)
                    else:
                        entry.write(frame.read(name))


@contextmanager
def workbook(out: IO[bytes]) -> Iterator[Workbook]:
    """It is written to `out` when the block ends. Until then its rows wait in temporary files."""
    with ExitStack() as scratch:
        book = Workbook(scratch)
        yield book
        book.write(out)


def _write_sheet(entry: IO[bytes], empty_sheet: str, rows: _Rows) -> None:
    before, after = re.split("(?<=<sheetData>).+(?=</sheetData>)", empty_sheet)
    entry.write(before.replace('<dimension ref="A1"/>', f'<dimension ref="A1:{rows.last_cell}"/>').encode())
    rows.xml.seek(0)
    copyfileobj(rows.xml, entry)
    entry.write(after.encode())


@cache
def _row_template(width: int, style: str) -> str:
    """To be filled with the row's number and its cells."""
    from xlsxwriter.utility import xl_col_to_name

    cells = "".join(f'<c r="{xl_col_to_name(at)}{{0}}"{style}{{{at + 1}}}' for at in range(width))
    return f'<row r="{{0}}">{cells}</row>'
