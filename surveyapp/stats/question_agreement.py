"""How far two reviewers agreed on a question. Every write-in counts as `other`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from surveyapp.stats.agreement import NO_PAIRS, Agreement, Interval, Weights, agreement_of, bootstrapped, defined
from surveyapp.stats.coefficients import Coefficients, from_margins, interval_alpha, interval_alpha_of_pairs
from surveyapp.stats.data import NO_LABEL, Answers, Labels
from surveyapp.stats.undefined import Undefined

_NO_FIXED_SCALE = Undefined("AC1 needs a fixed scale, so it is given for each option.")


@dataclass(frozen=True)
class OptionAgreement:
    """On whether to tick one of several choices."""

    option: str
    agreement: Agreement | Undefined


@dataclass(frozen=True)
class NumberAgreement:
    pairs: int
    observed: float  # the share within the tolerance, or both "not reported"
    observed_interval: Interval | Undefined
    both_reported: int  # the pairs behind alpha
    interval_alpha: float | Undefined
    interval_alpha_interval: Interval | Undefined


def on_choice(answers: Answers, weights: Weights) -> Agreement | Undefined:
    if answers.kind.takes_several:
        return _on_sets(answers, weights)
    places = np.where(answers.members.any(axis=1), answers.members.argmax(axis=1), NO_LABEL)
    criterion = answers.criterion
    order = range(len(criterion.options)) if criterion.ordered else ()
    return _of_places(answers, places, [category.name for category in answers.categories], weights, list(order))


def on_options(answers: Answers, weights: Weights) -> list[OptionAgreement]:
    if not answers.kind.takes_several:
        return []
    return [
        OptionAgreement(category.label, _of_places(answers, ~ticked, ["Ticked", "Not ticked"], weights, []))
        for category, ticked in zip(answers.categories, answers.members.T, strict=True)
    ]


def on_number(answers: Answers, weights: Weights) -> NumberAgreement | Undefined:
    paired, agreed = answers.paired, answers.paired & ~answers.differs
    if not paired.any():
        return NO_PAIRS
    numbers = np.column_stack([answers.numbers[answers.first], answers.numbers[answers.second]])
    both = ~np.isnan(numbers).any(axis=1)

    def observed(drawn: NDArray[np.float32]) -> list[NDArray[np.float64]]:
        with np.errstate(invalid="ignore"):
            return [np.divide(drawn @ agreed, drawn @ paired, dtype=float)]

    (on_observed,) = bootstrapped(weights, int(paired.sum()), 1, observed)
    (on_alpha,) = bootstrapped(
        weights,
        int(both.sum()),
        1,
        lambda drawn: [interval_alpha_of_pairs(numbers[both], drawn.T[both].T)],
    )
    return NumberAgreement(
        pairs=int(paired.sum()),
        observed=float(agreed.sum() / paired.sum()),
        observed_interval=on_observed,
        both_reported=int(both.sum()),
        interval_alpha=interval_alpha(numbers[both].tolist()),
        interval_alpha_interval=on_alpha,
    )


def _of_places(
    answers: Answers, places: NDArray[np.generic], names: list[str], weights: Weights, order: list[int]
) -> Agreement | Undefined:
    """`places` has the place in `names` of each distinct answer."""

    def side(given: Labels) -> Labels:
        return np.where(answers.paired, places[given], NO_LABEL).astype(np.int16)[:, None]

    return agreement_of(side(answers.first), side(answers.second), names, weights, order)


def _on_sets(answers: Answers, weights: Weights) -> Agreement | Undefined:
    """Each set of options is one label. They may be thousands, so there is no confusion matrix."""
    from scipy.sparse import csr_array

    if not (papers := int(answers.paired.sum())):
        return NO_PAIRS
    sets, place = np.unique(answers.members, axis=0, return_inverse=True)
    first, second = (place.ravel()[side[answers.paired]] for side in (answers.first, answers.second))
    ones, shape = np.ones(papers, dtype=np.float32), (len(sets), papers)
    gave = [csr_array((ones, (side, np.arange(papers))), shape) for side in (first, second)]  # [set, paper]

    def measure(drawn: NDArray[np.float32]) -> Coefficients:
        by_paper = drawn.T[answers.paired]
        rows, columns = ((side @ by_paper).T.astype(float) for side in gave)
        return from_margins(((first == second) @ by_paper).astype(float), rows, columns)

    found = measure(np.ones((1, len(answers.paired)), dtype=np.float32))
    on_observed, on_kappa, on_alpha = bootstrapped(weights, papers, 3, lambda drawn: measure(drawn)[:3])
    return Agreement(
        papers=papers,
        pairs=papers,
        observed=float(found.observed[0]),
        cohen_kappa=defined(found.cohen_kappa[0]),
        krippendorff_alpha=defined(found.krippendorff_alpha[0]),
        gwet_ac1=_NO_FIXED_SCALE,
        observed_interval=on_observed,
        cohen_kappa_interval=on_kappa,
        krippendorff_alpha_interval=on_alpha,
        gwet_ac1_interval=_NO_FIXED_SCALE,
        labels=[],
        confusion=[],
    )
