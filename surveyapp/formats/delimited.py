"""The records of comma-, semicolon- or tab-separated text. `tables` makes a table of them."""

import csv
import re
from collections.abc import Iterator

from surveyapp.errors import BadFile
from surveyapp.formats.files import MAX_BYTES

DELIMITERS = ",;\t|"
MAX_COLUMNS = 2_000
TOO_WIDE = f"The table has more than the limit of {MAX_COLUMNS:,} columns."
_LONG_RECORD = 1_000_000  # characters
_MOST_CELLS_IN_RECORD = 100_000  # with the empty ones that a spreadsheet writes after the last column

csv.field_size_limit(MAX_BYTES)


class _Lines:
    """The lines of a text, from a position that can be set back."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = self.record_start = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        start = self.position
        if start >= len(self.text):
            raise StopIteration
        self.position = self.text.find("\n", start) + 1 or len(self.text)
        if self.position - self.record_start > _LONG_RECORD:
            raise csv.Error  # csv would build all its cells before anybody could count them
        return self.text[start : self.position]


def records(text: str, delimiter: str) -> Iterator[tuple[int, list[str], bool]]:
    """Each record's first line, its cells, and whether its quotation marks were in order. Blank ones are skipped."""
    lines = _Lines(text)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    blank = re.compile(rf'(?:[\s{re.escape(delimiter)}]++|""(?=[\n{re.escape(delimiter)}]))*+')
    line = 1
    while (content := next(blank.finditer(text, lines.position)).end()) < len(text):
        start = max(lines.position, text.rfind("\n", lines.position, content) + 1)
        line += text.count("\n", lines.position, start)
        lines.position = lines.record_start = start
        try:
            cells, well_quoted = next(reader), True
        except csv.Error:
            cells, lines.position = _with_stray_quotes(text, start, delimiter)
            well_quoted = False
        _check_width(cells)
        yield line, cells, well_quoted
        line += text.count("\n", start, lines.position)


def _check_width(cells: list[str]) -> None:
    if len(cells) > _MOST_CELLS_IN_RECORD:
        raise BadFile(TOO_WIDE)


def _with_stray_quotes(text: str, position: int, delimiter: str) -> tuple[list[str], int]:
    """One record in which a quotation mark that does not enclose a whole cell is plain text, and where it ends."""
    ends = re.escape(delimiter) + r"\n"
    cell = re.compile(rf'(?: *+"((?:[^"]++|"")*+)" *+|([^{ends}]*+))([{ends}]|\Z)')
    cells = []
    while found := cell.match(text, position):
        cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
        _check_width(cells)
        position = found.end()
        if found[3] != delimiter:
            break
    return cells, position
