"""Applies a mapping: sheets of any shape become one list of what a reviewer said about a paper."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from surveyapp.checklist.types import CriterionSpec
from surveyapp.errors import BadFile, Problem
from surveyapp.formats.files import check_records
from surveyapp.formats.ratings import checks
from surveyapp.formats.ratings.headers import which_reviewer
from surveyapp.formats.ratings.labels import Codes
from surveyapp.formats.ratings.mapping import FINAL, Column, RatingsMapping, Role, SheetMapping, reviewer_name
from surveyapp.formats.ratings.messages import Place, lines_at, shown, some_of
from surveyapp.formats.references.markup import plain
from surveyapp.formats.references.names import split_names
from surveyapp.formats.tables import Row, Table, whole_number
from surveyapp.paper.matching import normal_doi
from surveyapp.paper.record import Record
from surveyapp.text import tidy

MAX_PROBLEMS = 1_000
_POOLED_YEARS = re.compile(r"\d{4}-\d{4}|\d{4}(-\d{4})? or unknown")  # as an anonymized export writes them
_PAPER_ROLES = (Role.TITLE, Role.KEY, Role.AUTHORS, Role.YEAR, Role.VENUE, Role.DOI, Role.DECISION, Role.TAGS)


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


def read_ratings(tables: Sequence[Table], mapping: RatingsMapping, criteria: Sequence[CriterionSpec]) -> Ratings:
    """Reads on after a problem, so that a person sees all that is wrong at once."""
    if not mapping.fits(tables):
        raise BadFile("The mapping does not fit the file: it needs an entry for each sheet, and for each column.")
    result = Ratings()
    for table, sheet in zip(tables, mapping.sheets, strict=True):
        if sheet.skip:
            result.warnings.append(f"The sheet {shown(table.sheet)} is left out.")
        else:
            _Sheet(table, sheet, mapping, criteria, table.sheet if len(tables) > 1 else "", result).read()
    if not result.ratings and not result.problems:
        result.problems.append(Problem(None, "The file has no ratings below its header."))
    elif missing := [
        criterion.code for criterion in criteria if criterion.code not in result.values and not criterion.asked_if
    ]:
        result.warnings.append(f"The file has no verdicts on {', '.join(missing)}.")
    result.warnings = list(dict.fromkeys(result.warnings))
    return result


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
        self.gated = {criterion.code for criterion in criteria if criterion.asked_if}
        self.write_ins: dict[str, dict[str, None]] = {}  # by code, the cells that name no option
        self.all_codes = list(self.labels)
        self.empty_rows: list[Place] = []
        self.paper_columns = [sheet.position(role) for role in _PAPER_ROLES]
        self.criterion_column = sheet.position(Role.CRITERION)
        self.papers: dict[tuple[str, ...], Record | None] = {}
        self.columns_of: dict[str, list[tuple[int, Column]]] = {}
        for at, column in enumerate(sheet.columns):
            if column.role in (Role.VERDICT, Role.NOTE):
                self.columns_of.setdefault(column.who, []).append((at, column))
        self.name_columns = {
            who: sheet.position(Role.REVIEWER, who) for who in sorted(self.columns_of, key=_seat_order)
        }

    def read(self) -> None:
        if self.criterion_column is None:
            check_records(len(self.table.rows))
        header = Place(self.name, self.table.header_line)
        if problems := list(checks.unreadable(self.table, self.sheet, self.all_codes, header)):
            self.result.problems += problems
            return
        self.result.problems += checks.open_questions(self.table, self.sheet, self.all_codes, header)
        columns = zip(self.table.header, self.sheet.columns, strict=True)
        if ignored := [shown(name) for name, column in columns if name and column.role == Role.IGNORE]:
            self.result.warnings.append(f"These columns are left out: {', '.join(ignored)}.")
        if self.sheet.needs_reviewer and self.sheet.reviewer == FINAL:
            self.result.warnings.append("Rows with no reviewer column are read as final labels.")
        table_name = _digest(self.table) if self.sheet.rows_are_papers else ""
        for number, row in enumerate(self.table.rows, 1):
            self._read_row(row, Place(self.name, row.line), table_name and f"Row {number} of table {table_name}")
        for code, cells in self.write_ins.items():
            self.result.warnings.append(
                f"Cells of {code} that name no option are read as write-ins: {some_of(list(cells))}."
            )
        if self.empty_rows:
            where = lines_at(self.empty_rows)
            self.result.warnings.append(f"Rows with no verdict, reviewer, year or DOI are left out: {where}.")

    def _refuse(self, place: Place, message: str) -> None:
        if len(self.result.problems) < MAX_PROBLEMS:
            self.result.problems.append(place.problem(message))

    def _read_row(self, row: Row, place: Place, own_key: str) -> None:
        if row.overflow:
            self._refuse(
                place,
                f"The row has more cells than the header, from {shown(row.overflow[0])} on. "
                "Put quotes around a cell that holds the separator.",
            )
            return
        title, key, *described = (row.get(at) for at in self.paper_columns)
        key = own_key or key
        cells = (title, key, *described)
        if cells not in self.papers:
            self.papers[cells] = self._paper(place, *cells)
        paper = self.papers[cells]
        row_code = self._row_code(row, place)
        if row_code is None:
            return
        for who, name_column in self.name_columns.items():
            labels, notes = self._answers(row, place, who, row_code)
            reviewer = reviewer_name((who or self.sheet.reviewer) if name_column is None else row.cells[name_column])
            if not reviewer and name_column is None:
                continue  # the sheet's question is open
            if not reviewer and (labels or notes):
                self._refuse(place, f"The row names no reviewer. Give a name, or “{FINAL}” for final labels.")
            elif paper and (labels or notes or (reviewer and name_column is not None)):
                self.result.ratings.append(Rating(place, paper, key, reviewer, labels, notes))
            elif paper and (paper.year or paper.doi):  # a paper that nobody has rated yet
                self.result.ratings.append(Rating(place, paper, key, FINAL, {}, {}))
            elif paper and not any(row.cells[at] for at, _ in chain(*self.columns_of.values())):
                self.empty_rows.append(place)

    def _row_code(self, row: Row, place: Place) -> str | None:
        """The criterion of a long sheet's row, "" on any other sheet, or None if the row is not to be read."""
        if self.criterion_column is None:
            return ""
        value = row.cells[self.criterion_column]
        self.result.criteria[value] += 1
        code = self.codes.find(value)
        if code is None:
            self._refuse(place, f"{shown(value)} is not a criterion. The criteria are {some_of(self.all_codes)}.")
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
            elif label is None and (written := self.labels[code].as_write_in(value)):
                labels[code] = written
                self.write_ins.setdefault(code, {})[shown(value)] = None
            elif label is None and code in self.gated:
                labels[code] = value  # the gate's answer may stand in another row
            elif label is None:
                self._refuse(place, self.labels[code].why_not(code, value))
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
        if not (tidy(plain(title)) or normal_doi(doi) or (key and self.sheet.position(Role.TITLE) is None)):
            self._refuse(place, "The row has neither a title nor a DOI. Repeat the paper's title on each of its rows.")
            return None
        return Record(
            title=tidy(plain(title)),
            line=place.line,
            authors=tuple(split_names(authors)),
            year=number,
            venue=tidy(plain(venue)),
            doi=normal_doi(doi),
            decision=decision,
            tags=tuple(tag for each in re.split("[;,]", tags) if (tag := each.strip())),
        )


def _seat_order(who: str) -> int:
    """`rev1` or `primary` takes the first seat, wherever its columns stand. Others keep the order of the file."""
    return {"1": 0, "2": 1}.get(which_reviewer(who), 2)


def _digest(table: Table) -> str:
    """Names a table by its cells, so that its rows are the same papers each time, and those of no other table."""
    return hashlib.sha256(repr([row.cells for row in table.rows]).encode()).hexdigest()[:6]
