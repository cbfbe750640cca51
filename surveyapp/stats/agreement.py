"""How far the two independent labels agreed, before any reconciling."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from surveyapp.checklist.types import CountsAs, CriterionSpec
from surveyapp.stats.coefficients import ONE_LABEL, coefficients, ordinal_coefficients
from surveyapp.stats.contingency import NOT_RESAMPLED, SEED
from surveyapp.stats.data import NO_LABEL, Labels, Mask, SurveyData
from surveyapp.stats.intervals import CONFIDENCE
from surveyapp.stats.undefined import Undefined

RESAMPLES = 1_000
FEWEST_PAPERS_FOR_INTERVAL = 5
# Krippendorff's lowest alpha for tentative conclusions. AC1 must be low as well, or the cause is a rare label.
WEAK_AGREEMENT = 0.667

NO_PAIRS = Undefined("No pair has independent labels from two reviewers.")
NOT_ORDERED = Undefined("The answers are not in an order.")

Weights = NDArray[np.float32] | None  # how often each resample draws each paper; None if there is no resampling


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
    ordered_pairs: int | Undefined = NOT_ORDERED  # those in which neither answer stands outside the order
    weighted_kappa: float | Undefined = NOT_ORDERED
    ordinal_alpha: float | Undefined = NOT_ORDERED
    weighted_kappa_interval: Interval | Undefined = NOT_ORDERED
    ordinal_alpha_interval: Interval | Undefined = NOT_ORDERED

    @property
    def weak(self) -> bool:
        alpha, ac1 = self.krippendorff_alpha, self.gwet_ac1
        if isinstance(alpha, Undefined) or isinstance(ac1, Undefined) or self.papers < FEWEST_PAPERS_FOR_INTERVAL:
            return False
        return max(alpha, ac1) < WEAK_AGREEMENT

    @property
    def commonest_mix_up(self) -> tuple[str, str, int] | None:
        """The two labels that were most often set against each other, and how often."""
        if not self.confusion:
            return None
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
    rows = [int(row) for row in np.flatnonzero(data.readers == 2) if not data.papers[row].calibration]
    sides = [side for each in data.questions if each.kind.can_be_disputed for side in (each.first, each.second)]
    labels = np.column_stack([data.first, data.second])
    answers = np.column_stack([labels[:, :0], *sides])
    return data.take(sorted(rows, key=lambda row: (labels[row].tobytes(), answers[row].tobytes())))


def measure_agreement(
    data: SurveyData, *, resample: bool, weights: Weights = None
) -> tuple[list[Agreement | Undefined], SurveyAgreement]:
    """Agreement for each verdict criterion, and over all of them. `data` comes from `independently_rated`.

    `weights` are its `resamples`, if the caller has them already.
    """
    if not data.criteria:
        return [], SurveyAgreement(Undefined("The checklist has only questions, which are not pooled."), [], [])
    if resample and weights is None:
        weights = resamples(len(data.papers))
    over = partial(pooled, data, weights)
    shared = sorted(data.columns_by_scale.values(), key=len, reverse=True)
    scales = [SharedScale([data.criteria[column].code for column in columns], over(columns)) for columns in shared]
    overall = scales[0].agreement if len(scales) == 1 else Undefined("The criteria do not all share one scale.")
    pairs = _reviewer_pairs(data, shared[0]) if resample else []
    each = [over([column]) for column in range(len(data.criteria))]
    return each, SurveyAgreement(overall if data.papers else NO_PAIRS, scales, pairs)


def pooled(data: SurveyData, weights: Weights, columns: Sequence[int]) -> Agreement | Undefined:
    """Agreement over these verdict criteria, which have one scale."""
    criteria = [data.criteria[column] for column in columns]
    order = _order(criteria[0]) if all(criterion.ordered for criterion in criteria) else []
    return agreement_of(data.first[:, columns], data.second[:, columns], _names(criteria[0]), weights, order)


def count_reconciliation(data: SurveyData) -> Reconciliation | Undefined:
    """`data` comes from `independently_rated`."""
    pairs = sum(int(each.paired.sum()) for each in data.compared)
    if not pairs:
        return NO_PAIRS
    differs = np.column_stack([each.differs for each in data.compared])
    affected = (CountsAs.FLAWED, CountsAs.UNDERSPECIFIED)
    seen_by_one = data.counts_as(data.first, *affected) != data.counts_as(data.second, *affected)
    return Reconciliation(
        papers=len(data.papers),
        pairs=pairs,
        papers_with_disagreement=int(differs.any(axis=1).sum()),
        disagreements=int(differs.sum()),
        flaws_missed_by_one=int((_paired(data.first, data.second) & seen_by_one & data.flawed).sum()),
    )


def _names(criterion: CriterionSpec) -> list[str]:
    return [label.name for label in criterion.scale]


def _order(criterion: CriterionSpec) -> list[int]:
    return [place for place, label in enumerate(criterion.scale) if label.counts_as != CountsAs.NOT_APPLICABLE]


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
    measured, resamples_of = [], lru_cache(maxsize=1)(resamples)  # pairs with equally many papers come in a row
    for pair, rows in sorted(rows_of.items(), key=lambda item: (-len(item[1]), item[0])):
        theirs = np.where(pair_of[rows] == pair, first[rows], np.int16(NO_LABEL))
        if found := agreement_of(theirs, second[rows], _names(data.criteria[columns[0]]), resamples_of(len(rows))):
            one, other = divmod(pair, len(data.reviewers))
            measured.append(ReviewerPair((data.reviewers[one], data.reviewers[other]), found))
    return measured


def resamples(papers: int) -> NDArray[np.float32]:
    """How often each paper is drawn, with a row for each resample."""
    if papers < FEWEST_PAPERS_FOR_INTERVAL:
        return np.zeros((0, papers), dtype=np.float32)
    drawn = np.random.default_rng(SEED).integers(papers, size=(RESAMPLES, papers), dtype=np.int32)
    drawn += np.arange(RESAMPLES, dtype=np.int32)[:, None] * papers
    times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
    return times.astype(np.float32, order="F")  # each paper's draws lie together, as adding up papers needs them


def agreement_of(
    first: Labels, second: Labels, names: list[str], weights: Weights, order: Sequence[int] = ()
) -> Agreement | Undefined:
    """From [paper, criterion] places in `names`. `order` has the places of the labels that are in an order."""
    size, paired = len(names), _paired(first, second)
    if not paired.any():
        return NO_PAIRS
    cells = first[paired].astype(np.intp) * size + second[paired]
    confusion = np.bincount(cells, minlength=size**2).reshape(size, size)
    papers = int(paired.any(axis=1).sum())

    def measure(matrices: NDArray[np.generic]) -> list[NDArray[np.float64]]:
        ordinal = ordinal_coefficients(matrices[..., order, :][..., order]) if order else []
        return [*coefficients(matrices), *ordinal]

    def resampled(drawn: NDArray[np.float32]) -> list[NDArray[np.float64]]:
        from scipy.sparse import csr_array

        used = np.flatnonzero(confusion)  # of a long list of options, most cells are empty
        places = np.searchsorted(used, cells) * len(first) + np.nonzero(paired)[0]
        by_paper = np.bincount(places, minlength=len(used) * len(first)).reshape(len(used), len(first))
        matrices = np.zeros((size**2, RESAMPLES), dtype=np.float32)
        matrices[used] = csr_array(by_paper.astype(np.float32)) @ drawn.T
        return measure(matrices.T.reshape(RESAMPLES, size, size))

    observed, *values = measure(confusion)
    kappa, alpha, ac1, *ordinal = map(defined, values)
    on_observed, on_kappa, on_alpha, on_ac1, *on_ordinal = bootstrapped(weights, papers, len(values) + 1, resampled)
    found = Agreement(
        papers=papers,
        pairs=len(cells),
        observed=float(observed),
        cohen_kappa=kappa,
        krippendorff_alpha=alpha,
        gwet_ac1=ac1,
        observed_interval=on_observed,
        cohen_kappa_interval=on_kappa,
        krippendorff_alpha_interval=on_alpha,
        gwet_ac1_interval=on_ac1,
        labels=names,
        confusion=confusion.tolist(),
    )
    if not order:
        return found
    if not (in_order := int(confusion[np.ix_(order, order)].sum())):
        ordinal = [Undefined("In every pair, an answer stands outside the order.")] * 2
    return replace(
        found,
        ordered_pairs=in_order,
        weighted_kappa=ordinal[0],
        ordinal_alpha=ordinal[1],
        weighted_kappa_interval=on_ordinal[0],
        ordinal_alpha_interval=on_ordinal[1],
    )


def defined(coefficient: NDArray[np.float64]) -> float | Undefined:
    return ONE_LABEL if np.isnan(coefficient) else float(coefficient)


def bootstrapped(
    weights: Weights, papers: int, size: int, measure: Callable[[NDArray[np.float32]], Sequence[NDArray[np.float64]]]
) -> list[Interval | Undefined]:
    """An interval for each of the `size` coefficients that `measure` gives for the resamples."""
    if weights is None:
        return [NOT_RESAMPLED] * size
    if papers < FEWEST_PAPERS_FOR_INTERVAL:
        return [Undefined(f"An interval needs {FEWEST_PAPERS_FOR_INTERVAL} papers.")] * size
    return [_percentiles(draws) for draws in measure(weights)]


def _percentiles(draws: NDArray[np.float64]) -> Interval | Undefined:
    """Resamples in which a coefficient is undefined are set aside."""
    kept = np.sort(draws[~np.isnan(draws)])
    if len(kept) < RESAMPLES / 2:
        return ONE_LABEL
    tail = round((len(kept) - 1) * (1 - CONFIDENCE) / 2)
    return Interval(float(kept[tail]), float(kept[-1 - tail]))
