"""Tables of agreement before reconciling."""

from dataclasses import replace

from surveyapp import text
from surveyapp.reports.grid import WITH_INTERVAL, Cell, Column, Grid, count, decimal, label, words
from surveyapp.reports.tables.cells import CRITERION, named, titled, without
from surveyapp.stats.agreement import RESAMPLES, Agreement, ReviewerPair
from surveyapp.stats.questions import ChoiceResult
from surveyapp.stats.report import CriterionResult, Report
from surveyapp.stats.undefined import Undefined

_COEFFICIENTS = {
    "observed": "Observed",
    "cohen_kappa": "Cohen's κ",
    "krippendorff_alpha": "Krippendorff's α",
    "gwet_ac1": "Gwet's AC1",
}
_AGREEMENT = (Column("Pairs"), *(Column(title, parts=WITH_INTERVAL) for title in _COEFFICIENTS.values()))
_BOOTSTRAP = f"Brackets hold 95% intervals from {RESAMPLES:,} seeded resamples of the papers."


def agreement(report: Report) -> Grid | None:
    if not any(each.agreement for each in report.criteria):
        return None
    rows = [named(each) + _agreement_cells(each.agreement) for each in report.criteria]
    notes = [_BOOTSTRAP]
    shared = report.agreement.scales[0]
    sums = [words("All"), words(""), *_agreement_cells(shared.agreement)]
    if not report.agreement.overall:
        sums = [words("Pooled"), words("Criteria with the most used scale"), *sums[2:]]
        notes.append(f"Scales differ, so the last row covers only {text.listing(shared.criteria)}.")
    return Grid("agreement", "Agreement before reconciling", [*CRITERION, *_AGREEMENT], rows, sums, notes, stub=2)


def on_questions(report: Report) -> Grid | None:
    if not any(each.agreement for each in report.choices):
        return None
    rows = []
    for each in report.choices:
        rows.append([titled(each), words("The whole set" if each.several else ""), *_agreement_cells(each.agreement)])
        rows += [[titled(each), words(one.option), *_agreement_cells(one.agreement)] for one in each.option_agreement]
    notes = ["Over the papers on which both reviewers answered. Every write-in counts as “other”.", _BOOTSTRAP]
    columns = [label("Question"), label("Option"), *_AGREEMENT]
    return Grid("question-agreement", "Agreement on choices before reconciling", columns, rows, notes=notes, stub=2)


def on_ordered(report: Report) -> Grid | None:
    criteria: list[CriterionResult | ChoiceResult] = [*report.criteria, *report.choices]
    rows = [
        [
            *named(each),
            count(found.ordered_pairs),
            decimal(found.weighted_kappa, found.weighted_kappa_interval),
            decimal(found.ordinal_alpha, found.ordinal_alpha_interval),
        ]
        for each in criteria
        if (found := each.agreement) and isinstance(found.ordered_pairs, int)
    ]
    titles = ("Weighted κ", "Ordinal α")
    columns = [*CRITERION, Column("Pairs"), *(Column(title, parts=WITH_INTERVAL) for title in titles)]
    notes = ["The weights are linear. Pairs with N/A or a write-in are left out.", _BOOTSTRAP]
    return (
        Grid("ordinal-agreement", "Agreement on ordered answers", columns, rows, notes=notes, stub=2) if rows else None
    )


def on_numbers(report: Report) -> Grid | None:
    rows = [
        [
            *named(each),
            count(found.pairs),
            decimal(found.observed, found.observed_interval),
            count(found.both_reported),
            decimal(found.interval_alpha, found.interval_alpha_interval),
        ]
        for each in report.numbers
        if (found := each.agreement)
    ]
    columns = [*CRITERION, Column("Pairs"), Column("Observed", parts=WITH_INTERVAL), Column("Both reported")]
    columns.append(Column("Interval α", parts=WITH_INTERVAL))
    notes = ["Numbers within the tolerance agree. α covers the pairs in which both gave a number.", _BOOTSTRAP]
    return Grid("number-agreement", "Agreement on numbers", columns, rows, notes=notes, stub=2) if rows else None


def reviewer_pairs(report: Report) -> Grid | None:
    if not (pairs := report.agreement.reviewer_pairs):
        return None
    rows = [
        [*map(words, pair.reviewers), count(pair.agreement.papers), *_agreement_cells(pair.agreement)] for pair in pairs
    ]
    notes = [_BOOTSTRAP]
    if not report.agreement.overall:
        notes.append(f"Over {text.listing(report.agreement.scales[0].criteria)}, which share a scale.")
    columns = [label("Reviewer"), label("Partner"), Column("Papers"), *_AGREEMENT]
    return Grid("reviewer-pairs", "Agreement of each pair of reviewers", columns, rows, notes=notes, stub=2)


def confusion(report: Report) -> Grid | None:
    if not report.agreement.scales or not (shared := report.agreement.scales[0]).agreement:
        return None
    over = [] if report.agreement.overall else [f"Over {text.listing(shared.criteria)}, which share a scale."]
    return replace(confusion_of(shared.agreement), notes=over)


def pair_confusion(pair: ReviewerPair) -> Grid:
    title = f"Confusion matrix of {text.listing(pair.reviewers)}"
    return replace(confusion_of(pair.agreement, pair.reviewers), title=title)


def confusion_of(found: Agreement, sides: tuple[str, str] = ("First seat", "Second seat")) -> Grid:
    columns = [label(sides[0]), *(Column(name, sides[1]) for name in found.labels)]
    rows = [
        [words(name), *(replace(count(pairs), strong=at == row) for at, pairs in enumerate(found.confusion[row]))]
        for row, name in enumerate(found.labels)
    ]
    return Grid("confusion", "Confusion matrix", columns, rows)


def _agreement_cells(found: Agreement | Undefined) -> list[Cell]:
    if not found:
        return without(found, len(_AGREEMENT))
    return [
        count(found.pairs),
        *(decimal(getattr(found, key), getattr(found, f"{key}_interval")) for key in _COEFFICIENTS),
    ]
