"""What a report is computed from: the outcomes of a survey, as arrays with one row for each paper."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from surveyapp.checklist.types import CountsAs, CriterionSpec

NO_LABEL = -1

Labels = NDArray[np.int16]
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


@dataclass(frozen=True, eq=False)
class SurveyData:
    """`first`, `second` and `final` have a column for each criterion and hold positions in its scale.

    NO_LABEL in `first` and `second` is a pair without independent labels: unrevealed, or imported as final only.
    NO_LABEL in `final`, on a finished paper, is a recheck that is not settled.
    """

    criteria: tuple[CriterionSpec, ...]
    papers: tuple[PaperFacts, ...]
    first: Labels
    second: Labels
    final: Labels
    seats: NDArray[np.int32] | None = None  # [paper, criterion, seat]: who gave the label, as a place in `reviewers`
    reviewers: tuple[str, ...] = ()

    def take(self, rows: Sequence[int]) -> "SurveyData":
        index = np.asarray(rows, dtype=np.intp)
        return replace(
            self,
            papers=tuple(self.papers[row] for row in rows),
            first=self.first[index],
            second=self.second[index],
            final=self.final[index],
            seats=None if self.seats is None else self.seats[index],
        )

    def finished(self) -> "SurveyData":
        return self.take([row for row, paper in enumerate(self.papers) if paper.finished])

    def counts_as(self, labels: Labels, *classes: CountsAs) -> Mask:
        """Where `labels` count as one of `classes`."""
        # The spare last column is where NO_LABEL lands.
        width = max((len(criterion.scale) for criterion in self.criteria), default=0) + 1
        lookup = np.zeros((len(self.criteria), width), dtype=bool)
        for column, criterion in enumerate(self.criteria):
            lookup[column, : len(criterion.scale)] = [label.counts_as in classes for label in criterion.scale]
        return lookup[np.arange(len(self.criteria)), labels]

    @cached_property
    def flawed(self) -> Mask:
        return self.counts_as(self.final, CountsAs.FLAWED)

    @cached_property
    def underspecified(self) -> Mask:
        return self.counts_as(self.final, CountsAs.UNDERSPECIFIED)

    @cached_property
    def applicable(self) -> Mask:
        return self.flawed | self.underspecified | self.counts_as(self.final, CountsAs.CORRECT)

    @cached_property
    def complete(self) -> Mask:
        """The papers with a final label for every criterion. Only they count in per-paper figures."""
        return np.asarray((self.final != NO_LABEL).all(axis=1))

    @cached_property
    def high_impact(self) -> Mask:
        return np.array([criterion.high_impact for criterion in self.criteria], dtype=bool)

    def hits(self, flawed_only: bool) -> Mask:
        """The pairs that tests, rates and histograms count."""
        return self.flawed if flawed_only else self.flawed | self.underspecified
