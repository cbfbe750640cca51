"""What a report is computed from: the outcomes of a survey, as arrays with one row for each paper."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from surveyapp.checklist.kinds import Kind, kind_of
from surveyapp.checklist.types import CountsAs, CriterionSpec, Scale, Score

NO_LABEL = -1
NOT_ASKED = -2
_SPARE = 2  # a table that labels index ends in this many spare places, where those two land

Labels = NDArray[np.signedinteger[Any]]
Numbers = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class PaperFacts:
    id: int
    title: str = ""
    year: int | None = None
    venue: str = ""
    decision: str = ""
    tags: tuple[str, ...] = ()
    finished: bool = True  # revealed and without a dispute; any other paper is pending
    calibration: bool = False  # the team has discussed it, so it stays out of agreement
    follows: int | None = None  # for a final version, the id of the submitted one
    outcomes_stamp: UUID | None = None  # while it stays the same, so do the paper's outcomes


class Category(NamedTuple):
    """A label or an option, or all write-ins."""

    label: str
    name: str
    counts_as: CountsAs | None

    @property
    def is_not_applicable(self) -> bool:
        return self.counts_as == CountsAs.NOT_APPLICABLE


@dataclass(frozen=True, eq=False)
class Answers:
    """Each paper's answers to one criterion of any kind, as places in `values`."""

    criterion: CriterionSpec
    values: tuple[str, ...]  # the distinct answers, as they are stored
    categories: tuple[Category, ...]
    members: Mask  # [value, category]
    numbers: Numbers  # for each value; NaN if it is no number
    first: Labels
    second: Labels
    final: Labels

    @classmethod
    def of(cls, criterion: CriterionSpec, values: Sequence[str], first: Labels, second: Labels, final: Labels) -> Self:
        kind = kind_of(criterion)
        offered = {each.label: Category(each.label, each.name, each.counts_as) for each in kind.offered}
        categories = tuple(offered.get(label, Category(label, label, None)) for label in kind.categories)
        places = {category.label: place for place, category in enumerate(categories)}
        members = np.zeros((len(values) + _SPARE, len(categories)), dtype=bool)
        for row, value in enumerate(values):
            members[row, [places[label] for label in kind.categories_of(value)]] = True
        numbers = np.array([*map(kind.value, values), *[None] * _SPARE], dtype=float)
        return cls(criterion, tuple(values), categories, members, numbers, first, second, final)

    def take(self, rows: Sequence[int] | NDArray[np.intp]) -> Self:
        index = np.asarray(rows, dtype=np.intp)
        return replace(self, first=self.first[index], second=self.second[index], final=self.final[index])

    @property
    def in_use(self) -> list[str]:
        """Those of `values` that one of these papers has."""
        places = np.concatenate([self.first, self.second, self.final])
        return [self.values[place] for place in np.flatnonzero(np.bincount(places[places >= 0])).tolist()]

    def places_in(self, values: Sequence[str]) -> Labels:
        """`first`, `second` and `final`, as places in other values that include those in use."""
        place = {value: at for at, value in enumerate(values)}
        table = np.array([*(place.get(value, NO_LABEL) for value in self.values), NOT_ASKED, NO_LABEL])
        return np.asarray(table[np.stack([self.first, self.second, self.final])])

    @property
    def kind(self) -> Kind:
        return kind_of(self.criterion)

    @property
    def asked(self) -> Mask:
        """The papers with a final answer."""
        return self.final >= 0

    @property
    def decided(self) -> Mask:
        """The papers with a final answer, or whose gate has ended closed."""
        return np.asarray(self.final != NO_LABEL)

    @cached_property
    def chosen(self) -> Mask:
        """[paper, category], by the final answer."""
        return np.asarray(self.members[self.final])

    def denominator(self, of_all: bool) -> Mask:
        if of_all:
            return self.decided
        outside = [place for place, category in enumerate(self.categories) if category.is_not_applicable]
        return np.asarray(self.asked & ~self.chosen[:, outside].any(axis=1))

    @cached_property
    def paired(self) -> Mask:
        """The papers on which both reviewers answered."""
        return (self.first >= 0) & (self.second >= 0)

    @cached_property
    def differs(self) -> Mask:
        return self._disagree(self.first, self.second)

    @property
    def overruled(self) -> Mask:
        """The papers on which both agreed, and the final answer is another."""
        return self.paired & ~self.differs & self._disagree(self.first, self.final)

    def _disagree(self, one: Labels, other: Labels) -> Mask:
        found = np.asarray((one >= 0) & (other >= 0) & (one != other))
        pairs = list(zip(one[found].tolist(), other[found].tolist(), strict=True))
        kind = self.kind
        disputed = {(a, b) for a, b in set(pairs) if kind.final_of(self.values[a], self.values[b]) is None}
        found[found.copy()] = [pair in disputed for pair in pairs]
        return found


@dataclass(frozen=True, eq=False)
class SurveyData:
    """`first`, `second` and `final` have a column for each verdict criterion and hold positions in its scale.

    NO_LABEL in `first` or `second` is a seat that gave none: unrevealed, not asked, not held, or not imported.
    NO_LABEL in `final`, on a finished paper, is a recheck that is not settled. NOT_ASKED there is a closed gate.
    """

    criteria: tuple[CriterionSpec, ...]
    papers: tuple[PaperFacts, ...]
    first: Labels
    second: Labels
    final: Labels
    seats: NDArray[np.int32] | None = None  # [paper, criterion, seat]: who gave the label, as a place in `reviewers`
    reviewers: tuple[str, ...] = ()
    questions: tuple[Answers, ...] = ()
    scores: tuple[Score, ...] = ()

    def take(self, rows: Sequence[int]) -> "SurveyData":
        index = np.asarray(rows, dtype=np.intp)
        return replace(
            self,
            papers=tuple(self.papers[row] for row in rows),
            first=self.first[index],
            second=self.second[index],
            final=self.final[index],
            seats=None if self.seats is None else self.seats[index],
            questions=tuple(question.take(index) for question in self.questions),
        )

    @property
    def checklist(self) -> tuple[CriterionSpec, ...]:
        """The verdicts, then the questions."""
        return *self.criteria, *(question.criterion for question in self.questions)

    def finished(self) -> "SurveyData":
        return self.take([row for row, paper in enumerate(self.papers) if paper.finished])

    def counts_as(self, labels: Labels, *classes: CountsAs) -> Mask:
        """Where `labels` count as one of `classes`."""
        width = max(map(len, self.columns_by_scale), default=0) + _SPARE
        lookup = np.zeros((len(self.criteria), width), dtype=bool)
        for scale, columns in self.columns_by_scale.items():
            lookup[columns, : len(scale)] = [label.counts_as in classes for label in scale]
        return lookup[np.arange(len(self.criteria)), labels]

    @cached_property
    def columns_by_scale(self) -> dict[Scale, list[int]]:
        sharing = defaultdict(list)
        for column, criterion in enumerate(self.criteria):
            sharing[criterion.scale].append(column)
        return dict(sharing)

    @cached_property
    def flawed(self) -> Mask:
        return self.counts_as(self.final, CountsAs.FLAWED)

    @cached_property
    def underspecified(self) -> Mask:
        return self.counts_as(self.final, CountsAs.UNDERSPECIFIED)

    @cached_property
    def met(self) -> Mask:
        return self.counts_as(self.final, CountsAs.CORRECT)

    @cached_property
    def applicable(self) -> Mask:
        return self.flawed | self.underspecified | self.met

    @cached_property
    def verdicts(self) -> tuple[Answers, ...]:
        """The verdict criteria, in the form that questions have."""
        found: dict[int, Answers] = {}
        for scale, columns in self.columns_by_scale.items():
            sides = {at: (self.first[:, at], self.second[:, at], self.final[:, at]) for at in columns}
            like = Answers.of(self.criteria[columns[0]], [label.label for label in scale], *sides[columns[0]])
            shared = like.values, like.categories, like.members, like.numbers
            found |= {at: Answers(self.criteria[at], *shared, *sides[at]) for at in columns}
        return tuple(found[at] for at in range(len(self.criteria)))

    @property
    def compared(self) -> list[Answers]:
        """All criteria on which reviewers can differ."""
        return [each for each in (*self.verdicts, *self.questions) if each.kind.can_be_disputed]

    @cached_property
    def readers(self) -> NDArray[np.int_]:
        """For each paper, the most reviewers that answered one criterion: 2, 1, or 0 for final labels alone."""
        first = np.column_stack([self.first, *(question.first for question in self.questions)])
        second = np.column_stack([self.second, *(question.second for question in self.questions)])
        return np.asarray(((first >= 0).astype(np.int8) + (second >= 0)).max(axis=1, initial=0))

    @cached_property
    def complete(self) -> Mask:
        """The papers with a final label for every verdict that is asked. Only they count in per-paper figures."""
        return np.asarray((self.final != NO_LABEL).all(axis=1))

    @cached_property
    def high_impact(self) -> Mask:
        return np.array([criterion.high_impact for criterion in self.criteria], dtype=bool)

    def hits(self, flawed_only: bool) -> Mask:
        """The pairs that tests, rates and histograms count."""
        return self.flawed if flawed_only else self.flawed | self.underspecified
