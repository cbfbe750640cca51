"""Agreement coefficients for labels, ordered labels and numbers."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surveyapp.stats.undefined import Undefined

ONE_LABEL = Undefined("Only one label was used, so agreement cannot be told from chance.")


class Coefficients(NamedTuple):
    """One value for each confusion matrix, NaN where it is undefined."""

    observed: NDArray[np.float64]
    cohen_kappa: NDArray[np.float64]
    krippendorff_alpha: NDArray[np.float64]
    gwet_ac1: NDArray[np.float64]


def coefficients(confusion: ArrayLike) -> Coefficients:
    """Two raters' agreement, for a stack of confusion matrices with one row and column for each label of the scale."""
    counts = np.asarray(confusion, dtype=np.float64)
    return from_margins(np.einsum("...ii", counts), np.einsum("...ij->...i", counts), np.einsum("...ij->...j", counts))


def cohen_kappa(confusion: ArrayLike) -> float | Undefined:
    """Of one confusion matrix that is not empty."""
    kappa = float(coefficients(confusion).cohen_kappa)
    return ONE_LABEL if np.isnan(kappa) else kappa


def from_margins(agreed: ArrayLike, rows: NDArray[np.float64], columns: NDArray[np.float64]) -> Coefficients:
    """The same from each matrix's trace, and how often each rater gave each label."""
    pairs = rows.sum(axis=-1)
    with np.errstate(divide="ignore", invalid="ignore"):
        observed = agreed / pairs
        chance_by_seat = (rows * columns).sum(axis=-1) / pairs**2
        chance_pooled = ((rows + columns) ** 2).sum(axis=-1) / (2 * pairs) ** 2
        chance_gwet = (1 - chance_pooled) / (rows.shape[-1] - 1)
        return Coefficients(
            observed,
            (observed - chance_by_seat) / (1 - chance_by_seat),
            1 - (1 - 1 / (2 * pairs)) * (1 - observed) / (1 - chance_pooled),
            (observed - chance_gwet) / (1 - chance_gwet),
        )


def ordinal_coefficients(confusion: ArrayLike) -> list[NDArray[np.float64]]:
    """Linear weighted kappa and ordinal alpha, for a stack of confusion matrices whose labels are in order."""
    counts = np.asarray(confusion, dtype=np.float64)
    rows, columns = counts.sum(axis=-1), counts.sum(axis=-2)
    pairs, totals = rows.sum(axis=-1), rows + columns
    places = np.arange(counts.shape[-1])
    steps = np.abs(places[:, None] - places)
    ranks = totals.cumsum(axis=-1) - totals / 2
    distances = (ranks[..., :, None] - ranks[..., None, :]) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        kappa = 1 - pairs * (counts * steps).sum(axis=(-2, -1)) / ((rows @ steps) * columns).sum(axis=-1)
        by_chance = np.einsum("...i,...ij,...j", totals, distances, totals)
        return [kappa, 1 - (2 * pairs - 1) * 2 * (counts * distances).sum(axis=(-2, -1)) / by_chance]


def interval_alpha(units: Iterable[Sequence[float]]) -> float | Undefined:
    """Krippendorff's alpha for numbers and any number of raters. Each unit lists its numbers, without gaps."""
    rated = [unit for unit in units if len(unit) >= 2]
    if not rated:
        return Undefined("No paper has numbers from two reviewers.")
    pooled = np.array([number for unit in rated for number in unit], dtype=float)
    if pooled.min() == pooled.max():
        return Undefined("Only one number was given, so agreement cannot be told from chance.")
    sizes = np.array([len(unit) for unit in rated])
    unit_of = np.repeat(np.arange(len(rated)), sizes)
    squares = np.bincount(unit_of, (pooled - (np.bincount(unit_of, pooled) / sizes)[unit_of]) ** 2)
    within = (sizes * squares / (sizes - 1)).sum() / len(pooled)
    return float(1 - within / pooled.var(ddof=1))


def interval_alpha_of_pairs(pairs: NDArray[np.float64], weights: NDArray[np.float32]) -> NDArray[np.float64]:
    """The same for two raters, once for each row of weights. NaN where it is undefined."""
    centred = pairs - np.median(pairs)
    terms = [np.full(len(pairs), 2), centred.sum(axis=1), (centred**2).sum(axis=1), (pairs[:, 0] - pairs[:, 1]) ** 2]
    given, total, squares, gaps = (weights.astype(float) @ np.column_stack(terms)).T
    with np.errstate(divide="ignore", invalid="ignore"):
        spread, within = squares - total**2 / given, gaps / given
        return np.where(spread > 1e-12 * squares, 1 - within * (given - 1) / spread, np.nan)


def krippendorff_alpha(units: Iterable[Iterable[Hashable]]) -> float | Undefined:
    """Nominal alpha for any number of raters. Each unit lists the labels that it was given, without gaps."""
    totals: Counter[Hashable] = Counter()
    disagreement = 0.0
    for unit in units:
        labels = Counter(unit)
        if (given := labels.total()) >= 2:
            totals += labels
            disagreement += _unlike_pairs(labels) / (given - 1)
    if not totals:
        return Undefined("No paper has labels from two reviewers.")
    if len(totals) == 1:
        return ONE_LABEL
    return 1 - (totals.total() - 1) * disagreement / _unlike_pairs(totals)


def _unlike_pairs(labels: Counter[Hashable]) -> int:
    return labels.total() ** 2 - sum(count**2 for count in labels.values())
