"""How far the two independent labels agreed, before any reconciling."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from surveyapp.checklist.types import CountsAs, Scale
from surveyapp.stats.coefficients import ONE_LABEL, Coefficients, coefficients
from surveyapp.stats.contingency import NOT_RESAMPLED, SEED
from surveyapp.stats.data import NO_LABEL, Labels, Mask, SurveyData
from surveyapp.stats.intervals import CONFIDENCE
from surveyapp.stats.undefined import Undefined

RESAMPLES = 1_000
FEWEST_PAPERS_FOR_INTERVAL = 5
# Krippendorff's lowest alpha for tentative conclusions. AC1 must be low as well, or the cause is a rare label.
WEAK_AGREEMENT = 0.667

NO_PAIRS = Undefined("No pair has independent labels from two reviewers.")


@dataclass(frozen=True)
class Interval:
    low: float
    high: float


@dataclass(frozen=True)
class Agreement:
    papers: int
    pairs: int
    observed: float
    cohen_kappa: float | Undefined
    krippendorff_alpha: float | Undefined
    gwet_ac1: float | Undefined
    observed_interval: Interval | Undefined
    cohen_kappa_interval: Interval | Undefined
    krippendorff_alpha_interval: Interval | Undefined
    gwet_ac1_interval: Interval | Undefined
    labels: list[str]
    confusion: list[list[int]]  # a row for each label of the first reviewer, a column for each of the second

    @property
    def weak(self) -> bool:
        alpha, ac1 = self.krippendorff_alpha, self.gwet_ac1
        if isinstance(alpha, Undefined) or isinstance(ac1, Undefined) or self.papers < FEWEST_PAPERS_FOR_INTERVAL:
            return False
        return max(alpha, ac1) < WEAK_AGREEMENT

    @property
    def commonest_mix_up(self) -> tuple[str, str, int] | None:
        """The two labels that were most often set against each other, and how often."""
        both_ways = np.triu(np.array(self.confusion) + np.array(self.confusion).T, 1)
        row, column = np.unravel_index(both_ways.argmax(), both_ways.shape)
        return (self.labels[row], self.labels[column], int(both_ways.max())) if both_ways.any() else None


@dataclass(frozen=True)
class SharedScale:
    """Agreement pooled over the criteria that have one scale."""

    criteria: list[str]
    agreement: Agreement | Undefined


@dataclass(frozen=True)
class ReviewerPair:
    reviewers: tuple[str, str]
    agreement: Agreement


@dataclass(frozen=True)
class SurveyAgreement:
    overall: Agreement | Undefined
    scales: list[SharedScale]  # the most used first
    reviewer_pairs: list[ReviewerPair]  # over the criteria of the most used scale


@dataclass(frozen=True)
class Reconciliation:
    papers: int
    pairs: int
    papers_with_disagreement: int
    disagreements: int
    flaws_missed_by_one: int


def independently_rated(data: SurveyData) -> SurveyData:
    """The papers that agreement is about, in an order that depends on their independent labels alone.

    So the same labels draw the same resamples, whatever order the papers were added in.
    """
    rated = np.flatnonzero(_paired(data.first, data.second).any(axis=1))
    rows = [int(row) for row in rated if not data.papers[row].calibration]
    return data.take(sorted(rows, key=lambda row: (data.first[row].tobytes(), data.second[row].tobytes())))


def measure_agreement(data: SurveyData, *, resample: bool) -> tuple[list[Agreement | Undefined], SurveyAgreement]:
    """Agreement for each criterion, and over the survey. `data` comes from `independently_rated`."""
    weights = _weights(len(data.papers)) if resample else None

    def over(columns: Sequence[int]) -> Agreement | Undefined:
        return _agreement(data.first[:, columns], data.second[:, columns], data.criteria[columns[0]].scale, weights)

    sharing = defaultdict(list)
    for column, criterion in enumerate(data.criteria):
        sharing[criterion.scale].append(column)
    shared = sorted(sharing.values(), key=len, reverse=True)
    scales = [SharedScale([data.criteria[column].code for column in columns], over(columns)) for columns in shared]
    overall = scales[0].agreement if len(scales) == 1 else Undefined("The criteria do not all share one scale.")
    pairs = _reviewer_pairs(data, shared[0]) if resample and shared else []
    each = [over([column]) for column in range(len(data.criteria))]
    return each, SurveyAgreement(overall if data.papers else NO_PAIRS, scales, pairs)


def count_reconciliation(data: SurveyData) -> Reconciliation | Undefined:
    """`data` comes from `independently_rated`."""
    if not data.papers:
        return NO_PAIRS
    paired = _paired(data.first, data.second)
    differs = paired & (data.first != data.second)
    affected = (CountsAs.FLAWED, CountsAs.UNDERSPECIFIED)
    seen_by_one = data.counts_as(data.first, *affected) != data.counts_as(data.second, *affected)
    return Reconciliation(
        papers=len(data.papers),
        pairs=int(paired.sum()),
        papers_with_disagreement=int(differs.any(axis=1).sum()),
        disagreements=int(differs.sum()),
        flaws_missed_by_one=int((paired & seen_by_one & data.flawed).sum()),
    )


def _paired(first: Labels, second: Labels) -> Mask:
    return np.asarray((first != NO_LABEL) & (second != NO_LABEL))


def _reviewer_pairs(data: SurveyData, columns: Sequence[int]) -> list[ReviewerPair]:
    """A pair's matrix has one reviewer in its rows, whichever seat they had."""
    if data.seats is None:
        return []
    seats, paired = data.seats[:, columns], _paired(data.first, data.second)[:, columns]
    swapped = seats[..., 0] > seats[..., 1]
    first = np.where(swapped, data.second[:, columns], data.first[:, columns])
    second = np.where(swapped, data.first[:, columns], data.second[:, columns])
    # A successor may have answered a recheck, so one paper can belong to several pairs.
    pair_of = np.where(paired, seats.min(axis=2) * len(data.reviewers) + seats.max(axis=2), -1)
    rows_of = defaultdict(list)
    for row, pairs in enumerate(pair_of.tolist()):
        for pair in set(pairs) - {-1}:
            rows_of[pair].append(row)
    measured = []
    for pair, rows in sorted(rows_of.items(), key=lambda item: (-len(item[1]), item[0])):
        theirs = np.where(pair_of[rows] == pair, first[rows], np.int16(NO_LABEL))
        if found := _agreement(theirs, second[rows], data.criteria[columns[0]].scale, _weights(len(rows))):
            one, other = divmod(pair, len(data.reviewers))
            measured.append(ReviewerPair((data.reviewers[one], data.reviewers[other]), found))
    return measured


def _weights(papers: int) -> NDArray[np.float32]:
    """How often each paper is drawn, with a row for each resample."""
    if papers < FEWEST_PAPERS_FOR_INTERVAL:
        return np.zeros((0, papers), dtype=np.float32)
    drawn = np.random.default_rng(SEED).integers(papers, size=(RESAMPLES, papers), dtype=np.int32)
    drawn += np.arange(RESAMPLES, dtype=np.int32)[:, None] * papers
    return np.bincount(drawn.ravel(), minlength=drawn.size).astype(np.float32).reshape(drawn.shape)


def _agreement(
    first: Labels, second: Labels, scale: Scale, weights: NDArray[np.float32] | None
) -> Agreement | Undefined:
    size, paired = len(scale), _paired(first, second)
    if not paired.any():
        return NO_PAIRS
    cells = (np.nonzero(paired)[0] * size + first[paired]) * size + second[paired]
    by_paper = np.bincount(cells, minlength=len(first) * size**2).reshape(len(first), size**2)
    confusion = by_paper.sum(axis=0).reshape(size, size)
    papers = int(paired.any(axis=1).sum())
    found = coefficients(confusion)
    values = [ONE_LABEL if np.isnan(value) else float(value) for value in found]

    intervals: list[Interval | Undefined]
    if weights is None:
        intervals = [NOT_RESAMPLED] * len(Coefficients._fields)
    elif papers < FEWEST_PAPERS_FOR_INTERVAL:
        intervals = [Undefined(f"An interval needs {FEWEST_PAPERS_FOR_INTERVAL} papers.")] * len(Coefficients._fields)
    else:
        resampled = coefficients((weights @ by_paper.astype(np.float32)).reshape(RESAMPLES, size, size))
        intervals = [_percentiles(draws) for draws in resampled]
    _, kappa, alpha, ac1 = values
    on_observed, on_kappa, on_alpha, on_ac1 = intervals
    return Agreement(
        papers=papers,
        pairs=len(cells),
        observed=float(found.observed),
        cohen_kappa=kappa,
        krippendorff_alpha=alpha,
        gwet_ac1=ac1,
        observed_interval=on_observed,
        cohen_kappa_interval=on_kappa,
        krippendorff_alpha_interval=on_alpha,
        gwet_ac1_interval=on_ac1,
        labels=[label.name for label in scale],
        confusion=confusion.tolist(),
    )


def _percentiles(draws: NDArray[np.float64]) -> Interval | Undefined:
    """Resamples in which a coefficient is undefined are set aside."""
    defined = np.sort(draws[~np.isnan(draws)])
    if len(defined) < RESAMPLES / 2:
        return ONE_LABEL
    tail = round((len(defined) - 1) * (1 - CONFIDENCE) / 2)
    return Interval(float(defined[tail]), float(defined[-1 - tail]))
