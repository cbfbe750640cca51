"""The pages of a chair's live results."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from surveyapp import access
from surveyapp.queries.results import result_papers
from surveyapp.reports import findings
from surveyapp.web.pages import paged
from surveyapp.web.results import publishing
from surveyapp.web.results.page import Screen

_PAIRS_OFFERED = 200  # those with the most papers
_MORE_ON = {
    "papers": ("results-per-paper", "", "Flaws per paper"),
    "prevalence": ("results-rates", "#prevalence", "Every flaw’s rate"),
    "tests": ("results-tests", "#tests", "Every test"),
    "trend": ("results-tests", "#trend", "Every trend"),
    "agreement": ("results-agreement", "", "Agreement in detail"),
}


@require_safe
def summary(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    if not member.is_chair:
        return publishing.published(request, slug)
    screen = Screen(request, member)
    found = []
    for finding in findings.findings(screen.report):
        route, anchor, more = _MORE_ON[finding.topic]
        found.append({**vars(finding), "url": screen.url(route) + anchor, "more": more})
    return screen.page(
        "summary",
        "results",
        findings=found,
        prevalence=screen.figure("prevalence"),
        histograms=[screen.figure("histogram"), screen.figure("histogram-high-impact")],
        over_time=screen.figure("totals") if len(screen.report.totals) > 2 else None,
        counts=screen.table("counts"),
        flow=screen.results.flow,
    )


@require_safe
def rates(request: HttpRequest, slug: str) -> HttpResponse:
    screen = Screen(request, access.chair_or_404(request.user, slug))
    return screen.page(
        "rates",
        "results-rates",
        tables={name: screen.table(name) for name in ("prevalence", "totals", "rates", "labels")},
        figures={name: screen.figure(name) for name in ("totals", "rates")},
    )


@require_safe
def tests(request: HttpRequest, slug: str) -> HttpResponse:
    screen = Screen(request, access.chair_or_404(request.user, slug))
    report = screen.results.report(screen.view, bootstrap=False)
    return screen.page(
        "tests",
        "results-tests",
        findings=[finding for finding in findings.findings(report) if finding.topic in ("tests", "trend")],
        explained=[
            (each, screen.url("results-criterion", criterion=each.code), findings.explain(each, report.group_by))
            for each in report.criteria
        ],
        tables={name: screen.table(name) for name in ("tests", "trend")},
    )


@require_safe
def per_paper(request: HttpRequest, slug: str) -> HttpResponse:
    screen = Screen(request, access.chair_or_404(request.user, slug))
    names = ("histogram", "what-if", "impact", "groups", "requirements")
    return screen.page(
        "per_paper",
        "results-per-paper",
        histograms=[screen.figure("histogram"), screen.figure("histogram-high-impact")],
        what_ifs=[screen.figure("what-if"), screen.figure("what-if-high-impact")],
        tables={name.replace("-", "_"): screen.table(name) for name in names},
    )


@require_safe
def agreement(request: HttpRequest, slug: str) -> HttpResponse:
    screen = Screen(request, access.chair_or_404(request.user, slug))
    return screen.page(
        "agreement",
        "results-agreement",
        pairs=screen.results.report(screen.view).agreement.reviewer_pairs[:_PAIRS_OFFERED],
        weak=[
            (each, screen.url("results-criterion", criterion=each.code), findings.wording_advice(found))
            for each, found in findings.weak_criteria(screen.report)
        ],
        tables={name.replace("-", "_"): screen.table(name) for name in ("agreement", "confusion", "reviewer-pairs")},
    )


@require_safe
def criterion(request: HttpRequest, slug: str) -> HttpResponse:
    screen = Screen(request, access.chair_or_404(request.user, slug))
    report, at = screen.results.report(screen.view, bootstrap=False), screen.criterion_column
    each = report.criteria[at]
    neighbours = {"previous": report.criteria[at - 1 : at], "next": report.criteria[at + 1 : at + 2]}
    return screen.page(
        "criterion",
        "results-tests",
        each=each,
        question=screen.results.data.criteria[at].question,
        explanation=findings.explain(each, report.group_by),
        agreement_in_words=findings.agreement_on(each),
        neighbours=[
            (side, other.code, screen.url("results-criterion", criterion=other.code))
            for side, others in neighbours.items()
            for other in others
        ],
        figure=screen.figure("criterion", f"Rate by {report.group_by}"),
        counts=screen.table("criterion"),
        confusion=screen.table("criterion-confusion"),
    )


@require_safe
def papers_behind(request: HttpRequest, slug: str) -> HttpResponse:
    screen = Screen(request, access.chair_or_404(request.user, slug))
    kind, group = request.GET.get("kind", "applicable"), request.GET.get("group")
    if kind not in result_papers.COUNT_KINDS:
        raise Http404
    pairs = result_papers.behind_count(screen.results.data, screen.view, screen.criterion_column, group, kind)
    return screen.page(
        "papers",
        "results",
        each=screen.criterion,
        criterion_url=screen.url("results-criterion", "criterion"),
        kinds=result_papers.COUNT_KINDS,
        kind=kind,
        group=group,
        rows=paged(request, pairs),
    )


@require_safe
def heat_map(request: HttpRequest, slug: str) -> HttpResponse:
    screen = Screen(request, access.chair_or_404(request.user, slug))
    rows = paged(request, range(len(screen.heat.papers)))
    return screen.page(
        "heat_map",
        "results-heat-map",
        rows=rows,
        heat=result_papers.heat_rows(screen.heat.take(list(rows)), screen.view),
        finer=screen.report.has_finer_labels,
        legend=list(dict.fromkeys(label for each in screen.heat.criteria for label in each.scale)),
        files=screen.figure_files("heat-map") + screen.table_files("heat-map"),
    )


@require_safe
def write_up(request: HttpRequest, slug: str) -> HttpResponse:
    screen = Screen(request, access.chair_or_404(request.user, slug))
    return screen.page("write_up", "results-write-up", methods=screen.results.write_up(screen.view).methods)
