"""The records of comma-, semicolon- or tab-separated text. `tables` makes a table of them."""

import csv
import re
from collections.abc import Iterator

from surveyapp.formats.files import MAX_BYTES

DELIMITERS = ",;\t|"

csv.field_size_limit(MAX_BYTES)


class _Lines:
    """The lines of a text, from a position that can be set back."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        start = self.position
        if start >= len(self.text):
            raise StopIteration
        self.position = self.text.find("\n", start) + 1 or len(self.text)
        return self.text[start : self.position]


def records(text: str, delimiter: str) -> Iterator[tuple[int, list[str], bool]]:
    """Each record's first line, its cells, and whether its quotation marks were in order."""
    lines = _Lines(text)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    while (start := lines.position) < len(text):
        try:
            yield line, next(reader), True
        except csv.Error:
            cells, lines.position = _with_stray_quotes(text, start, delimiter)
            yield line, cells, False
        line += text.count("\n", start, lines.position)


def _with_stray_quotes(text: str, position: int, delimiter: str) -> tuple[list[str], int]:
    """One record in which a quotation mark that does not enclose a whole cell is plain text, and where it ends."""
    ends = re.escape(delimiter) + r"\n"
    cell = re.compile(rf'(?: *+"((?:[^"]++|"")*+)" *+|([^{ends}]*+))([{ends}]|\Z)')
    cells = []
    while found := cell.match(text, position):
        cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
        position = found.end()
        if found[3] != delimiter:
            break
    return cells, position
