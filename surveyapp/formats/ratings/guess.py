"""Finds the sheets of a ratings file, and proposes how to read their columns."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from surveyapp.checklist.types import CriterionSpec
from surveyapp.formats.files import check_size, is_zip
from surveyapp.formats.package import read_resource
from surveyapp.formats.ratings.columns import NAMES, ChecklistWords, guess_sheet
from surveyapp.formats.ratings.headers import NOTE_WORDS, VERDICT_WORDS
from surveyapp.formats.ratings.labels import words
from surveyapp.formats.ratings.mapping import FINAL, FINAL_WORDS, RatingsMapping, Role, SheetMapping, reviewer_name
from surveyapp.formats.tables import Table, read_tables
from surveyapp.formats.workbooks import is_workbook
from surveyapp.paper.matching import title_key

MAX_LONG_ROWS = 500_000  # a row for each verdict; `rows` holds the other shapes to the usual limit


def read_sheets(data: bytes, criteria: Sequence[CriterionSpec]) -> list[Table]:
    """The tables of a spreadsheet, or of the `ratings.csv` in one of our exports."""
    check_size(len(data))
    if is_zip(data) and not is_workbook(data):
        data = read_resource(data, "ratings")
    known = [name for names in NAMES.values() for name in names]
    known += [*VERDICT_WORDS, *NOTE_WORDS, *(text for each in criteria for text in (each.code, each.name))]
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


def guess_mapping(tables: Sequence[Table], criteria: Sequence[CriterionSpec], unnamed: str = FINAL) -> RatingsMapping:
    """`unnamed` is the reviewer of a sheet that has no sign of one. With "", a person has to say."""
    checklist = ChecklistWords(criteria)
    sheets = [guess_sheet(table, checklist, unnamed) for table in tables]
    rated = [(table, sheet) for table, sheet in zip(tables, sheets, strict=True) if table.rows and _has_ratings(sheet)]
    if {"ratings", "dictionary"} <= {table.sheet for table in tables}:  # our own export
        rated = [(table, sheet) for table, sheet in rated if table.sheet == "ratings"]
    if rated:
        for sheet in sheets:
            sheet.skip = all(sheet is not other for _, other in rated)
    if len(rated) > 1 and _repeat_each_other(rated):
        for table, sheet in rated:
            sheet.reviewer = FINAL if FINAL_WORDS & set(words(table.sheet)) else reviewer_name(table.sheet)
    return RatingsMapping(sheets)


def _has_ratings(sheet: SheetMapping) -> bool:
    roles = {column.role for column in sheet.columns}
    return Role.VERDICT in roles or {Role.UNDECIDED, Role.TITLE} <= roles


def _repeat_each_other(rated: Sequence[tuple[Table, SheetMapping]]) -> bool:
    """Sheets that answer the same are one for each reviewer. Others may divide the years or the checklist."""
    answered: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for table, sheet in rated:
        codes = {column.criterion for column in sheet.columns if column.role == Role.VERDICT} or {""}
        naming = (sheet.position(Role.TITLE), sheet.position(Role.DOI), sheet.position(Role.KEY), table.column("id"))
        paper, criterion = next((at for at in naming if at is not None), None), sheet.position(Role.CRITERION)
        for subject in {(title_key(row.get(paper)), row.get(criterion)) for row in table.rows if row.get(paper)}:
            if not answered[subject].isdisjoint(codes):
                return True
            answered[subject] |= codes
    return False
