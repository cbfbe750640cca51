"""How the sheets of a file are to be read. `guess` proposes it, and a person may correct it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from surveyapp.checklist.types import CriterionSpec
from surveyapp.errors import Refused
from surveyapp.formats.ratings.labels import Labels, reader_of, scale_keys
from surveyapp.formats.sheets import plain_text
from surveyapp.formats.tables import Table

FINAL = "final"
FINAL_WORDS = frozenset({FINAL, "consensus", "consolidated", "reconciled", "resolved", "agreed"})


class Role(StrEnum):
    UNDECIDED = "undecided"  # holds labels, but of no known criterion: a person has to say
    IGNORE = "ignore"
    TITLE = "title"
    KEY = "key"  # the file's own name for a paper; it keeps apart papers of one title, or stands in for a title
    AUTHORS = "authors"
    YEAR = "year"
    VENUE = "venue"
    DOI = "doi"
    DECISION = "decision"
    TAGS = "tags"
    REVIEWER = "reviewer"
    CRITERION = "criterion"
    VERDICT = "verdict"
    NOTE = "note"

    @property
    def belongs_to_a_reviewer(self) -> bool:
        return self in (Role.REVIEWER, Role.VERDICT, Role.NOTE)


@dataclass(frozen=True)
class Column:
    """`criterion` is a code, or "" for the one that the row names. `who` ties together one reviewer's columns.

    It is also that reviewer's name, unless one of those columns gives the name. With no `who`, a column
    belongs to the row's reviewer.
    """

    role: Role
    criterion: str = ""
    who: str = ""


@dataclass
class SheetMapping:
    columns: list[Column]
    reviewer: str = FINAL  # for rows of a sheet that has no reviewer column; "" until a person has said
    skip: bool = False
    rows_are_papers: bool = False  # no two rows are about one paper, and a row needs no title

    @property
    def needs_reviewer(self) -> bool:
        """Whether it has verdicts that neither a header nor a reviewer column gives to anybody."""
        unnamed = any(column.role == Role.VERDICT and not column.who for column in self.columns)
        return unnamed and self.position(Role.REVIEWER) is None

    def position(self, role: Role, who: str = "") -> int | None:
        return next((at for at, column in enumerate(self.columns) if (column.role, column.who) == (role, who)), None)


@dataclass
class RatingsMapping:
    sheets: list[SheetMapping]
    labels: dict[str, dict[str, str]] = field(default_factory=dict)  # scale key -> value in the file -> label
    criteria: dict[str, str] = field(default_factory=dict)  # value in a criterion column -> code

    def label_readers(self, criteria: Sequence[CriterionSpec]) -> dict[str, Labels]:
        """For each code. Criteria with the same scale share one."""
        keys = scale_keys(criteria)
        readers = {
            each.code: reader_of(each, self.labels.get(each.code)) for each in criteria if keys[each.code] == each.code
        }
        return {code: readers[key] for code, key in keys.items()}

    def fits(self, tables: Sequence[Table]) -> bool:
        return [len(table.header) for table in tables] == [len(sheet.columns) for sheet in self.sheets]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Any) -> "RatingsMapping":
        try:
            sheets = [
                SheetMapping(
                    [_column(**column) for column in sheet["columns"]],
                    reviewer_name(plain_text(sheet.get("reviewer", FINAL))),
                    bool(sheet.get("skip")),
                    bool(sheet.get("rows_are_papers")),
                )
                for sheet in data["sheets"]
            ]
            labels = {plain_text(scale): _texts(values) for scale, values in data.get("labels", {}).items()}
            return cls(sheets, labels, _texts(data.get("criteria", {})))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise Refused(
                "A mapping has “sheets”, each with “columns”; a column has a “role”, and may have a “criterion” and "
                f"a “who”. The roles are {', '.join(Role)}."
            ) from None


def _column(role: str, criterion: str = "", who: str = "") -> Column:
    if not Role(role).belongs_to_a_reviewer:
        return Column(Role(role))
    return Column(Role(role), plain_text(criterion) if role != Role.REVIEWER else "", reviewer_name(plain_text(who)))


def _texts(pairs: Mapping[str, str]) -> dict[str, str]:
    return {plain_text(value): plain_text(meaning) for value, meaning in pairs.items()}


def reviewer_name(text: str) -> str:
    """The name as it is stored, or `FINAL` for any usual word for the final label."""
    name = " ".join(text.split())
    return FINAL if name.casefold() in FINAL_WORDS else name
