"""The pages of a chair's live results."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from surveyapp import access
from surveyapp.checklist.kinds import kind_of
from surveyapp.checklist.types import Answer
from surveyapp.queries.results import reasons, result_papers
from surveyapp.reports import explanations, findings
from surveyapp.reports.tables import BOOTSTRAPPED
from surveyapp.stats.distributions import AnswerDistribution
from surveyapp.stats.report import CriterionResult
from surveyapp.web.pages import paged
from surveyapp.web.results import one_criterion, publishing
from surveyapp.web.results.page import ResultsPage

_PAIRS_OFFERED = 200  # those with the most papers
_LEADING_FIGURES = ("prevalence", "answers", "numbers")  # the first that applies leads the summary
_TESTS = ("tests", "trend", "question-tests", "question-trend", "option-tests")
_MORE_ON = {
    "papers": ("results-per-paper", "", "Flaws per paper"),
    "prevalence": ("results-rates", "#prevalence", "Every flaw’s rate"),
    "tests": ("results-tests", "#tests", "Every test"),
    "trend": ("results-tests", "#trend", "Every trend"),
    "answers": ("results-answers", "#answers", "Every answer"),
    "numbers": ("results-answers", "#numbers", "Every number"),
    "scores": ("results-answers", "#scores", "Every score"),
    "question-tests": ("results-tests", "#question-tests", "Every test of a question or score"),
    "question-trend": ("results-tests", "#question-trend", "Every trend of an answer"),
    "option-tests": ("results-tests", "#option-tests", "Every test of an option"),
    "agreement": ("results-agreement", "", "Agreement in detail"),
}


@require_safe
def summary(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    if not member.is_chair:
        return publishing.published(request, slug)
    results_page = ResultsPage(request, member)
    found = []
    for finding in findings.findings(results_page.report):
        route, anchor, more = _MORE_ON[finding.topic]
        found.append({**vars(finding), "url": results_page.url(route) + anchor, "more": more})
    return results_page.page(
        "summary",
        "results",
        findings=found,
        lead=[next(filter(None, map(results_page.figure, _LEADING_FIGURES)), None), results_page.figure("scores")],
        histograms=[results_page.figure("histogram"), results_page.figure("histogram-high-impact")],
        over_time=results_page.figure("totals") if len(results_page.report.totals) > 2 else None,
        tables=[results_page.table(name) for name in ("scores", "counts", "answers", "numbers", "texts")],
        flow=results_page.results.flow,
    )


@require_safe
def answers(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage.of_counts(request, slug)
    parts = {
        "answers": ("answers",),
        "numbers": ("numbers", "number-histograms"),
        "scores": ("scores",),
        "distribution": ("distribution", "texts"),
    }
    return results_page.page(
        "answers",
        "results-answers",
        parts=[(results_page.figure(name), list(map(results_page.table, tables))) for name, tables in parts.items()],
    )


@require_safe
def rates(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage.of_counts(request, slug)
    return results_page.page(
        "rates",
        "results-rates",
        tables={name: results_page.table(name) for name in ("prevalence", "totals", "rates", "labels")},
        figures={name: results_page.figure(name) for name in ("totals", "rates")},
    )


@require_safe
def tests(request: HttpRequest, slug: str) -> HttpResponse:
    return ResultsPage(request, access.chair_or_404(request.user, slug)).with_draws(_tests)


def _tests(results_page: ResultsPage) -> HttpResponse:
    report = results_page.report
    return results_page.page(
        "tests",
        "results-tests",
        findings=[finding for finding in findings.findings(report) if finding.topic in _TESTS],
        explained=[
            (
                each,
                results_page.url("results-criterion", criterion=each.code),
                explanations.explain(each, report.group_by),
            )
            for each in report.criteria
        ],
        tables={name.replace("-", "_"): results_page.table(name) for name in _TESTS},
    )


@require_safe
def per_paper(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage.of_counts(request, slug)
    names = ("histogram", "what-if", "impact", "groups", "requirements")
    return results_page.page(
        "per_paper",
        "results-per-paper",
        histograms=[results_page.figure("histogram"), results_page.figure("histogram-high-impact")],
        what_ifs=[results_page.figure("what-if"), results_page.figure("what-if-high-impact")],
        tables={name.replace("-", "_"): results_page.table(name) for name in names},
    )


@require_safe
def agreement(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage(request, access.chair_or_404(request.user, slug))
    results_page.report = results_page.agreement_report
    return results_page.page(
        "agreement",
        "results-agreement",
        pairs=results_page.agreement_report.agreement.reviewer_pairs[:_PAIRS_OFFERED],
        weak=[
            (each, results_page.url("results-criterion", criterion=each.code), explanations.wording_advice(found))
            for each, found in explanations.weak_criteria(results_page.report)
        ],
        tables={name.replace("-", "_"): results_page.table(name) for name in (*BOOTSTRAPPED, "confusion")},
    )


@require_safe
def criterion(request: HttpRequest, slug: str) -> HttpResponse:
    return ResultsPage(request, access.chair_or_404(request.user, slug)).with_draws(_criterion)


def _criterion(results_page: ResultsPage) -> HttpResponse:
    report, subject = results_page.report, results_page.subject
    codes = [each.code for each in results_page.checklist]
    at = codes.index(subject.code)
    each = one_criterion.result_of(report, subject.code)
    if isinstance(each, CriterionResult):
        shares, more = "distribution", ["option-tests", "ordinal-agreement"]
        context = {
            "explanation": explanations.explain(each, report.group_by),
            "agreement_in_words": explanations.agreement_on(each),
            "figure": results_page.figure("criterion", f"Rate by {report.grouping}"),
            "counts": results_page.table("criterion"),
        }
    else:
        shares, context = "answers", {}
        more = ["numbers", "number-histograms", "texts", "question-tests", "question-trend", "option-tests"]
        more += ["question-agreement", "ordinal-agreement", "number-agreement"]
    spread = each.distribution if isinstance(each, CriterionResult) else each
    return results_page.page(
        "criterion",
        "results-answers",
        each=subject,
        neighbours=[
            (side, code, results_page.url("results-criterion", criterion=code))
            for side, others in {"previous": codes[:at][-1:], "next": codes[at + 1 : at + 2]}.items()
            for code in others
        ],
        reasons_url=results_page.url("results-reasons", criterion=subject.code),
        finals=_final_counts(results_page, spread) if isinstance(spread, AnswerDistribution) else [],
        not_asked=spread.papers - spread.asked if spread else 0,
        picture=results_page.figure("criterion-answers", "Final answers"),
        tables=[results_page.table(one_criterion.PREFIX + name) for name in (shares, "gates", *more)],
        confusion=results_page.table("criterion-confusion"),
        **context,
    )


def _final_counts(results_page: ResultsPage, spread: AnswerDistribution) -> list[tuple[Answer, int, str]]:
    """Each label or option, its number of papers, and where to read why."""
    code, kind = results_page.subject.code, kind_of(results_page.subject)
    return [
        (answer, spread.counts[answer.label], results_page.url("results-reasons", criterion=code, label=answer.label))
        for answer in reasons.labels_of(kind)
    ]


@require_safe
def papers_behind(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage.of_counts(request, slug)
    kind, group = request.GET.get("kind", "applicable"), request.GET.get("group")
    if kind not in result_papers.COUNT_KINDS:
        raise Http404
    pairs = result_papers.behind_count(
        results_page.results.data, results_page.view, results_page.criterion_column, group, kind
    )
    return results_page.page(
        "papers",
        "results",
        each=results_page.criterion,
        criterion_url=results_page.url("results-criterion", "criterion"),
        kinds=result_papers.COUNT_KINDS,
        kind=kind,
        group=group,
        rows=paged(request, pairs),
    )


@require_safe
def heat_map(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage.of_counts(request, slug)
    rows = paged(request, range(len(results_page.heat.papers)))
    return results_page.page(
        "heat_map",
        "results-heat-map",
        rows=rows,
        heat=result_papers.heat_rows(results_page.heat.take(list(rows)), results_page.view),
        finer=results_page.report.has_finer_labels,
        legend=list(dict.fromkeys(label for each in results_page.heat.criteria for label in each.scale)),
        files=results_page.figure_files("heat-map") + results_page.table_files("heat-map"),
    )


@require_safe
def write_up(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage(request, access.chair_or_404(request.user, slug))
    return results_page.page("write_up", "results-write-up", methods=results_page.results.methods(results_page.view))
