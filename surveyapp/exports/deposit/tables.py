"""The tables of a deposit's data package. None has a row about one paper's answers."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from surveyapp.exports.deposit.findings import Findings
from surveyapp.formats.package import Field, Resource
from surveyapp.formats.sheets import Cell
from surveyapp.stats.data import Answers, Labels
from surveyapp.stats.per_paper import PerPaper
from surveyapp.stats.report import Report
from surveyapp.stats.selection import UNKNOWN
from surveyapp.stats.withholding import TOO_FEW

ALL_YEARS = "all"

Rows = Iterator[list[Cell]]

_CRITERION = Field("criterion", "The criterion's code")
_YEAR = Field("year", f"A year, a pool of years, '{UNKNOWN}', or '{ALL_YEARS}' for all years together")
_PAPERS = Field("papers", "How many papers", "integer")


def resources(findings: Findings) -> list[Resource]:
    report = findings.write_up.report
    return [
        Resource(
            "pairs",
            "How many papers had each combination of the two independent answers and the final one. Several options "
            "have `; ` between them, and every write-in is `other`. Agreement uses the rows that have both `first` "
            f"and `second`. A question is given for `{ALL_YEARS}` years if it was asked of too few papers in one.",
            [
                *(_CRITERION, _YEAR),
                Field("first", "The first seat's answer. Empty if it gave none, or the pair stays out of agreement"),
                Field("second", "The second seat's answer. Empty as the first is, and for a paper read once"),
                Field("final", "The final answer. Empty if the criterion was not asked"),
                _PAPERS,
            ],
            _pairs(findings),
        ),
        Resource(
            "labels",
            "The labels and options of each criterion in `pairs`, in their order.",
            [
                _CRITERION,
                Field("kind", "The criterion's kind", allowed=("verdict", "choice", "choices")),
                Field("label", "A label or an option"),
                Field("counts_as", "How a verdict's label counts. Empty for a question"),
            ],
            _labels(findings),
        ),
        Resource(
            "questions",
            "The final answers to each choice. With several choices, a paper counts under each of its options.",
            [
                *(_CRITERION, _YEAR, Field("answer", "An option, or 'other' for all write-ins"), _PAPERS),
                Field("asked", "Of how many papers the question was asked", "integer"),
            ],
            _questions(report),
        ),
        Resource(
            "histograms",
            "How many papers have each number of affected criteria, and how the answers to each number are spread.",
            [
                Field("measure", "What is counted", allowed=("flaws", "high-impact flaws", "number")),
                *(Field("criterion", "The code of a number"), _YEAR),
                Field("low", "The least value of the bin. Empty if it is open", "number"),
                Field("high", "For flaws, the same. For a number, where the next bin begins", "number"),
                _PAPERS,
            ],
            _histograms(report),
        ),
        Resource(
            "flow",
            "From the imported records to the included papers, for the whole survey. The rows of `reasons` add "
            "up to `excluded`. `left_out` are the papers on which the exporting chair has a conflict.",
            [Field("step", "A step of the selection"), Field("reason", "Why papers were excluded"), _PAPERS],
            _flow(findings.write_up.selection),
        ),
    ]


def _with_categories(findings: Findings) -> list[Answers]:
    return [each for each in (*findings.data.verdicts, *findings.data.questions) if each.categories]


def _pairs(findings: Findings) -> Rows:
    """What the report withholds of a question is left out here too."""
    papers = findings.data.papers
    years = [findings.years[paper.year] or UNKNOWN for paper in papers]
    questions = {each.code: each for each in findings.write_up.report.choices}
    for answers in _with_categories(findings):
        code = answers.criterion.code
        question = questions.get(code)
        if question and not question.counts:
            continue
        groups = [ALL_YEARS] * len(papers) if question and not question.groups else years
        has_seats = not question or question.agreement is not TOO_FEW
        sides = (_cells(answers, side) for side in (answers.first, answers.second, answers.final))
        tally = Counter(
            (year, first, second, final) if has_seats and not paper.calibration else (year, "", "", final)
            for paper, year, first, second, final in zip(papers, groups, *sides, strict=True)
        )
        for combination, count in sorted(tally.items()):
            yield [code, *combination, count]


def _cells(answers: Answers, side: Labels) -> list[str]:
    kind = answers.kind
    shown = ["; ".join(kind.categories_of(value)) for value in answers.values]
    return [shown[place] if place >= 0 else "" for place in side.tolist()]


def _labels(findings: Findings) -> Rows:
    for answers in _with_categories(findings):
        for each in answers.categories:
            yield [answers.criterion.code, answers.kind.name, each.label, str(each.counts_as or "")]


def _questions(report: Report) -> Rows:
    for question in report.choices:
        groups = [(each.group, each.counts, each.asked) for each in question.groups]
        for year, counts, asked in [(ALL_YEARS, question.counts, question.asked), *groups]:
            for answer, papers in counts.items():
                yield [question.code, year, answer, papers, asked]


def _histograms(report: Report) -> Rows:
    by_year: Sequence[tuple[str, PerPaper]] = [(total.group, total.per_paper) for total in report.totals]
    for year, found in [(ALL_YEARS, report.per_paper), *by_year] if report.criteria else ():
        for measure, spread in ("flaws", found.all), ("high-impact flaws", found.high_impact):
            for flaws, papers in enumerate(spread.histogram if spread else ()):
                yield [measure, "", year, flaws, flaws, papers]
    for number in report.numbers:
        for each in number.histogram:
            yield ["number", number.code, ALL_YEARS, each.low, each.high, each.papers]


def _flow(flow: Mapping[str, Any]) -> Rows:
    for step, value in flow.items():
        if isinstance(value, int):
            yield [step, "", value]
        elif step.endswith("reasons"):
            for each in value:
                yield [step, each["reason"], each["papers"]]
