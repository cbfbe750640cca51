"""Importing a file from HotCRP, and the page of an import, a sync or a preview of either."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_http_methods

from surveyapp import access
from surveyapp.imports.references import importing as references_import
from surveyapp.imports.submissions import changes, editions, importing, report, syncing
from surveyapp.models import Job
from surveyapp.queries.connections import answer_to
from surveyapp.web.forms import refusals_on, submitted
from surveyapp.web.pages import page, paged


class ImportForm(forms.Form):
    file = forms.FileField(label="File")
    venue = forms.CharField(
        required=False,
        help_text="Give each submission cycle that has its own site a name of its own.",
        widget=forms.TextInput({"list": "venues"}),
    )
    year = forms.IntegerField(required=False, help_text="Papers need both venue and year, since ids repeat.")
    finals = forms.BooleanField(required=False, initial=True, label="Add final PDFs as follow-ups to review")


@require_http_methods(["GET", "POST"])
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    latest = access.jobs(member).filter(kind__in=[importing.IMPORT, importing.PREVIEW]).order_by("-pk").first()
    offered = editions.offered(member)
    form = ImportForm(**submitted(request), initial=_initial(request, latest, offered))
    if form.is_valid():
        with refusals_on(form):
            file, preview = form.cleaned_data.pop("file"), "preview" in request.POST
            job = references_import.start_hotcrp(member, file, preview=preview, **form.cleaned_data)
            return redirect("hotcrp-job", slug, job.pk)
    return page(request, member, "imports/submissions/upload.html", form=form, editions=offered)


@require_http_methods(["GET", "POST"])
def outcome(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    """A POST confirms a preview, or answers the job's question about the edition."""
    member = access.chair_or_404(request.user, slug)
    job = access.one_or_404(
        access.jobs(member), pk=job_id, kind__in=[importing.IMPORT, importing.PREVIEW, syncing.SYNC]
    )
    is_sync = job.kind == syncing.SYNC
    if request.method == "POST":
        answer = syncing.answer if is_sync else importing.answer
        answer(member, job.pk, new_edition=request.POST.get("edition") == "new")
    if answered := answer_to(job):
        return redirect("hotcrp-job", slug, answered.pk)
    return page(
        request,
        member,
        "imports/submissions/job.html",
        job=job,
        is_sync=is_sync,
        is_preview=job.params["dry_run"] if is_sync else job.kind == importing.PREVIEW,
        question=importing.question_of(job),
        problems=report.problems(job),
        rows=paged(request, changes.listed(job)),
    )


def _initial(request: HttpRequest, latest: Job | None, offered: list[tuple[str, int, int]]) -> dict[str, Any]:
    """The edition whose link was followed, else that of the chair's last import, else the survey's newest."""
    newest = {"venue": offered[0][0], "year": offered[0][1]} if offered else {}
    last = {key: value for key, value in latest.params.items() if value not in ("", None)} if latest else {}
    return newest | last | {key: request.GET[key] for key in ("venue", "year") if key in request.GET}


urlpatterns = [
    path("papers/hotcrp/", upload, name="hotcrp-import"),
    path("papers/hotcrp/<int:job_id>/", outcome, name="hotcrp-job"),
]
