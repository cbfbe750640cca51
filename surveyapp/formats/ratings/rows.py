"""Applies a mapping: sheets of any shape become one list of what a reviewer said about a paper."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from surveyapp.checklist.types import CriterionSpec
from surveyapp.errors import BadFile, Problem
from surveyapp.formats.files import check_records
from surveyapp.formats.ratings.labels import Codes
from surveyapp.formats.ratings.mapping import FINAL, Column, RatingsMapping, Role, SheetMapping, reviewer_name
from surveyapp.formats.tables import Row, Table, whole_number
from surveyapp.paper.matching import normal_doi
from surveyapp.paper.record import Record

MAX_PROBLEMS = 1_000
_POOLED_YEARS = re.compile(r"\d{4}-\d{4}|\d{4}(-\d{4})? or unknown")  # as an anonymized export writes them
_PAPER_ROLES = (Role.TITLE, Role.KEY, Role.AUTHORS, Role.YEAR, Role.VENUE, Role.DOI, Role.DECISION, Role.TAGS)


@dataclass(frozen=True, slots=True)
class Place:
    sheet: str  # "" where the file has only one
    line: int | None

    def problem(self, message: str) -> Problem:
        return Problem(self.line, f"{message} (Sheet “{self.sheet}”)" if self.sheet else message)

    def __str__(self) -> str:
        return f"line {self.line} of sheet “{self.sheet}”" if self.sheet else f"line {self.line}"


@dataclass(slots=True)
class Rating:
    """What one row says that one reviewer, or `FINAL`, found. The note under the code "" is about the whole paper."""

    place: Place
    paper: Record
    key: str
    reviewer: str
    labels: dict[str, str]
    notes: dict[str, str]


@dataclass
class Ratings:
    ratings: list[Rating] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    values: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # code -> cells
    criteria: Counter[str] = field(default_factory=Counter)  # the cells of criterion columns

    def checked(self) -> list[Rating]:
        if self.problems:
            raise BadFile(self.problems)
        return self.ratings


def shown(value: str) -> str:
    """A value from the file, fit for a message."""
    value = " ".join(value.split())
    return f"“{value[:77]}…”" if len(value) > 80 else f"“{value}”"


def read_ratings(tables: Sequence[Table], mapping: RatingsMapping, criteria: Sequence[CriterionSpec]) -> Ratings:
    """Reads on after a problem, so that a person sees all that is wrong at once."""
    if [len(table.header) for table in tables] != [len(sheet.columns) for sheet in mapping.sheets]:
        raise BadFile("The mapping does not fit the file: it needs an entry for each sheet, and for each column.")
    result = Ratings()
    for table, sheet in zip(tables, mapping.sheets, strict=True):
        if sheet.skip:
            result.warnings.append(f"The sheet {shown(table.sheet)} is left out.")
        else:
            _Sheet(table, sheet, mapping, criteria, table.sheet if len(tables) > 1 else "", result).read()
    if not result.ratings and not result.problems:
        result.problems.append(Problem(None, "The file has no ratings below its header."))
    elif missing := [criterion.code for criterion in criteria if criterion.code not in result.values]:
        result.warnings.append(f"The file has no verdicts on {', '.join(missing)}.")
    result.warnings = list(dict.fromkeys([*result.warnings, *_two_venues(result.ratings)]))
    return result


def _two_venues(ratings: Sequence[Rating]) -> list[str]:
    """Rows join by title and year, so two papers that differ only in their venue would silently become one."""
    venues: dict[tuple[object, ...], str] = {}
    for rating in ratings:
        if (paper := rating.paper).venue:
            first = venues.setdefault((paper.title, paper.year, paper.doi, rating.key), paper.venue)
            if first.casefold() != paper.venue.casefold():
                both = f"{shown(first)} and, on {rating.place}, {shown(paper.venue)}"
                return [f"{shown(paper.title or paper.doi)} has two venues: {both}. Its rows are read as one paper."]
    return []


class _Sheet:
    def __init__(
        self,
        table: Table,
        sheet: SheetMapping,
        mapping: RatingsMapping,
        criteria: Sequence[CriterionSpec],
        name: str,
        result: Ratings,
    ) -> None:
        self.table, self.sheet, self.name, self.result = table, sheet, name, result
        self.labels = mapping.label_readers(criteria)
        self.codes = Codes(criteria, mapping.criteria)
        self.paper_columns = [sheet.position(role) for role in _PAPER_ROLES]
        self.criterion_column = sheet.position(Role.CRITERION)
        self.papers: dict[tuple[str, ...], Record | None] = {}
        self.columns_of: dict[str, list[tuple[int, Column]]] = {}
        for at, column in enumerate(sheet.columns):
            if column.role in (Role.VERDICT, Role.NOTE):
                self.columns_of.setdefault(column.who, []).append((at, column))
        self.name_columns = {who: sheet.position(Role.REVIEWER, who) for who in self.columns_of}

    def read(self) -> None:
        if self.criterion_column is None:
            check_records(len(self.table.rows))
        header = Place(self.name, self.table.header_line)
        if problems := list(self._mapping_problems()):
            self.result.problems += map(header.problem, problems)
            return
        columns = list(zip(self.table.header, self.sheet.columns, strict=True))
        if ignored := [shown(name) for name, column in columns if name and column.role == Role.IGNORE]:
            self.result.warnings.append(f"These columns are left out: {', '.join(ignored)}.")
        for name, column in columns:
            if column.role == Role.UNDECIDED:
                self._refuse(
                    header,
                    f"The column {shown(name)} holds labels but names no criterion. The criteria are "
                    f"{', '.join(self.labels)}. Rename it, say which it is, or leave it out.",
                )
        if self.name_columns.get("", 0) is None and self.sheet.reviewer == FINAL:
            self.result.warnings.append("Rows with no reviewer column are read as final labels.")
        for row in self.table.rows:
            self._read_row(row, Place(self.name, row.line))

    def _mapping_problems(self) -> Iterator[str]:
        roles = {column.role for column in self.sheet.columns}
        names = ", ".join(shown(name) for name in self.table.header[:12] if name)
        if not roles & {Role.TITLE, Role.DOI}:
            yield f"No column says which paper a row is about. One must be “title” or “doi”; the file has {names}."
        if not roles & {Role.VERDICT, Role.UNDECIDED}:
            yield (
                f"No column holds verdicts. Name a column after each criterion ({', '.join(self.labels)}), "
                "or have the columns “criterion” and “verdict”."
            )
        seen: dict[Column, int] = {}
        for at, (name, column) in enumerate(zip(self.table.header, self.sheet.columns, strict=True)):
            if column.role not in (Role.IGNORE, Role.UNDECIDED) and (first := seen.setdefault(column, at)) != at:
                yield (
                    f"The columns {shown(self.table.header[first])} and {shown(name)} would both be read as "
                    f"{column.criterion or column.role}. Say whose each one is, or leave one out."
                )
            if column.criterion and column.criterion not in self.labels:
                yield f"The column {shown(name)} is read as {column.criterion}, which is not on the checklist."
            if column.role == Role.VERDICT and not column.criterion and self.criterion_column is None:
                yield f"The column {shown(name)} holds verdicts, but no column says on which criterion."
            if column.role == Role.REVIEWER and Role.VERDICT in roles and column.who not in self.columns_of:
                yield f"The column {shown(name)} names a reviewer, but no column of verdicts is that reviewer's."

    def _refuse(self, place: Place, message: str) -> None:
        if len(self.result.problems) < MAX_PROBLEMS:
            self.result.problems.append(place.problem(message))

    def _read_row(self, row: Row, place: Place) -> None:
        if row.overflow:
            self._refuse(
                place,
                f"The row has more cells than the header, from {shown(row.overflow[0])} on. "
                "Put quotes around a cell that holds the separator.",
            )
            return
        cells = tuple(row.get(at) for at in self.paper_columns)
        if cells not in self.papers:
            self.papers[cells] = self._paper(place, *cells)
        paper = self.papers[cells]
        row_code = self._row_code(row, place)
        if row_code is None:
            return
        for who in self.columns_of:
            labels, notes = self._answers(row, place, who, row_code)
            name_column = self.name_columns[who]
            reviewer = reviewer_name((who or self.sheet.reviewer) if name_column is None else row.cells[name_column])
            if not reviewer and (labels or notes):
                self._refuse(place, f"The row names no reviewer. Give a name, or “{FINAL}” for final labels.")
            elif paper and (labels or notes or (reviewer and name_column is not None)):
                self.result.ratings.append(Rating(place, paper, cells[1], reviewer, labels, notes))
            elif paper and (paper.year or paper.doi):  # a paper that nobody has rated yet
                self.result.ratings.append(Rating(place, paper, cells[1], FINAL, {}, {}))
            elif paper and not any(row.cells[at] for at, _ in chain(*self.columns_of.values())):
                self.result.warnings.append("Rows with no verdict, reviewer, year or DOI are left out.")

    def _row_code(self, row: Row, place: Place) -> str | None:
        """The criterion of a long sheet's row, "" on any other sheet, or None if the row is not to be read."""
        if self.criterion_column is None:
            return ""
        value = row.cells[self.criterion_column]
        self.result.criteria[value] += 1
        code = self.codes.find(value)
        if code is None:
            self._refuse(place, f"{shown(value)} is not a criterion. The criteria are {', '.join(self.labels)}.")
        elif not code:
            self.result.warnings.append(f"Rows about {shown(value)} are left out.")
        return code or None

    def _answers(self, row: Row, place: Place, who: str, row_code: str) -> tuple[dict[str, str], dict[str, str]]:
        labels, notes = {}, {}
        for at, column in self.columns_of[who]:
            if not (value := row.cells[at]):
                continue
            code = column.criterion or row_code
            if column.role == Role.NOTE:
                notes[code] = value
                continue
            self.result.values[code][value] += 1
            if label := self.labels[code].find(value):
                labels[code] = label
            elif label is None:
                allowed = ", ".join(each.label for each in self.labels[code].scale)
                self._refuse(place, f"{shown(value)} is not a label of {code}. Its labels are {allowed}.")
        return labels, notes

    def _paper(
        self,
        place: Place,
        title: str,
        key: str,
        authors: str,
        year: str,
        venue: str,
        doi: str,
        decision: str,
        tags: str,
    ) -> Record | None:
        number = whole_number(year)
        if _POOLED_YEARS.fullmatch(year):
            self.result.warnings.append(f"Papers of the pooled years {shown(year)} are read without a year.")
        elif year and not (number and 1000 <= number <= 2999):
            self._refuse(place, f"{shown(year)} is not a year. Write four digits, such as 2015, or leave it empty.")
            return None
        if doi and not normal_doi(doi):
            self.result.warnings.append("Cells of the DOI column that hold no DOI are left out.")
        if not title and not normal_doi(doi):
            self._refuse(place, "The row has neither a title nor a DOI. Repeat the paper's title on each of its rows.")
            return None
        return Record(
            title=" ".join(title.split()),
            line=place.line,
            authors=_parts(authors, r";| and "),
            year=number,
            venue=" ".join(venue.split()),
            doi=normal_doi(doi),
            decision=decision,
            tags=_parts(tags, r"[;,]"),
        )


def _parts(text: str, separator: str) -> tuple[str, ...]:
    return tuple(part for each in re.split(separator, text) if (part := each.strip()))
