"""The page and the download of all that was written about one criterion."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.models import Criterion
from surveyapp.queries.results import reasons
from surveyapp.reports.writers import KINDS
from surveyapp.web.pages import paged
from surveyapp.web.results import files
from surveyapp.web.results.page import ResultsPage

_FORMATS = ("csv", "xlsx", "markdown")
_CHOICES = ("criterion", "label", "q")


@require_safe
def show(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage.of_counts(request, slug)
    criterion, label, search = _choices(results_page)
    found = reasons.matching(reasons.reasons_of(results_page.results, results_page.view, criterion), search)
    listed = reasons.matching(found, label=label)
    return results_page.page(
        "reasons",
        "results-reasons",
        criterion=criterion,
        checklist=results_page.checklist,
        criterion_url=results_page.url("results-criterion", criterion=criterion.code),
        label=label,
        labels=reasons.label_counts(criterion, found),
        total=len(found),
        written=sum(bool(each.written) for each in listed),
        rows=paged(request, listed),
        files=[(KINDS[key].name, results_page.url("results-reasons-file", *_CHOICES, format=key)) for key in _FORMATS],
    )


@require_safe
def download(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage.of_counts(request, slug)
    criterion, label, search = _choices(results_page)
    listed = reasons.matching(reasons.reasons_of(results_page.results, results_page.view, criterion), search, label)
    narrowed = [f"Only papers whose final answer is “{label}”."] if label else []
    narrowed += [f"Only papers that match “{search}”."] if search else []
    name = f"reasons {criterion.code} {label} {search}"
    return files.table_file(results_page, reasons.as_table(criterion, listed), name, _FORMATS, narrowed)


def _choices(results_page: ResultsPage) -> tuple[Criterion, str, str]:
    query = results_page.request.GET
    criterion = access.one_or_404(access.criteria(results_page.member).active(), code=results_page.subject.code)
    label, labels = query.get("label", ""), criterion.answers.categories
    if label and label not in labels:
        raise Refused(f"{criterion.code} has no label “{label}”. It has: {', '.join(labels) or 'none'}.")
    return criterion, label, query.get("q", "").strip()
