"""Checklists as people draft them in a spreadsheet: a header, and a row for each criterion."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from surveyapp.checklist import edits
from surveyapp.checklist.data import checklist_as_data
from surveyapp.checklist.limits import MAX_CRITERIA, MAX_TEXT
from surveyapp.checklist.types import Checklist, CriterionSpec, Score
from surveyapp.checklist.validation import checklist_from, criterion_from
from surveyapp.errors import BadFile, Problem, Refused
from surveyapp.formats import checklist_cells as cells
from surveyapp.formats.checklist_toml import MAX_BYTES
from surveyapp.formats.files import check_size
from surveyapp.formats.tables import Row, Table, read_table
from surveyapp.text import tidy

# What each column may be called, besides its key.
_COLUMNS = {
    "code": ("id", "key", "no", "nr", "item no", "question id"),
    "name": ("criterion", "flaw", "short name", "title", "item", "variable"),
    "question": ("question text", "prompt", "wording"),
    "group": ("section", "category", "topic"),
    "guidance": ("description", "instructions", "help", "definition"),
    "kind": ("type", "answer type", "question type", "response type"),
    "options": ("choices", "answers", "answer options", "response options", "values"),
    "other": ("write-in", "allow other", "other allowed"),
    "ordered": ("ordinal",),
    "unit": ("units",),
    "min": ("minimum",),
    "max": ("maximum",),
    "tolerance": (),
    "asked_if": ("ask if", "only if", "ask only if", "asked only if", "show if", "condition", "gate", "depends on"),
    "advice": ("advice to authors",),
    "high_impact": (),
    "fix_first": ("easy to fix",),
    "requirements": (),
    "cues": ("keywords",),
    "checks": (),
    "examples": (),
    "scores": ("score",),
}


@dataclass(frozen=True)
class ChecklistSheet:
    checklist: Checklist
    unread_columns: list[str]


def read_sheet(data: bytes, current: Checklist, *, keep_others: bool, taken: Iterable[str] = ()) -> ChecklistSheet:
    """`current` with the sheet's rows. A row with a known code changes only what the sheet has a column for.

    A row without a code gets that of the criterion with its name, or a new one that is not among `taken`.
    """
    check_size(len(data), MAX_BYTES)
    known = [name for key, others in _COLUMNS.items() for name in (key, *others)]
    table = read_table(data, known, max_rows=2 * MAX_CRITERIA)  # headings are rows too
    columns = {key: at for key, others in _COLUMNS.items() if (at := table.column(key, *others)) is not None}
    rows = _rows(table, columns)
    _give_codes(rows, current, taken)

    stored = {criterion.code.casefold(): criterion for criterion in current.criteria}
    criteria, lines, problems = dict(stored) if keep_others else {}, dict[str, int](), []
    for line, row in rows.items():
        key = row["code"].casefold()
        try:
            if lines.setdefault(key, line) != line:
                raise Refused(f"The code “{row['code']}” is also on line {lines[key]}. Each criterion needs its own.")
            criteria[key] = _criterion(row, stored.get(key), list(criteria.values()), current)
        except Refused as refusal:
            problems.append(Problem(line, str(refusal)))
    if problems:
        raise BadFile(problems)

    checklist = replace(current, criteria=tuple(criteria.values()))
    checklist = replace(checklist, scores=_scores(checklist, rows.values()))
    line_at = dict(enumerate(map(lines.get, criteria)))
    checked = checklist_from(checklist_as_data(checklist), lambda place, _: None if place is None else line_at[place])
    return ChecklistSheet(checked, _unread(table, columns))


def _rows(table: Table, columns: Mapping[str, int]) -> dict[int, dict[str, str]]:
    """By line, each criterion's cells under their keys."""
    if not {"name", "question"} & set(columns):
        raise BadFile("The sheet needs a header with a column “name” or “question”. Add that row above the criteria.")
    if problems := [Problem(row.line, fault) for row in table.rows if (fault := _fault_of(row))]:
        raise BadFile(problems)
    rows = {row.line: {key: row.get(at) for key, at in columns.items()} for row in table.rows}
    groups = [row["group"] for row in rows.values() if row.get("group")]
    is_written_once = len(groups) == len(set(groups))  # as a heading, or in merged cells
    criteria, group = {}, ""
    for line, row in rows.items():
        group = row.get("group") or group
        if any(text for key, text in row.items() if key != "group"):
            criteria[line] = row | {"group": group} if groups and is_written_once else row
    if not criteria:
        raise BadFile("The sheet has a header, but no criteria under it.")
    return criteria


def _fault_of(row: Row) -> str:
    if row.overflow:
        return f"“{row.overflow[0][:80]}” stands beyond the last column. Put a cell that holds a separator in quotes."
    return f"A cell can have at most {MAX_TEXT:,} characters." if max(map(len, row.cells)) > MAX_TEXT else ""


def _name_in(row: Mapping[str, str]) -> str:
    return tidy(row.get("name") or row.get("question", ""))


def _give_codes(rows: Mapping[int, dict[str, str]], current: Checklist, taken: Iterable[str]) -> None:
    written = {row.get("code", "").casefold() for row in rows.values()}
    by_name = {each.name.casefold(): each.code for each in current.criteria if each.code.casefold() not in written}
    used = [*taken, *(each.code for each in current.criteria), *written]
    for row in rows.values():
        if not row.get("code"):
            row["code"] = by_name.pop(_name_in(row).casefold(), "") or edits.free_code(used)
            used.append(row["code"])


def _criterion(
    row: Mapping[str, str], stored: CriterionSpec | None, earlier: list[CriterionSpec], current: Checklist
) -> CriterionSpec:
    if not (name := _name_in(row)):
        raise Refused(f"“{row['code'][:80]}” has no name. If it is a heading, put it in a column “group”.")
    values: dict[str, Any] = {key: row[key] for key in ("group", "question", "guidance", "advice") if key in row}
    if row.get("name") or not stored or not stored.question:
        values["name"] = name
        if not row.get("name"):
            del values["question"]  # it serves as the name
    values |= {key: cells.flag(row[key], key) for key in ("other", "ordered", "high_impact", "fix_first") if key in row}
    values |= {key: cells.items(row[key]) for key in ("requirements", "checks") if key in row}
    values |= {key: re.split(r"[;\n]", row[key]) for key in ["cues"] if key in row}  # a bar is part of a cue
    values |= {key: row[key].splitlines() for key in ["examples"] if key in row}
    values |= cells.answer_keys(row, stored, current.usual_scale)
    if "asked_if" in row:
        values["asked_if"] = cells.gate(row["asked_if"], earlier)
    if stored:
        return edits.edited(stored, values)
    return criterion_from({"code": row["code"], **values}, current.usual_scale)


def _scores(checklist: Checklist, rows: Iterable[Mapping[str, str]]) -> tuple[Score, ...]:
    """A row names the scores that count it. A score goes with the last of its criteria."""
    codes = {criterion.code.casefold(): criterion.code for criterion in checklist.criteria}
    named = {codes[row["code"].casefold()]: cells.items(row["scores"]) for row in rows if "scores" in row}
    scores = {
        score.name: [
            code for code in score.criteria if code.casefold() in codes and score.name in named.get(code, [score.name])
        ]
        for score in checklist.scores
    }
    for code, names in named.items():
        for name in names:
            scores.setdefault(name, []).append(code)
    return tuple(Score(name, tuple(dict.fromkeys(counted))) for name, counted in scores.items() if counted)


def _unread(table: Table, columns: Mapping[str, int]) -> list[str]:
    return [
        name or f"column {at + 1}"
        for at, name in enumerate(table.header)
        if at not in columns.values() and any(row.cells[at] for row in table.rows)
    ]
