"""Tables of papers: our own columns, and those of the digital libraries."""

import re
from collections.abc import Callable, Iterator, Sequence

from surveyapp.errors import Problem
from surveyapp.formats.references import columns, unknown
from surveyapp.formats.references.columns import COLUMNS, Choices, WrongColumns
from surveyapp.formats.references.entries import Entry, year_in
from surveyapp.formats.references.fields import entry_from
from surveyapp.formats.references.latex import plain_text
from surveyapp.formats.references.names import split_glued_names, split_names, writes_family_first
from surveyapp.formats.tables import Row, column_key, read_table, whole_number
from surveyapp.paper.identifiers import stand_in_title
from surveyapp.paper.matching import normal_doi

_MISSING = {"na", "n/a", "#n/a", "null", "nan", "none", "-", "[no abstract available]"}
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum):?", re.IGNORECASE)
_SAMPLE = 2_000  # rows from which the order of names is told
# Embase's "Source": "Journal A (2014) 3:3 (1-9). Date of Publication: 2014"
_CITATION = re.compile(
    r"(?P<venue>.{1,300}?)\.? \((?P<date>\d{4})\)(?: (?P<volume>\d\w*))?[^()]{0,80}?(?:\((?P<pages>[^()]*)\))?"
    r"(?:[^()]{0,80}?\.? Date of Publication:.*|(?<=\))\.?)"
)
_UNNUMBERED_CITATION = re.compile(r"(?P<venue>.{1,300}?)\.? Date of Publication: (?P<date>.*)")


def has_header(text: str) -> bool:
    """Whether one of the first lines names a title column among others."""
    titles = {column_key(name) for name in COLUMNS["title"]}
    lines = (line for line in text[:10_000].split("\n")[:10] if not re.match(r"%|.*=|[A-Z]\w {1,3}- ", line))
    rows = (re.split("[,;\t]", line) for line in lines)
    return any(len(cells) > 1 and titles & set(map(column_key, cells)) for cells in rows)


def read(data: bytes) -> tuple[str, Iterator[Entry]]:
    """The table's kind in words, and its entries."""
    papers = PaperTable(data)
    return papers.format, papers.entries()


class PaperTable:
    """A table, and the columns that give each field. `text` is the file's text, unless it is a workbook."""

    def __init__(self, data: bytes, choices: Choices = (), text: str = "") -> None:
        unknown.refuse_field_in_each_row(text)
        stated = [column for column, _ in choices]
        self._read(data, [*stated, *(name for names in COLUMNS.values() for name in names)], stated)
        self._places = columns.places_in(self._table, choices)
        is_familiar = any(self._places.values())
        if not is_familiar or (len(self.labels) == 1 and self._table.header_line > 1):
            unknown.refuse_other_formats(text)
        if not is_familiar and not choices:
            unknown.refuse_prose(self._table.header)
        # A column that we do not know may hold the titles, so then the person is asked.
        known = {label for labels in self._places.values() for label in labels}
        if not self._places["title"] and not (self._places["doi"] and known.issuperset(self.labels)):
            message = (
                f"There is no column named “title”; found {columns.listed(self.labels)}. Say which column has the "
                "titles: in the preview, or with --column NAME=title."
            )
            raise WrongColumns([Problem(self._table.header_line, message)], self.labels)
        self._library = columns.library_of(self._table)
        self._positions = {label: position for position, label in enumerate(self.labels)}
        self._names_in = self._name_parser()
        self.format = f"{self._library} table" if self._library else "a table"

    def entries(self) -> Iterator[Entry]:
        for problem in self._table.problems:
            yield Entry(problem.line, unreadable=problem.message[0].lower() + problem.message[1:].rstrip("."))
        yield from map(self._entry, self._table.rows)

    def _read(self, data: bytes, known: list[str], stated: list[str]) -> None:
        self._table = read_table(data, known, skip_bad_rows=True)
        sure = [*stated, *COLUMNS["title"]]
        if self._table.header_line > 1 and self._table.column(*sure) is None:
            self._table = read_table(data, sure, skip_bad_rows=True)  # a cell such as "Journal" passed for a header
        self.labels = columns.labels_of(self._table)

    def _name_parser(self) -> Callable[[Sequence[str]], list[str]]:
        if self._library == "Springer":
            return lambda cells: split_glued_names(cells[0])
        sample = (self._cell(row, label) for label in self._places["authors"][:1] for row in self._table.rows[:_SAMPLE])
        family_first = self._library in ("Zotero", "Web of Science", "Covidence") or writes_family_first(sample)
        return lambda cells: split_names(cells[0], family_first)

    def _cell(self, row: Row, label: str) -> str:
        value = row.cells[self._positions[label]]
        return "" if value.lower() in _MISSING and label not in self._places["title"] else value

    def _entry(self, row: Row) -> Entry:
        entry = entry_from(row.line, self._places, lambda label: [self._cell(row, label)], self._names_in)
        if not self._places["title"]:
            doi = normal_doi(entry.doi)
            entry.title, entry.unreadable = (stand_in_title(doi), "") if doi else ("", "it has no title and no DOI")
        if label := next((label for label in self._places["tags"] if self._cell(row, label)), None):
            entry.tags, entry.sources["tags"] = split_tags(self._cell(row, label)), label
        entry.submission_id, entry.volume = _without_decimals(entry.submission_id), _volume(entry.volume)
        if self._library == "Embase" or "Date of Publication:" in entry.venue:
            _split_citation(entry)
        if row is self._table.rows[-1] and _TOTAL.fullmatch(entry.title) and not (entry.authors or entry.venue):
            entry.unreadable = "it is a row of totals, not a paper"
        if row.overflow:
            self._check_shift(entry, row)
        if self._library:
            entry.title, entry.abstract = _without_formulas(entry.title), _without_formulas(entry.abstract)
            # Scopus shifts its later cells, so the type is looked for in all. Springer names editors as authors.
            kinds = {cell.lower() for cell in row.cells} & {"conference review", "conference proceedings"}
            entry.is_volume |= bool(kinds) and (not entry.authors or self._library == "Springer")
        if self._library == "Publish or Perish" and entry.date == "0":
            entry.date = ""
        return entry

    def _check_shift(self, entry: Entry, row: Row) -> None:
        """A row longer than the header has a cell that fell apart. A sound year or DOI after the title clears it."""
        title = max((self._positions[label] for label in self._places["title"][:1]), default=-1)
        if not any(
            self._positions[label] > title and is_sound(self._cell(row, label))
            for field, is_sound in (("date", year_in), ("doi", normal_doi))
            for label in self._places[field]
        ):
            entry.unreadable = (
                "it has more cells than the header. Put quotes around a cell that holds a comma or semicolon"
            )
        elif not self._library:
            entry.warning = "This row has more cells than the header. Its title is in place; check its other values."


def split_tags(text: str) -> list[str]:
    return re.split(";" if ";" in text else ",", text)


def _without_decimals(text: str) -> str:
    return str(whole_number(text) or text) if "." in text else text


def _volume(cell: str) -> str:
    """As a spreadsheet may write a number: 3.0 or 1.2E+01."""
    if re.fullmatch(r"\d(?:\.\d{1,9})?[eE]\+0?\d", cell):
        return f"{float(cell):.0f}"
    return str(whole_number(cell) or cell) if cell else ""


def _without_formulas(text: str) -> str:
    return plain_text(text) if text.count("$") > 1 else text


def _split_citation(entry: Entry) -> None:
    if found := _CITATION.fullmatch(entry.venue) or _UNNUMBERED_CITATION.fullmatch(entry.venue):
        entry.venue = found["venue"]
        for field, value in found.groupdict().items():
            if value and not getattr(entry, field):
                setattr(entry, field, value)
                entry.sources[field] = entry.sources["venue"]
