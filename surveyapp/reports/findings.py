"""The few things that a reader should take away from a report, in plain sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

from surveyapp.reports import question_findings
from surveyapp.reports.explanations import NO_EVIDENCE, holm_p, rate_contrast, weak_criteria
from surveyapp.reports.numbers import decimal, percent, percent_range
from surveyapp.reports.question_findings import commonest_answer, mean_score, slope, typical_number
from surveyapp.stats.baseline import Comparison
from surveyapp.stats.contingency import (
    AnyTest,
    is_rough,
    is_significant,
)
from surveyapp.stats.report import CriterionResult, Report
from surveyapp.stats.undefined import Undefined
from surveyapp.text import listing, plural

_NAMED = 4  # criteria that one finding spells out


@dataclass(frozen=True)
class Finding:
    topic: str
    headline: str
    detail: str
    examples: Sequence[str] = ()  # shown between the two

    def __str__(self) -> str:
        return " ".join([self.headline, *self.examples, self.detail]).strip()


def findings(report: Report) -> list[Finding]:
    found: list[Finding | None] = []
    if report.papers and report.criteria:
        found += [_how_many(report), _commonest(report), _differences(report), _trends(report)]
    if report.papers:
        found += [
            _listed("answers", "The commonest answers.", [commonest_answer(report, each) for each in report.choices]),
            _listed("numbers", "The numbers that papers report.", list(map(typical_number, report.numbers))),
            _listed(
                "scores", "Scores: the share of criteria that a paper meets.", list(map(mean_score, report.scores))
            ),
            _question_differences(report),
            _question_trends(report),
            _option_differences(report),
        ]
    return [finding for finding in (*found, _agreement(report)) if finding]


def against_baseline(comparison: Comparison) -> Finding:
    tested = [each for each in comparison.criteria if each.test]
    if not tested:
        why = "No criterion has rates to compare." if comparison.criteria else "No criterion code is in both."
        return Finding("baseline", "Nothing can be tested against this baseline.", why)
    differing = [each for each in tested if is_significant(each.test)]
    if not differing:
        detail = f"None of {plural(len(tested), 'test')} survives Holm's adjustment. {NO_EVIDENCE}: see the intervals."
        return Finding("baseline", "No significant difference from the baseline.", detail)
    parts = [
        f"{each.code}: {percent(each.survey.rate.value)} here against {percent(each.baseline.rate.value)}, "
        f"as the share of applicable papers {comparison.rated}"
        for each in differing
        if each.survey.rate and each.baseline.rate
    ]
    headline = f"{plural(len(differing), 'criterion differs', 'criteria differ')} from the baseline."
    return Finding("baseline", headline, "Different reviewers may explain a difference too.", _some(parts))


def _listed(topic: str, headline: str, parts: Sequence[str]) -> Finding | None:
    return Finding(topic, headline, "", _some(list(filter(None, parts)))) if any(parts) else None


def _how_many(report: Report) -> Finding | None:
    papers, flaws, high = report.per_paper.papers, report.per_paper.all, report.per_paper.high_impact
    if isinstance(mean := flaws.counted_mean, Undefined):
        return None
    hit = papers - flaws.without_flaw
    headline = f"{hit:,} of {plural(papers, 'paper')} {'has' if hit == 1 else 'have'} at least one flaw."
    detail = f"On average a paper is {report.counted_in_full} on {decimal(mean, 1)} of {len(report.criteria)} criteria."
    if high and not isinstance(high.counted_mean, Undefined):
        with_one = plural(papers - high.without_flaw, "paper has", "papers have")
        detail += f" {with_one} a high-impact flaw (mean {decimal(high.counted_mean, 1)})."
    return Finding("papers", headline, detail)


def _commonest(report: Report) -> Finding | None:
    def hits(each: CriterionResult) -> int:
        return report.tally(each.overall).hits

    ranked = sorted(filter(hits, report.by_prevalence()), key=hits, reverse=True)
    if not ranked or not (rate := ranked[0].overall.rate):
        return None
    top, following = ranked[0], ranked[1:3]
    tied = bool(following) and hits(following[0]) == hits(top)
    papers = plural(report.tally(top.overall).total, "paper" if report.of_all else "applicable paper")
    one = hits(top) == 1
    verb = (
        f"{'meets' if one else 'meet'} it" if report.met else f"{'is' if one else 'are'} {report.counted_in_full} on it"
    )
    detail = f"{hits(top):,} of {papers} {verb} ({percent(rate.value)}, 95% interval {percent_range(rate)})."
    if following:
        runners_up = [f"{each.code} ({plural(hits(each), 'paper')})" for each in following]
        detail += f" Next: {listing(runners_up)}."
    if report.met:
        subject = "One of the criteria met most often" if tied else "The criterion met most often"
        return Finding("prevalence", f"{subject} is {_name(top)}.", detail)
    return Finding(
        "prevalence", f"{'One of the commonest flaws' if tied else 'The commonest flaw'} is {_name(top)}.", detail
    )


def _differences(report: Report) -> Finding | None:
    if report.option_tests:
        return None
    by = report.grouping
    tested = [(each, each.test) for each in report.criteria if each.test]
    if not tested:
        reasons = dict.fromkeys(each.test.reason for each in report.criteria if isinstance(each.test, Undefined))
        return Finding("tests", f"Nothing can be tested by {by}.", " ".join(reasons))
    differing = sorted((pair for pair in tested if is_significant(pair[1])), key=lambda pair: pair[1].p)
    if not differing:
        checked = " and the check for small counts" if any(is_rough(test) for _, test in tested) else ""
        detail = f"None of {plural(len(tested), 'test')} survives Holm's adjustment{checked}. {NO_EVIDENCE}."
        return Finding("tests", f"No significant difference by {by}.", detail)
    counted = "the flaw was" if report.group_by == "version" else f"the share of {report.rate_of} is"
    parts = [f"{_name(each)}: {counted} {rate_contrast(each)} (Holm's {holm_p(test)})" for each, test in differing]
    rest = "The rest may differ too: no significant difference is not evidence of none."
    detail = rest if len(tested) > len(differing) else ""
    verb = "differs" if len(differing) == 1 else "differ"
    criteria = plural(len(tested), "tested criterion", "tested criteria")
    return Finding("tests", f"{len(differing)} of {criteria} {verb} significantly by {by}.", detail, _some(parts))


def _trends(report: Report) -> Finding | None:
    moving = [(each, each.trend) for each in report.criteria if each.trend and is_significant(each.trend)]
    if not moving:
        return None
    moving.sort(key=lambda pair: pair[1].p)
    parts = [f"{_name(each)}: the share of {report.rate_of} {slope(trend)}" for each, trend in moving]
    headline = f"{plural(len(moving), 'criterion has', 'criteria have')} a significant trend over the years."
    return Finding("trend", headline, "", _some(parts))


def _question_differences(report: Report) -> Finding | None:
    return _tested(
        "question-tests", f"in questions and scores by {report.grouping}", question_findings.differences(report)
    )


def _option_differences(report: Report) -> Finding | None:
    tested = [(each.test, question_findings.option_difference(each)) for each in report.option_tests if each.test]
    return _tested("option-tests", f"by the options of {report.group_heading}", tested)


def _tested(topic: str, where: str, tested: Sequence[tuple[AnyTest, str]]) -> Finding | None:
    if not tested:
        return None
    differing = sorted((pair for pair in tested if is_significant(pair[0])), key=lambda pair: pair[0].p)
    tests = plural(len(tested), "test")
    if not differing:
        return Finding(topic, f"No significant difference {where}.", f"None of {tests} is significant. {NO_EVIDENCE}.")
    headline = (
        f"{len(differing)} of {tests} {'finds' if len(differing) == 1 else 'find'} a significant difference {where}."
    )
    parts = [f"{text} (Holm's {holm_p(test)})" for test, text in differing]
    return Finding(topic, headline, "A test does not say why.", _some(parts))


def _question_trends(report: Report) -> Finding | None:
    parts = [
        f"{question_findings.share_of(report, each, one.answer)} {slope(one.trend)}"
        for each, one in report.answer_tests
        if one.trend and is_significant(one.trend)
    ]
    headline = f"{plural(len(parts), 'answer has', 'answers have')} a significant trend over the years."
    return _listed("question-trend", headline, parts)


def _agreement(report: Report) -> Finding | None:
    if not (counts := report.reconciliation):
        return None
    headline = f"Before reconciling, reviewers agreed on {percent(1 - counts.disagreements / counts.pairs)} of pairs."
    detail = f"They differed on {counts.papers_with_disagreement:,} of {plural(counts.papers, 'paper')}"
    detail += " read twice" if report.read_twice < report.papers else ""
    missed = f", and {plural(counts.flaws_missed_by_one, 'flaw was', 'flaws were')} seen by only one of the two"
    detail += f"{missed if report.criteria else ''}."
    if (overall := report.agreement.overall) and not isinstance(overall.krippendorff_alpha, Undefined):
        over = " over the verdicts" if report.questions else ""
        detail = f"Krippendorff's α{over} is {decimal(overall.krippendorff_alpha)}. {detail}"
    weak = [each.code for each, _ in weak_criteria(report)]
    weak += [each.code for each in report.choices if each.agreement and each.agreement.weak]
    if weak:
        named = listing(weak) if len(weak) <= _NAMED else plural(len(weak), "criterion", "criteria")
        detail += f" The wording of {named} may need work."
    return Finding("agreement", headline, detail)


def _name(each: CriterionResult) -> str:
    return f"“{each.name}” ({each.code})"


def _some(parts: Sequence[str]) -> list[str]:
    more = len(parts) - _NAMED
    return [f"{part}." for part in parts[:_NAMED]] + ([f"And {more} more."] if more > 0 else [])
