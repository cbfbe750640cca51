"""Uploading many PDFs, and choosing papers for the doubtful ones."""

import re

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_http_methods

from surveyapp import access
from surveyapp.errors import Gone
from surveyapp.imports.pdfs import importing
from surveyapp.imports.pdfs.report import files, papers_without_pdf
from surveyapp.web.forms import ids, refusals_on, submitted
from surveyapp.web.pages import page

MOST_OPTIONS = 20_000  # in all the menus of one page


@require_http_methods(["GET", "POST"])
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form = forms.Form(**submitted(request))
    if form.is_valid():
        with refusals_on(form):
            return redirect("pdfs-job", slug, importing.start(member, request.FILES.getlist("files")).pk)
    uploads = access.jobs(member).filter(kind=importing.MATCH).exclude(upload="").defer("result").order_by("-pk")
    missing, most_files = papers_without_pdf(member).count(), settings.DATA_UPLOAD_MAX_NUMBER_FILES
    return page(
        request,
        member,
        "imports/pdfs/upload.html",
        form=form,
        missing=missing,
        uploads=uploads[:5],
        most_files=most_files,
    )


@require_http_methods(["GET", "POST"])
def report(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    job = access.one_or_404(access.jobs(member), pk=job_id, kind=importing.MATCH)
    form = forms.Form(**submitted(request))
    choices, replaces = _chosen(request)
    if form.is_valid():
        with refusals_on(form):
            if access.papers(member).filter(pk__in=replaces).count() < len(replaces):
                raise Gone("A paper that you chose is gone, or no longer yours to see. Check your choices.")
            importing.choose(member, job.pk, choices, replaces=replaces)
            return redirect("pdfs-job", slug, job.pk)
    found = files(member, job)
    for file in found["doubtful"]:
        if chosen := choices.get(file["number"]):
            file |= {"chosen": chosen, "replaces": replaces[chosen]}
    latest = access.jobs(member).filter(kind=importing.ATTACH, params__upload=job.pk).order_by("pk").last() or job
    others = papers_without_pdf(member).values_list("pk", "title")
    offered = list(others) if others.count() * len(found["doubtful"]) <= MOST_OPTIONS else []
    return page(request, member, "imports/pdfs/report.html", form=form, job=latest, others=offered, **found)


def _chosen(request: HttpRequest) -> tuple[dict[int, int], dict[int, str]]:
    """Each file's menu gives a paper's id and, after a colon, the digest of the PDF that it offered to replace."""
    choices, replaces = {}, {}
    for name in request.POST:
        if re.fullmatch("file-[0-9]{1,9}", name):
            paper, _, sha256 = request.POST.get(name, "").partition(":")
            for paper_id in ids([paper]):
                choices[int(name.removeprefix("file-"))], replaces[paper_id] = paper_id, sha256
    return choices, replaces


urlpatterns = [
    path("papers/pdfs/", upload, name="pdfs"),
    path("papers/pdfs/<int:job_id>/", report, name="pdfs-job"),
]
