"""Downloads of live results: the whole report, one table or one figure."""

from collections.abc import Collection

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.reports import drawing
from surveyapp.reports.writers import KINDS, write_table
from surveyapp.web.results.page import ResultsPage


@require_safe
def report(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage(request, access.chair_or_404(request.user, slug))
    kind = KINDS[_format(request, KINDS)]
    content = kind.report(results_page.results.write_up(results_page.view))
    return attachment(content, kind.media_type, _file_name(results_page, "results", kind.extension))


@require_safe
def table(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage(request, access.chair_or_404(request.user, slug))
    kind = KINDS[_format(request, [name for name, kind in KINDS.items() if kind.table])]
    if (grid := results_page.grid(request.GET.get("name", "counts"))) is None:
        raise Http404
    content = write_table(grid, kind, results_page.write_up.scope)
    name = "flaws-table" if grid.key == "counts" else grid.key  # not to be taken for the anonymous counts export
    return attachment(content, kind.media_type, _file_name(results_page, name, kind.extension))


@require_safe
def figure(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage(request, access.chair_or_404(request.user, slug))
    name, kind = request.GET.get("name", "prevalence"), _format(request, drawing.MEDIA_TYPES)
    if (draw := results_page.drawing(name)) is None:
        raise Http404
    key = "figure", name, kind, results_page.view, results_page.criterion_column if name == "criterion" else None
    content = results_page.results.remember(key, lambda: drawing.render(draw, kind, results_page.write_up.remark))
    if "download" in request.GET:
        return attachment(content, drawing.MEDIA_TYPES[kind], _file_name(results_page, name, kind))
    # Matplotlib styles an SVG inline. It has no script, and this policy allows none.
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"}
    return HttpResponse(content, content_type=drawing.MEDIA_TYPES[kind], headers=policy)


def attachment(content: bytes | str, media_type: str, name: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, content_type=media_type, headers={"Content-Disposition": disposition})


def _format(request: HttpRequest, allowed: Collection[str]) -> str:
    if (name := request.GET.get("format", next(iter(allowed)))) not in allowed:
        raise Refused(f"“format” must be one of: {', '.join(allowed)}.")
    return name


def _file_name(results_page: ResultsPage, what: str, extension: str) -> str:
    """CSV has no room for notes, so the name also says what a reader must know."""
    survey, left_out = results_page.member.survey, results_page.report.left_out_for_conflict
    parts = [survey.slug, "synthetic" if survey.synthetic else "", what]
    parts += [slugify(results_page.criterion.code)] if what.startswith("criterion") else []
    parts += [f"{left_out}-left-out" if left_out else ""]
    return f"{'-'.join(filter(None, parts))}.{extension}"
