"""The cells of an XLSX, ODS or XLS workbook, as text. `tables` makes tables of them."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from typing import TYPE_CHECKING
from xml.parsers import expat

from surveyapp.errors import BadFile
from surveyapp.formats.files import MAX_UNPACKED_BYTES, is_zip, open_zip, read_entry

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_CELLS = 20_000_000
_XLS = b"\xd0\xcf\x11\xe0"
_ERROR_CELL = re.compile(rb'(<c\b[^<>]*?) t="e"')
# Formatting leaves millions of these. They can go where the next cell says its own position, or the row ends.
_EMPTY_CELLS = re.compile(rb'(?:<c r="\w+"(?: s="\d+")?/>(?=<c r=|</row>))++')
_CELL_NAME = re.compile(r"([A-Za-z]+)([0-9]+)")


def is_workbook(data: bytes) -> bool:
    if not is_zip(data):
        return data.startswith(_XLS)
    return not {"xl/workbook.xml", "content.xml"}.isdisjoint(open_zip(data).namelist())


def read_sheets(data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    """The name and rows of each visible sheet. The first row is the sheet's row 1."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if is_zip(data):
            data = _prepared(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                yield sheet.name, _rows(workbook.get_sheet_by_name(sheet.name))
    except (BadFile, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust code is no Exception
        raise BadFile(
            "The workbook is damaged or protected by a password. Save it again as XLSX or CSV, without a password."
        ) from error


def _rows(sheet: "CalamineSheet") -> list[list[str]]:
    if sheet.start is None:
        return []
    rows = [[_as_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged over several rows, such as a title beside its two reviews, belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _as_text(value: object) -> str:
    match value:
        case str():
            return value
        case bool():
            return "TRUE" if value else "FALSE"
        case float() if value.is_integer():
            return str(int(value))
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
    return str(value)


def _prepared(data: bytes) -> bytes:
    """The workbook, checked and changed for two habits of calamine.

    It allocates a sheet's whole rectangle, so one far-off cell in a tiny file could take all memory. And it
    reads a formula's error as an empty cell, which would pass for an unanswered criterion.
    """
    archive, extent, changed = open_zip(data), _Extent(), {}
    for entry in archive.infolist():
        content = read_entry(archive, entry, MAX_UNPACKED_BYTES)
        if entry.filename == "content.xml" or b"sheetData" in content:
            if content.count(b"</c>") > MAX_CELLS:
                raise BadFile(f"The workbook has more than the limit of {MAX_CELLS:,} cells. Split it.")
            parser = expat.ParserCreate()
            parser.StartElementHandler = extent.visit
            parser.Parse(_EMPTY_CELLS.sub(b"", content), True)
            content, errors = _ERROR_CELL.subn(rb'\1 t="str"', content)
            if errors:
                changed[entry.filename] = content
    if not changed:
        return data
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, changed.get(name) or read_entry(archive, name, MAX_UNPACKED_BYTES))
    return out.getvalue()


class _Extent:
    """Follows the rows and cells of XLSX or ODS sheets, and refuses when those with a value span too much."""

    def __init__(self) -> None:
        self.earlier_sheets = self.row = self.column = self.height = self.width = 0

    def visit(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                if name := _CELL_NAME.fullmatch(attributes.get("r", "")):
                    self.row, self.column = int(name[2]), 0
                    for letter in name[1].upper():
                        self.column = self.column * 26 + ord(letter) - ord("A") + 1
                else:
                    self.column += 1
            case "v" | "is":
                self._note_value()
            case "row":
                self.row, self.column = int(attributes.get("r", self.row + 1)), 0
            case "table-row":
                self.row, self.column = self.row + int(attributes.get("table:number-rows-repeated", 1)), 0
            case "table-cell" | "covered-table-cell":
                self.column += int(attributes.get("table:number-columns-repeated", 1))
                if any(name.startswith("office:") for name in attributes):
                    self._note_value()
            case "sheetData" | "table":
                self.earlier_sheets += self.height * self.width
                self.row = self.column = self.height = self.width = 0

    def _note_value(self) -> None:
        self.height, self.width = max(self.height, self.row), max(self.width, self.column)
        if self.earlier_sheets + self.height * self.width > MAX_CELLS:
            raise BadFile(
                f"The workbook spans more than the limit of {MAX_CELLS:,} cells: it has a value in row {self.row:,}, "
                f"column {self.column:,}. Delete stray cells, or save the table as CSV."
            )
