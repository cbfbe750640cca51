"""Importing from HotCRP."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods

from surveyapp import access
from surveyapp.imports.references import importing as references_import
from surveyapp.imports.references.report import summary
from surveyapp.imports.submissions import importing
from surveyapp.web.forms import refusals_on, submitted
from surveyapp.web.pages import page, paged


class ImportForm(forms.Form):
    file = forms.FileField(label="File")
    venue = forms.CharField(
        required=False, help_text="Give each submission cycle that has its own site a name of its own."
    )
    year = forms.IntegerField(required=False, help_text="Papers need both venue and year, since ids repeat.")
    finals = forms.BooleanField(required=False, initial=True, label="Add final PDFs as follow-ups to review")


@require_http_methods(["GET", "POST"])
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    latest = access.jobs(member).filter(kind=importing.IMPORT).order_by("-pk").first()
    form = ImportForm(**submitted(request), initial=latest.params if latest else None)
    if form.is_valid():
        with refusals_on(form):
            job = references_import.start_hotcrp(member, form.cleaned_data.pop("file"), **form.cleaned_data)
            return redirect("hotcrp-job", slug, job.pk)
    return page(request, member, "imports/submissions/upload.html", form=form)


@require_GET
def outcome(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    job = access.one_or_404(access.jobs(member), pk=job_id, kind=importing.IMPORT)
    return page(request, member, "imports/submissions/job.html", job=job, rows=paged(request, summary(job)["problems"]))


urlpatterns = [
    path("papers/hotcrp/", upload, name="hotcrp-import"),
    path("papers/hotcrp/<int:job_id>/", outcome, name="hotcrp-job"),
]
