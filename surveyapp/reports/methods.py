"""A draft methods paragraph that claims only what the survey's records show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from surveyapp.reports.numbers import decimal, percent
from surveyapp.reports.scope import kept_by
from surveyapp.stats.agreement import RESAMPLES, Interval
from surveyapp.stats.contingency import (
    ALPHA,
    MONTE_CARLO_TABLES,
    SMALL_EXPECTED,
    PairedTest,
    RankTest,
    RateTest,
    is_rough,
)
from surveyapp.stats.report import Report
from surveyapp.stats.undefined import Undefined
from surveyapp.text import listing, plural

_TESTS = {
    "chi-square": "the chi-square test",
    "yates": "the chi-square test",
    "mann-whitney": "the Mann-Whitney test",
    "kruskal-wallis": "the Kruskal-Wallis test",
}
_ENDINGS = {
    "reconciled": "settled by the two reviewers",
    "arbiter": "decided by an arbiter",
    "chair": "decided by a chair",
    "imported": "imported with a final label",
    "": "still open",
}


@dataclass(frozen=True)
class Conduct:
    """How the papers of a report were reviewed. `blind`, `imported`, `single` and `final_only` divide its papers."""

    checklist: str
    reviewers: int = 0
    blind: int = 0  # every verdict was entered here, unseen by the other reviewer
    imported: int = 0  # two reviewers, but some verdicts came from a file
    final_only: int = 0
    saw_pointers: int = 0  # a reviewer had the evidence finder on
    calibration: int = 0
    endings: Mapping[str, int] = field(default_factory=dict)  # how each disagreement ended; "" is an open dispute
    overruled: int = 0  # agreements whose final label is another
    single: int = 0  # one reviewer's answers are final
    pointers_learned: int = 0  # a reviewer saw pointers that examples or quotes had taught


def methods_paragraph(report: Report, conduct: Conduct, flow: Mapping[str, Any]) -> str:
    """`flow` counts the papers at each step of their selection."""
    if not report.papers:
        return ""
    parts = (
        _selection(flow),
        _papers(report, conduct),
        _reviewing(report, conduct),
        _agreement(report, conduct),
        _analysis(report) if report.criteria else (),
        _analysis_of_questions(report),
    )
    return " ".join(sentence for part in parts for sentence in part)


def _selection(flow: Mapping[str, Any]) -> Iterator[str]:
    steps = {
        "duplicates": ("was a duplicate", "were duplicates"),
        "excluded": ("was excluded", "were excluded"),
        "candidates": ("was not yet screened", "were not yet screened"),
        "not_drawn": ("was not drawn in a random sample", "were not drawn in a random sample"),
    }
    if dropped := [plural(flow[step], *texts) for step, texts in steps.items() if flow.get(step)]:
        yield f"Of {plural(flow['imported'], 'record')}, {listing(dropped)}, which left {flow['included']:,}."
        yield from _exclusions(flow)
        yield "A PRISMA 2020 flow diagram shows these steps."
    if twice := flow.get("screened_twice"):
        kappa = "" if twice["cohen_kappa"] is None else f", Cohen's κ {decimal(twice['cohen_kappa'])}"
        yield (
            f"Two screeners, blind to each other, voted on {plural(twice['papers'], 'record')}, and agreed on "
            f"{twice['agreed']:,} ({percent(twice['agreed'] / twice['papers'])}{kappa})."
        )


def _exclusions(flow: Mapping[str, Any]) -> Iterator[str]:
    ineligible = sum(each["papers"] for each in flow.get("eligibility_reasons", ()))
    later = [f"{flow['not_retrieved']:,} could not be retrieved"] if flow.get("not_retrieved") else []
    if ineligible:
        later.append(f"{ineligible:,} proved ineligible on reading")
    if later:
        yield f"Of those excluded, {listing(later)}."
    if flow.get("replaced"):
        replaced = plural(flow["replaced"], "ineligible paper was", "ineligible papers were")
        yield f"In the sample, {replaced} replaced by the next of the same stratum, in the order that the seed gave."


def _papers(report: Report, conduct: Conduct) -> Iterator[str]:
    years = [total.group for total in report.totals if total.known] if report.group_by == "year" else []
    span = ""
    if years and len(years) == len(report.totals):
        span = f" from {listing(years)}" if len(years) < 3 else f" from {years[0][:4]} to {years[-1][-4:]}"
    criteria = plural(len(report.criteria) + len(report.questions), "criterion", "criteria")
    papers = plural(report.papers, "paper")
    yield f"We classified {papers}{span} on the {criteria} of the checklist “{conduct.checklist}”."
    for facet, values in report.filters.items():
        yield f"These figures cover only the papers with {kept_by(facet, values)}."
    if report.paper_version == "final":
        yield "Where a paper's final version was reviewed, it counts in place of the submitted one."
    if report.pending:
        yield f"{plural(report.pending, 'further paper was', 'further papers were')} unfinished and not counted."
    if report.left_out_for_conflict:
        yield f"{plural(report.left_out_for_conflict, 'paper was', 'papers were')} left out for a conflict of interest."
    if report.awaiting_recheck:
        yield f"For {plural(report.awaiting_recheck, 'paper')}, criteria that awaited a recheck are left out."


def _reviewing(report: Report, conduct: Conduct) -> Iterator[str]:
    def which(papers: int) -> str:
        return "each paper" if papers == report.papers else f"{papers:,} of the papers"

    if conduct.blind:
        yield (
            f"Two reviewers classified {which(conduct.blind)} in Second Reader, which hid each one's verdicts "
            "from everyone else until both had submitted."
        )
    if conduct.imported:
        yield (
            f"For {which(conduct.imported)}, two reviewers' verdicts were imported, wholly or in part. "
            "[Say whether they could see each other's work: Second Reader cannot vouch for it.]"
        )
    if conduct.single:
        unchecked = "" if report.read_twice else ", so there is no measure of agreement"
        yield f"A single reviewer classified {which(conduct.single)}{'' if report.reconciliation else unchecked}."
    if conduct.final_only:
        yield f"For {which(conduct.final_only)}, only final labels were imported. [Say how they were reached.]"
    if conduct.reviewers > (2 if report.read_twice else 1):
        yield f"In all, {conduct.reviewers:,} reviewers took part."
    if conduct.saw_pointers:
        yield f"On {which(conduct.saw_pointers)}, a reviewer had an automatic search for relevant passages turned on."
    if conduct.pointers_learned:
        yield (
            f"On {which(conduct.pointers_learned)}, the search had learned from the checklist's examples or from "
            "passages quoted in revealed reviews of other papers, but not from any answer."
        )


def _agreement(report: Report, conduct: Conduct) -> Iterator[str]:
    if not (counts := report.reconciliation):
        return
    if report.read_twice < report.papers:
        yield f"Agreement comes from the {plural(counts.papers, 'paper that was', 'papers that were')} read twice."
    agreed = counts.pairs - counts.disagreements
    yield (
        f"Before reconciling, the reviewers agreed on {agreed:,} of {plural(counts.pairs, 'paper/criterion pair')} "
        f"({percent(agreed / counts.pairs)})."
    )
    measured = [*(each.agreement for each in report.criteria), *(each.agreement for each in report.choices)]
    alphas = [each.krippendorff_alpha for each in measured if each]
    defined = [alpha for alpha in alphas if not isinstance(alpha, Undefined)]
    if (overall := report.agreement.overall) and defined:
        named = (
            _coefficient("Krippendorff's α", overall.krippendorff_alpha, overall.krippendorff_alpha_interval),
            _coefficient("Cohen's κ", overall.cohen_kappa, overall.cohen_kappa_interval),
            _coefficient("Gwet's AC1", overall.gwet_ac1, overall.gwet_ac1_interval),
        )
        how = f"; brackets hold 95% intervals from {RESAMPLES:,} bootstrap resamples of the papers"
        values = listing([text for text in named if text])
        pooled = "verdicts" if report.questions else "criteria"
        yield f"Over all {pooled}, {values}{how if overall.observed_interval else ''}."
    if defined and decimal(min(defined)) != decimal(max(defined)):
        yield f"For single criteria, Krippendorff's α ranged from {decimal(min(defined))} to {decimal(max(defined))}."
    if conduct.calibration:
        yield f"Agreement leaves out {plural(conduct.calibration, 'paper')} used to calibrate the team."
    if counts.disagreements:
        ended = [
            f"{plural(count, 'was', 'were')} {text}"
            for how, text in _ENDINGS.items()
            if (count := conduct.endings.get(how))
        ]
        where = f"{plural(counts.disagreements, 'pair')} in {plural(counts.papers_with_disagreement, 'paper')}"
        how = f"of which {listing(ended)}"
        if len(ended) == 1:
            how = ("all of " if counts.disagreements > 1 else "") + "which " + ended[0].split(" ", 1)[1]
        yield f"They disagreed on {where}, {how}."
    if conduct.overruled:
        yield f"In {plural(conduct.overruled, 'pair')}, the final label overruled two reviewers who had agreed."


def _coefficient(name: str, value: float | Undefined, interval: Interval | Undefined) -> str:
    if isinstance(value, Undefined):
        return ""
    ends = f" ({decimal(interval.low)} to {decimal(interval.high)})" if interval else ""
    return f"{name} was {decimal(value)}{ends}"


def _analysis_of_questions(report: Report) -> Iterator[str]:
    if report.choices:
        papers = "all papers" if report.of_all else "the papers that were asked the question"
        yield f"The share of an answer is of {papers}, with Wilson's 95% interval."
    if report.numbers:
        yield "Numbers are summarized over the papers that report one."
    if report.scores:
        yield (
            "A paper's score is the share of the score's applicable criteria that it meets; "
            "a mean score has Student's 95% interval."
        )
    families: dict[str, Sequence[RateTest | RankTest | Undefined]] = {
        f"the answers to questions by {report.grouping}": [one.test for _, one in report.answer_tests],
        f"scores by {report.grouping}": [each.test for each in report.scores],
        f"papers with and without each option of {report.group_heading}": [each.test for each in report.option_tests],
    }
    for compared, family in families.items():
        if tests := [test for test in family if test]:
            used = listing(list(dict.fromkeys(_TESTS[test.method] for test in tests)))
            if any(test.method == "yates" for test in tests):
                used += f" (with Yates' correction for a 2 × 2 table with an expected count below {SMALL_EXPECTED})"
            adjusted = f", and adjusted p-values for these {len(tests)} tests with Holm's method" if tests[1:] else ""
            yield f"We compared {compared} with {used}{adjusted}."
    trends = [one.trend for _, one in report.answer_tests]
    if any(trends):
        yield "We tested the shares of answers for a trend over the years with the Cochran-Armitage test."
    if any(map(is_rough, trends)) or any(is_rough(test) for family in families.values() for test in family):
        yield f"Where their counts were small, a Monte Carlo p from {MONTE_CARLO_TABLES:,} tables had to pass too."


def _analysis(report: Report) -> Iterator[str]:
    yield f"A rate is the share of {report.rate_of}, with Wilson's 95% interval."
    yield from report.own_labels
    tests = [each.test for each in report.criteria if each.test]
    if not tests:
        return
    if isinstance(tests[0], PairedTest):
        yield "We compared each paper's submitted and final versions with McNemar's exact test."
    else:
        independent = [test for test in tests if isinstance(test, RateTest)]
        sentence = f"We compared rates by {report.grouping} with the chi-square test"
        if any(test.method == "yates" for test in independent):
            sentence += f", with Yates' correction where an expected count was below {SMALL_EXPECTED}"
        if any(map(is_rough, independent)):
            sentence += f", adding a Monte Carlo p-value from {MONTE_CARLO_TABLES:,} tables where counts were small"
        yield sentence + "."
    if any(each.trend for each in report.criteria):
        yield "We tested for a trend over the years with the Cochran-Armitage test."
    if len(tests) > 1:
        yield f"We adjusted p-values for {len(tests)} tests with Holm's method, and call p < {ALPHA} significant."
    if any(is_rough(test) for each in report.criteria for test in (each.test, each.trend)):
        yield "Where counts were small, the adjusted Monte Carlo p-value had to pass as well."
