"""The k rule for questions and scores: what an anonymous report leaves out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from surveyapp.stats.anonymity import DEFAULT_K
from surveyapp.stats.measurements import Bin, Summary
from surveyapp.stats.questions import ChoiceResult, GroupSummary, NumberResult, QuestionResult
from surveyapp.stats.report import Report
from surveyapp.stats.scores import ScoreResult
from surveyapp.stats.subjects import AnswerTest
from surveyapp.stats.undefined import Undefined

TOO_FEW = Undefined("Withheld, because it would rest on too few papers.")
_ONE_PAPERS_OWN = Undefined("Withheld, because it can be one paper's own number.")
_NO_TESTS = [AnswerTest("", TOO_FEW, TOO_FEW)]


def withhold(report: Report, k: int = DEFAULT_K) -> Report:
    """The report without any figure of a question or score that rests on fewer than k papers.

    One small group takes all groups with it, since subtracting the others from the whole would give it back.
    """
    return replace(
        report,
        questions=[_question(each, k) for each in report.questions],
        scores=[_score(each, k) for each in report.scores if not _any_small([each.papers], k)],
    )


def coarse(bins: Sequence[Bin], k: int) -> list[Bin]:
    """Neighbours joined until each holds k papers. The outer ends are open, so that no extreme shows."""
    joined: list[Bin] = []
    for part in bins:
        if joined and joined[-1].papers < k:
            joined[-1] = Bin(joined[-1].low, part.high, joined[-1].papers + part.papers)
        else:
            joined.append(part)
    if len(joined) > 1 and joined[-1].papers < k:
        joined[-2:] = [Bin(joined[-2].low, None, joined[-2].papers + joined[-1].papers)]
    if len(joined) < 2:
        return []
    return [replace(joined[0], low=None), *joined[1:-1], replace(joined[-1], high=None)]


def _any_small(sizes: Iterable[int], k: int) -> bool:
    return any(0 < size < k for size in sizes)


def _question(each: QuestionResult, k: int) -> QuestionResult:
    if isinstance(each, ChoiceResult):
        return _choice(each, k)
    return _number(each, k) if isinstance(each, NumberResult) else each


def _choice(each: ChoiceResult, k: int) -> ChoiceResult:
    if each.agreement and each.agreement.pairs < k:
        each = replace(each, agreement=TOO_FEW, option_agreement=[])
    if _any_small((group.asked for group in each.groups), k):
        each = replace(each, groups=[], tests=_NO_TESTS)
    return replace(each, counts={}, shares=[]) if _any_small([each.asked], k) else each


def _number(each: NumberResult, k: int) -> NumberResult:
    def mean_only(found: NumberResult | GroupSummary) -> Summary:
        own = _ONE_PAPERS_OWN
        mean = TOO_FEW if _any_small([found.reported], k) else found.mean
        return Summary(found.reported, own, mean, own, own, own, own)

    if each.agreement and each.agreement.both_reported < k:
        each = replace(each, agreement=TOO_FEW)
    if _any_small((size for group in each.groups for size in (group.asked, group.reported)), k):
        each = replace(each, groups=[], tests=_NO_TESTS)
    groups = [replace(group, **vars(mean_only(group))) for group in each.groups]
    return replace(each, **vars(mean_only(each)), groups=groups, histogram=coarse(each.histogram, k))


def _score(each: ScoreResult, k: int) -> ScoreResult:
    return replace(each, groups=[], test=TOO_FEW) if _any_small((group.papers for group in each.groups), k) else each
