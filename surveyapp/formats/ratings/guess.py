"""Finds the sheets of a ratings file, and proposes how to read their columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from surveyapp.checklist.types import CriterionSpec
from surveyapp.formats.files import check_size, is_zip
from surveyapp.formats.package import read_resource
from surveyapp.formats.ratings.labels import Codes, Labels, words
from surveyapp.formats.ratings.mapping import (
    FINAL,
    FINAL_WORDS,
    Column,
    RatingsMapping,
    Role,
    SheetMapping,
    reviewer_name,
)
from surveyapp.formats.tables import Table, column_key, read_tables
from surveyapp.formats.workbooks import is_workbook
from surveyapp.paper.matching import normal_doi, title_key

_REVIEWER_WORDS = ("reviewer", "rater", "assessor", "coder", "annotator", "reader")
_VERDICT_WORDS = ("verdict", "label", "rating", "answer", "value", "score", "classification")
_NOTE_WORDS = frozenset(
    word + plural for word in ("note", "comment", "remark", "reason", "justification") for plural in ("", "s")
)
# Where a sheet has several names for one role, the earliest here wins.
_NAMES = {
    Role.TITLE: ("title", "paper title", "document title", "article title", "paper name"),
    Role.KEY: ("paper", "paper id", "paper key", "article", "study", "submission"),
    Role.AUTHORS: ("authors", "author"),
    Role.YEAR: ("year", "publication year", "pub year"),
    Role.VENUE: ("venue", "conference", "conf", "journal", "booktitle", "source title"),
    Role.DOI: ("doi",),
    Role.DECISION: ("decision",),
    Role.TAGS: ("tags",),
    Role.REVIEWER: (*_REVIEWER_WORDS, "reviewer name", "reviewer email", "reviewed by"),
    Role.CRITERION: ("criterion", "criterion code", "criteria", "code", "flaw", "question", "item"),
}
_NUMBERED_REVIEWER = re.compile(rf"(?:{'|'.join(_REVIEWER_WORDS)}|rev|r)(?:[0-9]|[ab])(?:name)?")
_EVERYDAY_VALUE = re.compile(r"true|false|t|f|yes|no|y|n|na|notapplicable|[0-9]*")
_MOST_LABELS = 8  # a column with more different values is free text
_SAMPLE = 2_000  # rows whose values tell what a column holds
MAX_LONG_ROWS = 500_000  # a row for each verdict; `rows` holds the other shapes to the usual limit


def read_sheets(data: bytes, criteria: Sequence[CriterionSpec]) -> list[Table]:
    """The tables of a spreadsheet, or of the `ratings.csv` in one of our exports."""
    check_size(len(data))
    if is_zip(data) and not is_workbook(data):
        data = read_resource(data, "ratings")
    known = [name for names in _NAMES.values() for name in names]
    known += [*_VERDICT_WORDS, *_NOTE_WORDS, *(text for each in criteria for text in (each.code, each.name))]
    return [_with_upper_header(table) for table in read_tables(data, known, max_rows=MAX_LONG_ROWS)]


def _with_upper_header(table: Table) -> Table:
    """Joins a header of two rows, whose upper row names the reviewer above each run of criteria."""
    names = [name for name in table.header if name]
    if not table.above or (len(set(names)) == len(names) and all(table.header)):
        return table
    repeated = {name for name, count in Counter(names).items() if count > 1}
    groups: Iterator[str] = accumulate(table.above, lambda group, cell: cell or group)
    header = (
        f"{group} {name}".strip() if name in repeated else name or above
        for group, above, name in zip(groups, table.above, table.header, strict=True)
    )
    return replace(table, header=tuple(header))


def guess_mapping(tables: Sequence[Table], criteria: Sequence[CriterionSpec]) -> RatingsMapping:
    sheets = [SheetMapping(_Guess(table, criteria).columns()) for table in tables]
    rated = [(table, sheet) for table, sheet in zip(tables, sheets, strict=True) if table.rows and _has_ratings(sheet)]
    if {"ratings", "dictionary"} <= {table.sheet for table in tables}:  # our own export
        rated = [(table, sheet) for table, sheet in rated if table.sheet == "ratings"]
    if rated:
        for sheet in sheets:
            sheet.skip = all(sheet is not other for _, other in rated)
    # Sheets about the same papers are one for each reviewer; others may be one for each year or venue.
    papers = Counter(paper for table, sheet in rated for paper in _papers(table, sheet))
    if max(papers.values(), default=0) > 1:
        for table, sheet in rated:
            sheet.reviewer = FINAL if FINAL_WORDS & set(words(table.sheet)) else reviewer_name(table.sheet)
    return RatingsMapping(sheets)


def _has_ratings(sheet: SheetMapping) -> bool:
    roles = {column.role for column in sheet.columns}
    return Role.VERDICT in roles or {Role.UNDECIDED, Role.TITLE} <= roles


def _papers(table: Table, sheet: SheetMapping) -> set[tuple[str, str]]:
    title, doi = sheet.position(Role.TITLE), sheet.position(Role.DOI)
    return {(title_key(row.get(title)), row.get(doi) if title is None else "") for row in table.rows}


class _Guess:
    """Names decide where they are exact. Where they only hint, the column's values must bear the hint out."""

    def __init__(self, table: Table, criteria: Sequence[CriterionSpec]) -> None:
        self.table, self.criteria, self.codes = table, criteria, Codes(criteria)
        self.labels: dict[str, Labels] = RatingsMapping([]).label_readers(criteria)
        self.found: dict[int, Column] = {}
        self.mentions = {name: _mention(name[:300], criteria) for name in table.header}

    def columns(self) -> list[Column]:
        for at, name in enumerate(self.table.header):
            if code := self.codes.find(name):
                self.found[at] = Column(Role.VERDICT, code)
        self._named_columns()
        if Column(Role.CRITERION) in self.found.values():
            self._verdicts_of_a_long_sheet()
        else:
            self._verdicts_of_a_wide_sheet()
        self._notes_and_names()
        for at in self._open():
            self.found[at] = Column(Role.UNDECIDED if self._holds_telling_labels(at) else Role.IGNORE)
        return [self.found[at] for at in range(len(self.table.header))]

    def _open(self) -> list[int]:
        return [at for at in range(len(self.table.header)) if at not in self.found]

    def _values(self, at: int) -> list[str]:
        return [value for row in self.table.rows[:_SAMPLE] if (value := row.cells[at])]

    def _holds_labels(self, at: int, *codes: str) -> bool:
        readers = {self.labels[code] for code in codes or self.labels}
        values = self._values(at)
        return 2 * sum(any(reader.find(value) for reader in readers) for value in values) > len(values)

    def _holds_telling_labels(self, at: int) -> bool:
        """Yes, TRUE and NA fill columns of every kind; `flawed` is a verdict that must not be dropped unasked."""
        telling = {value for value in self._values(at) if not _EVERYDAY_VALUE.fullmatch(column_key(value))}
        readers = set(self.labels.values())
        return self._holds_labels(at) and any(reader.find(value) for value in telling for reader in readers)

    def _named_columns(self) -> None:
        positions = {}
        for role, names in _NAMES.items():
            if (at := self.table.column(*names)) is not None and at not in self.found:
                positions[role] = at
        if Role.TITLE not in positions and Role.KEY in positions:
            values = self._values(positions[Role.KEY])
            are_dois = values and all(map(normal_doi, values)) and Role.DOI not in positions
            positions[Role.DOI if are_dois else Role.TITLE] = positions.pop(Role.KEY)
        if Role.CRITERION in positions and (self.found or not self._is_long(positions[Role.CRITERION])):
            del positions[Role.CRITERION]
        self.found |= {at: Column(role) for role, at in positions.items()}

    def _is_long(self, criterion: int) -> bool:
        return self.table.column(*_VERDICT_WORDS) is not None or any(map(self.codes.find, self._values(criterion)))

    def _verdicts_of_a_long_sheet(self) -> None:
        named = self.table.column(*_VERDICT_WORDS)
        for at in self._open():
            name = self.table.header[at]
            is_a_reviewer = named is None or FINAL_WORDS & set(words(name))
            if at == named:
                self.found[at] = Column(Role.VERDICT)
            elif is_a_reviewer and not _is_note(name) and self._holds_labels(at):
                self.found[at] = Column(Role.VERDICT, who=_who(name))

    def _verdicts_of_a_wide_sheet(self) -> None:
        by_row = Column(Role.REVIEWER) in self.found.values()
        mentioned = {
            at: Column(Role.VERDICT, *mention)
            for at in self._open()
            if not _is_note(name := self.table.header[at]) and (mention := self.mentions[name])
        }
        # A reviewer's run of columns counts even if its values are not labels yet: the person will map them.
        runs = Counter(column.who for column in mentioned.values())
        hinted = {
            at: column
            for at, column in mentioned.items()
            if not column.who
            or self._holds_labels(at, column.criterion)
            or (runs[column.who] > 1 and len(set(self._values(at))) <= _MOST_LABELS and not by_row)
        }
        verdicts = [*hinted.values(), *(column for column in self.found.values() if column.role == Role.VERDICT)]
        # The other words of a name are a reviewer's if they recur, or tell two columns of one criterion apart.
        per_who = Counter(column.who for column in verdicts)
        per_code = Counter(column.criterion for column in verdicts)
        for at, column in hinted.items():
            if column.who == FINAL or per_who[column.who] > 1:
                self.found[at] = column
            elif per_code[column.criterion] == 1:
                self.found[at] = replace(column, who="")
            elif not by_row and self._values(at):
                self.found[at] = column

    def _notes_and_names(self) -> None:
        whos = {column_key(column.who): column.who for column in self.found.values() if column.role == Role.VERDICT}
        for at in self._open():
            name = self.table.header[at]
            if _is_note(name):
                code, rest = self.mentions[name] or ("", _who(name))
                who = whos.get(column_key(rest), whos.get(""))
                if who is not None:
                    self._claim(at, Column(Role.NOTE, code, who))
            elif (who := self._whose_name(name, whos)) is not None:
                self._claim(at, Column(Role.REVIEWER, who=who))

    def _claim(self, at: int, column: Column) -> None:
        if column not in self.found.values():
            self.found[at] = column

    def _whose_name(self, name: str, whos: dict[str, str]) -> str | None:
        """Whose name a column such as `rev1` or `Reviewer 2` gives."""
        key = column_key(name).removesuffix("name")
        if key and whos.get(key, FINAL) != FINAL:
            return whos[key]
        if not _NUMBERED_REVIEWER.fullmatch(key):
            return None
        numbered = (who for other, who in whos.items() if _NUMBERED_REVIEWER.fullmatch(other) and other[-1] == key[-1])
        return next(numbered, whos.get(""))


def _is_note(name: str) -> bool:
    return not _NOTE_WORDS.isdisjoint(words(name))


def _mention(name: str, criteria: Sequence[CriterionSpec]) -> tuple[str, str] | None:
    """The criterion that a column's name mentions, and whom the rest of the name may stand for."""
    for field in ("name", "code"):
        best: tuple[int, str, str] | None = None
        for criterion in criteria:
            pattern = r"[\W_]*".join(map(re.escape, words(getattr(criterion, field))))
            found = pattern and re.search(rf"(?<![^\W_]){pattern}(?![^\W_]|\.\d)", name, re.IGNORECASE)
            if found and (best is None or len(found[0]) > best[0]):
                rest = f"{name[: found.start()]} {name[found.end() :]}"
                rest = re.sub(rf"(?<![^\W_]){re.escape(criterion.code)}(?![^\W_])", " ", rest, flags=re.IGNORECASE)
                best = len(found[0]), criterion.code, rest
        if best:
            return best[1], _who(best[2])
    # A shortened name, such as "computational environment" for "Computational environment not described".
    said = words(name)
    starts = [criterion.code for criterion in criteria if len(said) > 1 and words(criterion.name)[: len(said)] == said]
    return (starts[0], "") if len(starts) == 1 else None


def _who(text: str) -> str:
    parts = [part.strip(".-–") for part in re.split(r"[\s_:/()\[\],|]+", text)]
    parts = [part for part in parts if part and part.casefold() not in (*_VERDICT_WORDS, *_NOTE_WORDS)]
    return FINAL if FINAL_WORDS & set(words(text)) else " ".join(parts)
