"""Importing ratings: upload a file, check how it is read, import it, and perhaps undo."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.imports.ratings import importing as ratings_import
from surveyapp.imports.ratings import previewing, undoing
from surveyapp.imports.ratings.changes import TOTALS
from surveyapp.jobs.shapes import RatingsPreview
from surveyapp.models import Criterion, Job
from surveyapp.web.forms import asked_number, refusals_on, submitted
from surveyapp.web.imports import ratings_mapping
from surveyapp.web.pages import page, paged

_OTHER_TAB = "This file is being checked in another tab. To check the choices on this page, press “Check again”."


class UploadForm(forms.Form):
    file = forms.FileField(label="Ratings file", help_text="CSV, TSV, XLSX or ODS, of up to 100 MB.")


@require_http_methods(["GET", "POST"])
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form = UploadForm(**submitted(request))
    if form.is_valid():
        with refusals_on(form):
            return redirect("ratings-mapping", slug, ratings_import.keep_upload(member, form.cleaned_data["file"]).pk)
    criteria = list(Criterion.objects.active().filter(survey=member.survey)[:2])
    imports = paged(request, undoing.imports_of(member).select_related("member").defer("changes"))
    return page(request, member, "imports/ratings/upload.html", form=form, criteria=criteria, imports=imports)


@require_http_methods(["GET", "POST"])
def check(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    held = access.one_or_404(access.jobs(member), pk=job_id, kind=ratings_import.UPLOAD)
    if "preview" in request.GET and request.method == "GET":
        job = previewing.latest(held)
        is_own = asked_number(request, "preview") in (0, job.pk)
        shown = _previewed_by(job) if is_own else _previewed(RatingsPreview(problems=[_OTHER_TAB]))
        return page(request, member, "imports/ratings/previewed.html", **shown)
    data = ratings_import.uploaded(held)
    file = ratings_import.RatingsFile(member, data)
    if request.method == "POST":
        mapping = ratings_mapping.posted_mapping(request.POST, file.tables)
        ratings_import.remember(held, mapping)
    else:
        mapping = ratings_import.remembered(held, file)
    ratings, importing = file.read(mapping), "import" in request.POST
    preview = previewing.preview(member, file, ratings) if previewing.is_quick(member, ratings) else None
    # An import checks all again, so it need not wait for a preview's job.
    if importing and not ("problems" in preview if preview else previewing.found_problems(held, mapping)):
        return redirect("ratings-imported", slug, ratings_import.start(member, data, mapping, held.params["name"]).pk)
    response = page(
        request,
        member,
        "imports/ratings/mapping.html",
        name=held.params["name"],
        sheets=ratings_mapping.sheet_rows(file, mapping),
        menu=ratings_mapping.column_menu(file.specs),
        team=access.team(member).order_by("name"),
        value_lists=ratings_mapping.value_lists(file.specs, mapping, ratings),
        **(_previewed(preview) if preview else _previewed_by(previewing.start(held, mapping))),
    )
    if importing:
        response.status_code = Refused.status
    return response


@require_GET
def imported(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    job = access.one_or_404(access.jobs(member), pk=job_id, kind=ratings_import.IMPORT)
    return page(request, member, "imports/ratings/imported.html", job=job, totals=_totals(job.result))


@require_http_methods(["GET", "POST"])
def undo(request: HttpRequest, slug: str, ratings_import_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    source = access.one_or_404(undoing.imports_of(member), pk=ratings_import_id)
    if request.method == "POST":
        undoing.undo(member, source.pk)
        messages.success(request, "The import is undone.")
        return redirect("ratings-import", slug)
    obstacle = undoing.obstacle(member, source)
    totals = [] if obstacle else undoing.losses(source)
    return page(request, member, "imports/ratings/undo.html", source=source, obstacle=obstacle, totals=totals)


def _previewed_by(job: Job) -> dict[str, Any]:
    if not job.finished:
        return {"job": job}
    return _previewed(RatingsPreview(problems=[job.error]) if job.error else job.result)


def _previewed(preview: RatingsPreview) -> dict[str, Any]:
    return {"preview": preview, "totals": _totals(preview.get("totals", {}))}


def _totals(summary: dict[str, int]) -> list[tuple[str, int]]:
    return [(title, summary[key]) for key, title in TOTALS.items() if summary.get(key)]


urlpatterns = [
    path("papers/ratings/", upload, name="ratings-import"),
    path("papers/ratings/<int:job_id>/", check, name="ratings-mapping"),
    path("papers/ratings/<int:job_id>/result/", imported, name="ratings-imported"),
    path("papers/ratings/imports/<int:ratings_import_id>/undo/", undo, name="ratings-undo"),
]
