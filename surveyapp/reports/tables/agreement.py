"""Tables of agreement before reconciling."""

from dataclasses import replace

from surveyapp import text
from surveyapp.reports.grid import WITH_INTERVAL, Cell, Column, Grid, count, decimal, label, words
from surveyapp.reports.tables.cells import CRITERION, named, without
from surveyapp.stats.agreement import RESAMPLES, Agreement, ReviewerPair
from surveyapp.stats.report import Report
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
    if not report.reconciliation:
        return None
    rows = [named(each) + _agreement_cells(each.agreement) for each in report.criteria]
    notes = [_BOOTSTRAP]
    shared = report.agreement.scales[0]
    sums = [words("All"), words(""), *_agreement_cells(shared.agreement)]
    if not report.agreement.overall:
        sums = [words("Pooled"), words("Criteria with the most used scale"), *sums[2:]]
        notes.append(f"Scales differ, so the last row covers only {text.listing(shared.criteria)}.")
    return Grid("agreement", "Agreement before reconciling", [*CRITERION, *_AGREEMENT], rows, sums, notes, stub=2)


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
