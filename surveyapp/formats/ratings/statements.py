"""Corrects a guessed mapping with what a person states. A statement always beats a guess."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from surveyapp.checklist.kinds import kind_of
from surveyapp.checklist.types import CriterionSpec
from surveyapp.errors import Refused
from surveyapp.formats.ratings.columns import people_left_out
from surveyapp.formats.ratings.labels import scale_keys
from surveyapp.formats.ratings.mapping import FINAL, Column, RatingsMapping, Role, SheetMapping, reviewer_name
from surveyapp.formats.ratings.messages import shown, some_of
from surveyapp.formats.tables import Table


@dataclass(frozen=True)
class Statements:
    reviewer: str = ""
    columns: Sequence[tuple[str, str]] = ()  # a name, and a code or role with perhaps ":whose"
    labels: Sequence[tuple[str, str]] = ()  # a value, and its label
    rows_are_papers: bool = False


def correct(
    mapping: RatingsMapping, tables: Sequence[Table], criteria: Sequence[CriterionSpec], stated: Statements
) -> None:
    for name, _ in stated.columns:
        if all(_position(table, name) is None for table in tables):
            raise Refused(f"The file has no column “{name}”.")
    codes = [criterion.code for criterion in criteria]
    for table, sheet in zip(tables, mapping.sheets, strict=True):
        sheet.rows_are_papers = stated.rows_are_papers
        _state_columns(table, sheet, stated.columns, codes)
    used = [sheet for sheet in mapping.sheets if not sheet.skip]
    if reviewer := reviewer_name(stated.reviewer):
        for sheet in used:
            _state_reviewer(sheet, reviewer)
    scales = scale_keys(criteria)
    for value, label in stated.labels:
        having = {
            scales[spec.code]
            for spec in criteria
            if not label or label in (each.label for each in kind_of(spec).offered)
        }
        if not having:
            raise Refused(f"“{label}” is not a label of this checklist.")
        for scale in having:
            mapping.labels.setdefault(scale, {})[value] = label


def _position(table: Table, name: str) -> int | None:
    return table.header.index(name) if name in table.header else table.column(name)


def _state_columns(table: Table, sheet: SheetMapping, stated: Sequence[tuple[str, str]], codes: list[str]) -> None:
    people = people_left_out(table, sheet)
    columns = {
        at: _column(meaning, sheet.columns[at], codes)
        for name, meaning in stated
        if (at := _position(table, name)) is not None
    }
    taken = set(columns.values())
    sheet.columns = [
        columns.get(at, Column(Role.IGNORE) if guessed in taken else guessed)
        for at, guessed in enumerate(sheet.columns)
    ]
    if Column(Role.REVIEWER) in taken:
        _drop_only_word(sheet)
    if sheet.needs_reviewer and not sheet.reviewer and people:
        _settle_by_leaving_out(sheet, people, [at for at in people if at not in columns])


def _column(meaning: str, guessed: Column, codes: list[str]) -> Column:
    what, has_whose, whose = (part.strip() for part in meaning.partition(":"))
    roles = [role for role in Role if role != Role.UNDECIDED]
    if what not in codes and what not in roles:
        raise Refused(f"A column cannot be read as “{what}”. Choose from: {some_of(codes)}, {', '.join(roles)}.")
    role, code = (Role.VERDICT, what) if what in codes else (Role(what), "")
    who = reviewer_name(whose) if has_whose else guessed.who
    return Column(role, code, who if role.belongs_to_a_reviewer else "")


def _settle_by_leaving_out(sheet: SheetMapping, people: list[int], remaining: list[int]) -> None:
    """Without the first column of names, the labels are final. Without all the others, they are that person's."""
    if people[0] not in remaining:
        sheet.reviewer = FINAL
    elif len(people) > len(remaining) == 1:
        sheet.columns[people[0]] = Column(Role.REVIEWER)


def _state_reviewer(sheet: SheetMapping, reviewer: str) -> None:
    if sheet.position(Role.REVIEWER) is not None:
        raise Refused(
            "The file has a reviewer column. Leave out --reviewer, or leave out that column with --column NAME=ignore."
        )
    _drop_only_word(sheet)
    whos = _whos(sheet)
    if whos and "" not in whos and whos != {reviewer}:
        raise Refused(
            f"The headers give the verdicts to {some_of([shown(who) for who in sorted(whos)])}, so none is left for "
            "--reviewer. Leave it out, or leave out the others’ columns with --column NAME=ignore."
        )
    sheet.reviewer = reviewer


def _drop_only_word(sheet: SheetMapping) -> None:
    """Where one set of verdicts stands beside the final ones, or alone, it is the stated reviewer's."""
    whos = _whos(sheet)
    if len(only := whos - {FINAL} or whos) == 1 and "" not in only:
        sheet.columns = [
            (Column(Role.IGNORE) if column.role == Role.REVIEWER else replace(column, who=""))
            if column.who in only
            else column
            for column in sheet.columns
        ]


def _whos(sheet: SheetMapping) -> set[str]:
    return {column.who for column in sheet.columns if column.role == Role.VERDICT}
