"""Importing papers: choose a file, look at the preview, confirm, and perhaps undo."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.files import File
from django.core.files.base import ContentFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions.papers.editing import counted
from surveyapp.errors import Refused
from surveyapp.formats.references import id_lists
from surveyapp.imports.references import importing, reading
from surveyapp.imports.references import undo as undoing
from surveyapp.imports.references.report import KINDS, past_imports, stored_details
from surveyapp.queries import lookups
from surveyapp.web.forms import refusals_on, submitted
from surveyapp.web.imports.references_columns import ColumnsForm
from surveyapp.web.pages import page, paged


class ImportForm(forms.Form):
    file = forms.FileField(required=False, help_text="Up to 100 MB and 100,000 records.")
    text = forms.CharField(required=False, label="Or paste references", widget=forms.Textarea({"rows": 4}))
    year = forms.IntegerField(required=False, label="Year, for records without one")
    venue = forms.CharField(required=False, label="Venue, for records without one")

    def upload(self) -> "File[Any]":
        file, text = self.cleaned_data["file"], self.cleaned_data["text"]
        if bool(file) == bool(text):
            raise Refused("Choose a file or paste references, one of the two.")
        return file or ContentFile(text.encode(), name="pasted text")


@require_http_methods(["GET", "POST"])
def choose(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form = ImportForm(**submitted(request))
    if form.is_valid():
        with refusals_on(form):
            year, venue = form.cleaned_data["year"], form.cleaned_data["venue"]
            try:
                job = importing.start(member, form.upload(), year=year, venue=venue, preview=True)
            except importing.NoPreview as refusal:
                messages.info(request, f"{refusal} Nothing is stored yet: choose it here to import it.")
                return redirect("hotcrp-import", slug)
            return redirect("papers-import-job", slug, job.pk)
    return page(request, member, "imports/references/upload.html", form=form, imports=past_imports(member))


@require_GET
def report(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    job = access.one_or_404(access.jobs(member), pk=job_id, kind__in=[importing.PREVIEW, importing.IMPORT])
    is_preview = job.kind == importing.PREVIEW
    if is_preview and (confirmed := importing.confirmation_of(job)):
        return redirect("papers-import-job", slug, confirmed.pk)
    details = stored_details(job)
    asked = request.GET.get("show", "")
    show = asked if asked in KINDS else next((kind for kind in KINDS if details.get(kind)), KINDS[0])
    rows = paged(request, details.get(show, []))
    result = job.result or {}
    notes = [row["message"] for row in details.get("warnings", []) if row["line"] is None]
    return page(
        request,
        member,
        "imports/references/report.html",
        job=job,
        is_preview=is_preview,
        is_id_list=result.get("format") == id_lists.NAME,
        has_untitled=lookups.untitled(member).exists(),
        show=show,
        rows=rows,
        sources=reading.sources_sentence(result),
        notes=list(filter(None, [*notes, reading.encoding_note(result)])),
        columns_form=ColumnsForm(job) if result.get("columns") and job.upload else None,
    )


@require_POST
def choose_columns(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    previewed = access.one_or_404(access.jobs(member), pk=job_id, kind=importing.PREVIEW)
    form = ColumnsForm(previewed, data=request.POST)
    if not form.is_valid():
        raise Refused("The file has no such column. Reload the page and choose again.")
    return redirect("papers-import-job", slug, importing.preview_again(member, job_id, form.choices()).pk)


@require_POST
def confirm(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    return redirect("papers-import-job", slug, importing.confirm(member, job_id).pk)


@require_POST
def undo(request: HttpRequest, slug: str, paper_import_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    messages.success(request, f"The import is undone: {counted(undoing.undo(member, paper_import_id))} deleted.")
    return redirect("papers-import", slug)


urlpatterns = [
    path("papers/import/", choose, name="papers-import"),
    path("papers/import/<int:job_id>/", report, name="papers-import-job"),
    path("papers/import/<int:job_id>/columns/", choose_columns, name="papers-import-columns"),
    path("papers/import/<int:job_id>/confirm/", confirm, name="papers-import-confirm"),
    path("papers/imports/<int:paper_import_id>/undo/", undo, name="papers-import-undo"),
]
