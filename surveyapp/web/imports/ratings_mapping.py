"""A ratings mapping as the controls of a form, and back."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.http import QueryDict

from surveyapp.checklist.types import CriterionSpec
from surveyapp.formats.ratings.labels import Codes, scale_keys
from surveyapp.formats.ratings.mapping import RatingsMapping, Role
from surveyapp.formats.ratings.messages import some_of
from surveyapp.formats.ratings.rows import Ratings
from surveyapp.formats.tables import Table
from surveyapp.imports.ratings.importing import RatingsFile

Choices = list[tuple[str, str]]

_MOST_VALUES = 40  # of one scale; the rest appear as these are mapped
_MOST_REPEATED = 40  # criteria in every menu; a longer list is sent once, and a menu takes it when it is used
_CHOSEN = "="  # starts a choice, so that "unanswered" differs from "not chosen yet"
_PAPER = {
    Role.TITLE: "Title",
    Role.YEAR: "Year",
    Role.VENUE: "Venue",
    Role.DOI: "DOI",
    Role.AUTHORS: "Authors",
    Role.DECISION: "Decision",
    Role.TAGS: "Tags",
    Role.KEY: "The file’s own paper id",
}


@dataclass(frozen=True)
class Value:
    text: str
    count: int
    choice: str  # "" until it is known
    title: str = ""  # of the choice


@dataclass(frozen=True)
class ValueList:
    title: str
    scale: str  # "" for the values of a criterion column
    choices: Choices
    values: list[Value]

    @property
    def is_long(self) -> bool:
        return len(self.choices) > _MOST_REPEATED


def posted_mapping(post: QueryDict, tables: Sequence[Table]) -> RatingsMapping:
    sheets = []
    for number, table in enumerate(tables):
        columns = []
        for at in range(len(table.header)):
            role, _, code = post.get(f"read-{number}-{at}", Role.UNDECIDED).partition(":")
            columns.append({"role": role, "criterion": code, "who": post.get(f"who-{number}-{at}", "")})
        reviewer, skip = post.get(f"reviewer-{number}", ""), f"use-{number}" not in post
        rows_are_papers = f"rows-{number}" in post
        sheets.append({"columns": columns, "reviewer": reviewer, "skip": skip, "rows_are_papers": rows_are_papers})
    chosen: dict[str, dict[str, str]] = {}
    for scale, value, choice in zip(*(post.getlist(name) for name in ("scale", "value", "choice")), strict=False):
        if choice:
            chosen.setdefault(scale, {})[value] = choice.removeprefix(_CHOSEN)
    return RatingsMapping.from_json({"sheets": sheets, "criteria": chosen.pop("", {}), "labels": chosen})


def column_choices(criteria: Sequence[CriterionSpec]) -> list[tuple[str, Choices]]:
    return [
        ("About the paper", [(f"{role}:", title) for role, title in _PAPER.items()]),
        ("About the row", [(f"{Role.REVIEWER}:", "Reviewer’s name"), (f"{Role.CRITERION}:", "Criterion")]),
        (
            "Verdicts",
            [(f"{Role.VERDICT}:{each.code}", f"Verdict on {each.code}: {each.name}") for each in criteria]
            + [(f"{Role.VERDICT}:", "Verdict on the row’s criterion")],
        ),
        (
            "Notes",
            [(f"{Role.NOTE}:", "Note on the whole row")]
            + [(f"{Role.NOTE}:{each.code}", f"Note on {each.code}") for each in criteria],
        ),
    ]


def column_menu(criteria: Sequence[CriterionSpec]) -> dict[str, Any]:
    return {"groups": column_choices(criteria), "is_long": len(criteria) > _MOST_REPEATED}


def sheet_rows(file: RatingsFile, mapping: RatingsMapping) -> list[dict[str, Any]]:
    titles = {choice: title for _, choices in column_choices(file.specs) for choice, title in choices}
    return [
        {
            "table": table,
            "mapping": sheet,
            "columns": [
                {
                    "name": name or f"Column {at + 1}",
                    "examples": _examples(table, at),
                    "choice": (choice := f"{column.role}:{column.criterion}"),
                    "title": titles.get(choice, ""),
                    "who": column.who,
                }
                for at, (name, column) in enumerate(zip(table.header, sheet.columns, strict=True))
            ],
        }
        for table, sheet in zip(file.tables, mapping.sheets, strict=True)
    ]


def _examples(table: Table, at: int) -> list[str]:
    return list(islice(dict.fromkeys(row.cells[at] for row in table.rows[:200] if row.cells[at]), 3))


def value_lists(criteria: Sequence[CriterionSpec], mapping: RatingsMapping, ratings: Ratings) -> list[ValueList]:
    """The different values in the file, each with its reading."""
    codes, readers, keys = Codes(criteria, mapping.criteria), mapping.label_readers(criteria), scale_keys(criteria)
    of_criteria = _choices(
        [*((each.code, f"{each.code}: {each.name}") for each in criteria), ("", "Leave these rows out")]
    )
    found = ((text, count, codes.find(text)) for text, count in ratings.criteria.items())
    lists = [ValueList("Criteria", "", of_criteria, _values(found, of_criteria))]
    by_scale = defaultdict(list)
    for code, key in keys.items():
        by_scale[key].append(code)
    for key, sharing in by_scale.items():
        counts: Counter[str] = Counter()
        for code in sharing:
            counts.update(ratings.values.get(code, ()))
        title = "Labels" if len(sharing) == len(criteria) else f"Labels of {some_of(sharing)}"
        choices = _choices([*((each.label, each.name) for each in readers[key].scale), ("", "Unanswered")])
        found = ((text, count, readers[key].find(text)) for text, count in counts.items())
        offered = {"", None, *(each.label for each in readers[key].scale)}  # a number or a text needs no reading
        found = (row for row in found if row[2] in offered)
        lists.append(ValueList(title, key, choices, _values(found, choices)))
    return [each for each in lists if each.values]


def _choices(pairs: Choices) -> Choices:
    return [(_CHOSEN + value, title) for value, title in pairs]


def _values(found: Iterable[tuple[str, int, str | None]], choices: Choices) -> list[Value]:
    """Every known value stays in the form, which is all that remembers a person's choice."""
    titles = dict(choices)
    chosen = ((text, count, "" if meaning is None else _CHOSEN + meaning) for text, count, meaning in found)
    values = [Value(text, count, choice, titles.get(choice, "")) for text, count, choice in chosen]
    values.sort(key=lambda value: (-value.count, value.text))
    unknown = set([value for value in values if not value.choice][_MOST_VALUES:])
    return [value for value in values if value not in unknown]
