"""One reader for every table: CSV, TSV, XLSX, ODS or XLS, told apart by content, as people really save them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from surveyapp.errors import BadFile, Problem
from surveyapp.formats import delimited, workbooks
from surveyapp.formats.delimited import MAX_COLUMNS, TOO_WIDE
from surveyapp.formats.files import MAX_RECORDS, check_records, check_size, decode
from surveyapp.formats.sheets import plain_text, unescape_formula

_HEADER_WITHIN = 50  # rows that are not empty
_SAMPLE = 200_000  # characters from which the delimiter is told
_RULE = re.compile(r"[-=_*—:]{3,}|```[a-z]*")  # a row of these holds no data

_Record = tuple[int, list[str], bool]


@dataclass(frozen=True, slots=True)
class Row:
    """`cells` is as long as the header. `overflow` holds what stood beyond it: the row's cells may have shifted."""

    line: int
    cells: tuple[str, ...]
    overflow: tuple[str, ...] = ()

    def get(self, column: int | None) -> str:
        return "" if column is None else self.cells[column]


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: list[Row]
    header_line: int = 1
    sheet: str = ""  # its name in a workbook
    above: tuple[str, ...] = ()  # the row just above the header, which may group its columns
    problems: list[Problem] = field(default_factory=list)  # one for each row that could not be read

    def column(self, *names: str) -> int | None:
        """The position of the first of these names that the header has, in any case or spacing."""
        keys = [column_key(name) for name in self.header]
        return next((keys.index(key) for key in map(column_key, names) if key and key in keys), None)


def column_key(name: str) -> str:
    """A name without its case, accents, spaces and punctuation: `Publication_Year ` is `publicationyear`."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", name).casefold() if letter.isalnum())


def whole_number(cell: str) -> int | None:
    """The number in `2015`, `2015.0` or `2015,00`; None for anything else, such as the ambiguous `2.000`."""
    found = re.fullmatch(r"([0-9]{1,18})(?:[.,]0{1,2})?|([0-9]{4,18})[.,]0+", unicodedata.normalize("NFKC", cell))
    return int(found[1] or found[2]) if found else None


def read_table(
    data: bytes, known: Iterable[str] = (), *, skip_bad_rows: bool = False, max_rows: int = MAX_RECORDS
) -> Table:
    """The file's table; of a workbook, the first sheet that has the most `known` columns. See `read_tables`."""
    keys = _keys(known)
    tables = read_tables(data, keys, skip_bad_rows=skip_bad_rows, max_rows=max_rows)
    return max(tables, key=lambda table: (_hits(table.header, keys), bool(table.rows)))


def read_tables(
    data: bytes, known: Iterable[str] = (), *, skip_bad_rows: bool = False, max_rows: int = MAX_RECORDS
) -> list[Table]:
    """A table for each sheet that is not empty, with trimmed cells and without empty rows.

    `known` are the column names that the caller understands; they tell the header from a title above it.
    A row that cannot be read refuses the file, or with `skip_bad_rows` goes into the table's `problems`.
    """
    check_size(len(data))
    keys = _keys(known)
    tables: list[Table] = []
    for sheet, records in _sheets(data, keys, max_rows):
        if table := _table(sheet, _filled(records), keys, max_rows):
            tables.append(table)
            check_records(sum(len(table.rows) for table in tables), max_rows)
            if table.problems and not skip_bad_rows:
                raise BadFile(table.problems)
    if not tables:
        raise BadFile("The file is empty.")
    return tables


def _keys(names: Iterable[str]) -> set[str]:
    return {column_key(name) for name in names} - {""}


def _hits(cells: Iterable[str], keys: set[str]) -> int:
    return len(keys & {column_key(cell[:200]) for cell in islice(cells, MAX_COLUMNS)})


def _sheets(data: bytes, keys: set[str], max_rows: int) -> Iterator[tuple[str, Iterable[_Record]]]:
    if workbooks.is_workbook(data):
        for name, rows in workbooks.read_sheets(data):
            yield name, ((line, cells, True) for line, cells in enumerate(rows, 1))
        return
    text = decode(data)
    if not (content := re.search(rf"[^\s{delimited.DELIMITERS}]", text)):
        return
    if declared := re.match(r'"?sep=(.)"?[,;\t ]*\n', text, re.IGNORECASE):  # Excel's hint
        text, delimiter = text[declared.end() - 1 :], declared[1]
    else:
        start = text.rfind("\n", 0, content.start()) + 1
        delimiter = max(delimited.DELIMITERS, key=lambda each: _fit(text[start : start + _SAMPLE], each, keys))
    _check_extent(delimited.records(text, delimiter), keys, max_rows)
    yield "", delimited.records(text, delimiter)


def _check_extent(records: Iterator[_Record], keys: set[str], max_rows: int) -> None:
    """Refuses a text with too many cells before they are cleaned and kept, which costs far more."""
    first = list(_filled(islice(records, _HEADER_WITHIN)))
    at = _header_position(first, keys) if first else 0
    width = _width(first[at][1]) if first else 1
    total = (len(first) - at - 1) * width
    for count, (_, cells, _) in enumerate(records):
        check_records(count // 2, max_rows)  # a rule may follow each row
        total += max(width, len(cells) - cells.count(""))
        _check_cells(total)


def _width(header: list[str]) -> int:
    width = max(position for position, name in enumerate(header, 1) if name)
    if width > MAX_COLUMNS:
        raise BadFile(TOO_WIDE)
    return width


def _check_cells(count: int) -> None:
    if count > workbooks.MAX_CELLS:
        raise BadFile(f"The table has more than the limit of {workbooks.MAX_CELLS:,} cells. Split it.")


def _fit(sample: str, delimiter: str, keys: set[str]) -> tuple[int, int, int]:
    """How well a delimiter explains the text: known columns, then rows as wide as the header, then its width."""
    first = list(islice(_filled(delimited.records(sample, delimiter)), _HEADER_WITHIN))
    if not first:
        return 0, 0, 0
    at = _header_position(first, keys)
    width, hits = len(first[at][1]), _hits(first[at][1], keys)
    if width == 1 and not hits:  # any delimiter that does not occur would explain the text as one column
        return 0, 0, 1
    return hits, sum(len(cells) >= width and not any(cells[width:]) for _, cells, _ in first[at:]), width


def _filled(records: Iterable[_Record]) -> Iterator[_Record]:
    for line, raw, well_quoted in records:
        cells = [_clean(cell) if cell else cell for cell in raw]
        if not all(_RULE.fullmatch(cell) for cell in cells if cell):
            yield line, cells, well_quoted


def _clean(cell: str) -> str:
    cell = plain_text(cell)
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).strip().strip("\u200b")
    return unescape_formula(cell.strip())


def _header_position(first: list[_Record], keys: set[str]) -> int:
    """The first row with the most known names; with none, the first that is about as full as the table."""
    filled = [sum(map(bool, cells)) for _, cells, _ in first]
    full = [2 * count > max(filled) for count in filled]
    hits = [_hits(cells, keys) for _, cells, _ in first]
    if max(hits):
        return max(range(len(first)), key=lambda at: (hits[at], full[at]))
    return full.index(True)


def _table(sheet: str, records: Iterator[_Record], keys: set[str], max_rows: int) -> Table | None:
    first = list(islice(records, _HEADER_WITHIN))
    if not first:
        return None
    at = _header_position(first, keys)
    header_line, header, _ = first[at]
    width = _width(header)
    above = first[at - 1][1] if at and first[at - 1][0] == header_line - 1 else []
    table = Table(tuple(header[:width]), [], header_line, sheet, _padded(above, width) if above else ())
    for count, (line, cells, well_quoted) in enumerate(chain(first[at + 1 :], records), 1):
        check_records(count, max_rows)
        _check_cells(count * width)
        overflow = tuple(cell for cell in cells[width:] if cell)
        if not well_quoted and (overflow or len(cells) < width):
            message = 'A quotation mark is not closed. Put the cell in quotes, and write each " inside it as "".'
            table.problems.append(Problem(line, message))
        elif width == 1 or cells != header:  # tables that were joined end to end repeat their header
            table.rows.append(Row(line, _padded(cells, width), overflow))
    return table


def _padded(cells: list[str], width: int) -> tuple[str, ...]:
    return (*cells[:width], *[""] * (width - len(cells)))
