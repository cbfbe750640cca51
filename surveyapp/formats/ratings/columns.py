"""Proposes how to read the columns of one sheet.

Names decide where they are exact. Where they only hint, the column's values must bear the hint out.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from surveyapp.checklist.types import CriterionSpec
from surveyapp.formats.ratings import headers
from surveyapp.formats.ratings.labels import AnyLabel, Codes
from surveyapp.formats.ratings.mapping import FINAL, Column, RatingsMapping, Role, SheetMapping
from surveyapp.formats.tables import Table, column_key
from surveyapp.paper.matching import normal_doi

# Where a sheet has several names for one role, the earliest here wins.
NAMES = {
    Role.TITLE: ("title", "paper title", "document title", "article title", "paper name"),
    Role.KEY: ("paper", "paper id", "paper key", "article", "study", "submission"),
    Role.AUTHORS: ("authors", "author"),
    Role.YEAR: ("year", "publication year", "pub year"),
    Role.VENUE: ("venue", "conference", "conf", "journal", "booktitle", "source title"),
    Role.DOI: ("doi",),
    Role.DECISION: ("decision",),
    Role.TAGS: ("tags",),
    Role.REVIEWER: (
        *headers.REVIEWER_WORDS,
        *("reviewer name", "reviewer email", "reviewed by", "rated by", "coded by", "assessed by"),
    ),
    Role.CRITERION: ("criterion", "criterion code", "criteria", "code", "flaw", "question", "item"),
}
_EVERYDAY_VALUE = re.compile(r"true|false|t|f|yes|no|y|n|na|notapplicable|[0-9]*")
_MOST_LABELS = 8  # a column with more different values is free text
_SAMPLE = 2_000  # rows whose values tell what a column holds


class ChecklistWords:
    """What a checklist's codes, names and labels look like in a file. All sheets share it."""

    def __init__(self, criteria: Sequence[CriterionSpec]) -> None:
        self.codes, self.mentions = Codes(criteria), headers.Mentions(criteria)
        self.labels = RatingsMapping([]).label_readers(criteria)
        self.any_label = AnyLabel(self.labels.values())


def guess_sheet(table: Table, checklist: ChecklistWords, unnamed: str) -> SheetMapping:
    guess = _Guess(table, checklist)
    sheet = SheetMapping(guess.columns(), unnamed)
    if sheet.needs_reviewer and (guess.has_shared_word or people_left_out(table, sheet)):
        sheet.reviewer = ""  # final labels and one person's review are both plausible
    return sheet


def people_left_out(table: Table, sheet: SheetMapping) -> list[int]:
    """The columns that are not read, but may say who rated."""
    return [
        at
        for at, column in enumerate(sheet.columns)
        if column.role == Role.IGNORE and headers.may_name_people(table.header[at]) and _values(table, at)
    ]


def _values(table: Table, at: int) -> list[str]:
    return [value for row in table.rows[:_SAMPLE] if (value := row.cells[at])]


class _Guess:
    def __init__(self, table: Table, checklist: ChecklistWords) -> None:
        self.table, self.checklist = table, checklist
        self.found: dict[int, Column] = {}
        self.has_shared_word = False  # such as `Ann A1`, `Ann B4`: it may be a name, or a heading

    def columns(self) -> list[Column]:
        for at, name in enumerate(self.table.header):
            if code := self.checklist.codes.find(name):
                self.found[at] = Column(Role.VERDICT, code)
        self._named_columns()
        is_long = Column(Role.CRITERION) in self.found.values()
        self._add_verdicts(self._hints_of_a_long_sheet() if is_long else self._hints_of_a_wide_sheet())
        self._add_names()
        self._add_notes()
        for at in self._open():
            self.found[at] = Column(Role.UNDECIDED if self._holds_telling_labels(at) else Role.IGNORE)
        return [self.found[at] for at in range(len(self.table.header))]

    def _open(self) -> dict[int, str]:
        return {at: name for at, name in enumerate(self.table.header) if at not in self.found}

    def _verdicts(self) -> dict[int, Column]:
        return {at: column for at, column in self.found.items() if column.role == Role.VERDICT}

    def _holds_labels(self, at: int, code: str = "") -> bool:
        counts = Counter(_values(self.table, at))
        is_label = self.checklist.labels[code].find if code else self.checklist.any_label.__contains__
        return 2 * sum(count for value, count in counts.items() if is_label(value)) > counts.total()

    def _telling_values(self, at: int) -> set[str]:
        """Yes, TRUE, 3 and NA fill columns of every kind."""
        return {value for value in set(_values(self.table, at)) if not _EVERYDAY_VALUE.fullmatch(column_key(value))}

    def _holds_telling_labels(self, at: int) -> bool:
        """`flawed` is a verdict that must not be dropped unasked."""
        return self._holds_labels(at) and any(value in self.checklist.any_label for value in self._telling_values(at))

    def _named_columns(self) -> None:
        positions = {}
        for role, names in NAMES.items():
            if (at := self.table.column(*names)) is not None and at not in self.found:
                positions[role] = at
        if Role.TITLE not in positions and Role.KEY in positions:
            values = _values(self.table, positions[Role.KEY])
            if Role.DOI not in positions and values and all(map(normal_doi, values)):
                positions[Role.DOI] = positions.pop(Role.KEY)
            elif Role.DOI not in positions or any(len(value.split()) > 3 for value in values):
                positions[Role.TITLE] = positions.pop(Role.KEY)
        if Role.CRITERION in positions and (self.found or not self._is_long(positions[Role.CRITERION])):
            del positions[Role.CRITERION]
        self.found |= {at: Column(role) for role, at in positions.items()}

    def _is_long(self, criterion: int) -> bool:
        has_verdicts = self.table.column(*headers.VERDICT_WORDS) is not None
        return has_verdicts or any(map(self.checklist.codes.find, _values(self.table, criterion)))

    def _hints_of_a_long_sheet(self) -> dict[int, Column]:
        named = self.table.column(*headers.VERDICT_WORDS)
        hints = {}
        for at, name in self._open().items():
            who = headers.who_in(name)
            if at == named or (
                (named is None or who == FINAL) and not headers.is_note(name) and self._holds_labels(at)
            ):
                hints[at] = Column(Role.VERDICT, who=who)
        return hints

    def _hints_of_a_wide_sheet(self) -> dict[int, Column]:
        mentioned = {
            at: Column(Role.VERDICT, *mention)
            for at, name in self._open().items()
            if not headers.is_note(name) and (mention := self.checklist.mentions.find(name))
        }
        every = self._verdicts() | mentioned
        labelled = {at for at, column in every.items() if self._holds_labels(at, column.criterion)}
        answered = {every[at].criterion for at in labelled}
        runs = Counter(column.who for column in mentioned.values())
        by_row = Column(Role.REVIEWER) in self.found.values()

        def may_hold_verdicts(at: int, column: Column) -> bool:
            """A run of columns counts even if its values are not labels yet: the person will map them."""
            if at in labelled or not column.who:
                return True
            values = set(_values(self.table, at))
            if column.criterion in answered and (by_row or (values and not self._telling_values(at))):
                return False
            return (runs[column.who] > 1 or not values) and len(values) <= _MOST_LABELS

        return {at: column for at, column in mentioned.items() if may_hold_verdicts(at, column)}

    def _add_verdicts(self, hints: dict[int, Column]) -> None:
        """The other words of a name are a reviewer's only if a criterion repeats under two or more such words."""
        per_criterion = Counter(column.criterion for column in (self._verdicts() | hints).values())
        hints = {
            at: column
            for at, column in hints.items()
            if per_criterion[column.criterion] == 1 or not headers.is_beside_verdicts(column.who)
        }
        reviewers = self._repeating_words(list(hints.values()))
        self.found |= {at: column for at, column in hints.items() if column.who in ("", FINAL, *reviewers)}
        taken = set(self._verdicts().values())
        shared: Counter[str] = Counter()
        for at, column in hints.items():
            unnamed = replace(column, who="")
            # A second column for one criterion is kept only to be asked about.
            if at not in self.found and (
                self._holds_telling_labels(at) if unnamed in taken else _values(self.table, at)
            ):
                self.found[at] = unnamed
                shared[column.who] += 1
        self.has_shared_word = len(shared) == 1 and shared.total() > 1

    def _repeating_words(self, hints: list[Column]) -> set[str]:
        under: defaultdict[str, set[str]] = defaultdict(set)
        for column in hints:
            if column.who:
                under[column.criterion].add(column.who)
        if Column(Role.REVIEWER) in self.found.values():  # it says whose a column beside the final one is
            under = defaultdict(set, {code: whos - {FINAL} for code, whos in under.items()})
        return {who for whos in under.values() if len(whos) > 1 for who in whos}

    def _add_names(self) -> None:
        """Columns such as `rev1` or `coder_id_primary`, which give the name of a reviewer."""
        whos = {column.who for column in self._verdicts().values()} - {FINAL}
        by_key = {column_key(who): who for who in whos if who}
        by_seat = {headers.which_reviewer(who): who for who in sorted(whos) if who}
        unclaimed: dict[str, int] = {}
        named: set[str] = set()
        for at, name in self._open().items():
            seat = headers.seat_named_by(name)
            who = by_key.get(column_key(name).removesuffix("name")) or (by_seat.get(seat) if seat else None)
            if who and who not in named:
                named.add(who)
                self.found[at] = Column(Role.REVIEWER, who=who)
            elif not who and seat is not None and _values(self.table, at) and not self._holds_telling_labels(at):
                unclaimed.setdefault(seat, at)
        if "" in whos:
            self._add_reviewer_of_rows(unclaimed)

    def _add_reviewer_of_rows(self, by_seat: dict[str, int]) -> None:
        """With two coders' names beside one set of labels there is none: they may have agreed on those labels."""
        for at in [at for at, column in self.found.items() if column == Column(Role.REVIEWER)]:
            by_seat[""] = at
            del self.found[at]
        respondent = self.table.column(*headers.RESPONDENT_NAMES)
        if len(by_seat) == 1:
            self.found[by_seat.popitem()[1]] = Column(Role.REVIEWER)
        elif not by_seat and respondent is not None and self.table.column("timestamp", "start time") is not None:
            self.found.setdefault(respondent, Column(Role.REVIEWER))

    def _add_notes(self) -> None:
        whos = {column_key(column.who): column.who for column in self._verdicts().values()}
        notes: dict[Column, int] = {}
        for at, name in self._open().items():
            if headers.is_note(name):
                code, rest = self.checklist.mentions.find(name) or ("", headers.who_in(name))
                if (who := whos.get(column_key(rest), whos.get(""))) is not None:
                    notes.setdefault(Column(Role.NOTE, code, who), at)
        self.found |= {at: column for column, at in notes.items()}
