"""Downloads of live results: the whole report, one table or one figure."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.queries.results import kept_figures
from surveyapp.reports import drawing
from surveyapp.reports.grid import Grid, label, words
from surveyapp.reports.writers import KINDS, write_table
from surveyapp.web.results.page import ResultsPage

_LONGEST_NAME = 160  # bytes
_SEPARATORS = re.compile("[:=/]")


@require_safe
def report(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage(request, access.chair_or_404(request.user, slug))
    kind = KINDS[_format(request, KINDS)]
    content = kind.report(results_page.results.write_up(results_page.view))
    return attachment(content, kind.media_type, _file_name(results_page, "results", kind.extension))


@require_safe
def table(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage(request, access.chair_or_404(request.user, slug))
    name = request.GET.get("name", "counts")
    if (grid := results_page.shown_grid(name)) is None:
        raise Http404
    what = "flaws-table" if name == "counts" else name  # not to be taken for the anonymous counts export
    return table_file(results_page, grid, what, [key for key, kind in KINDS.items() if kind.table])


@require_safe
def figure(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage.of_counts(request, slug)
    name, kind = request.GET.get("name", "prevalence"), _format(request, drawing.MEDIA_TYPES)
    if (make := results_page.sketcher(name)) is None:
        raise Http404
    write_up, is_file = results_page.write_up, "download" in request.GET
    remark = " ".join(write_up.scope) if is_file and results_page.view_choices else write_up.remark
    key = "figure", name, kind, results_page.view, remark, results_page.subject.code if _of_one(name) else None
    survey_id = results_page.member.survey_id
    content = results_page.results.remember(
        key, lambda: kept_figures.file_of(survey_id, make().with_note(remark), kind)
    )
    if is_file:
        return attachment(content, drawing.MEDIA_TYPES[kind], _file_name(results_page, name, kind))
    # Matplotlib styles an SVG inline. It has no script, and this policy allows none.
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"}
    return HttpResponse(content, content_type=drawing.MEDIA_TYPES[kind], headers=policy)


def table_file(
    results_page: ResultsPage, grid: Grid, what: str, formats: Collection[str], narrowed: Sequence[str] = ()
) -> HttpResponse:
    """`narrowed` says in sentences what the table leaves out of the view."""
    kind = KINDS[_format(results_page.request, formats)]
    about = [*results_page.write_up.scope, *narrowed]
    if kind.extension == "csv" and (results_page.view_choices or narrowed):
        grid = _with_view_column(grid, " ".join([f"{grid.title}.", *about]))
    content = write_table(grid, kind, about)
    return attachment(content, kind.media_type, _file_name(results_page, what, kind.extension))


def attachment(content: bytes | str, media_type: str, name: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, content_type=media_type, headers={"Content-Disposition": disposition})


def _format(request: HttpRequest, allowed: Collection[str]) -> str:
    if (name := request.GET.get("format", next(iter(allowed)))) not in allowed:
        raise Refused(f"“format” must be one of: {', '.join(allowed)}.")
    return name


def _of_one(name: str) -> bool:
    return name.startswith("criterion")


def _with_view_column(grid: Grid, view: str) -> Grid:
    """CSV has no room for notes."""
    cell = words(view)
    return replace(
        grid,
        columns=[*grid.columns, label("View")],
        rows=[[*row, cell] for row in grid.rows],
        total=[*grid.total, cell] if grid.total else (),
    )


def _file_name(results_page: ResultsPage, what: str, extension: str) -> str:
    """It says what the file holds and which view, so that two downloads are not taken for each other."""
    survey, left_out = results_page.member.survey, results_page.report.left_out_for_conflict
    parts = [survey.slug, "synthetic" if survey.synthetic else "", what]
    parts += [results_page.subject.code] if _of_one(what) else []
    parts += [results_page.baseline.name] if what == "baseline" and results_page.baseline else []
    parts += [f"{key} {' '.join(values)}" for key, values in results_page.view_choices.items()]
    name = slugify(_SEPARATORS.sub(" ", " ".join(parts)), allow_unicode=True)
    if len(name.encode()) > _LONGEST_NAME:
        name = name.encode()[:_LONGEST_NAME].decode(errors="ignore").rstrip("-") + "-etc"
    return f"{name}{f'-{left_out}-left-out' if left_out else ''}.{extension}"
