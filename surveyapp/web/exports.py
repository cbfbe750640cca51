"""Making exports, reading their risk report, and downloading them."""

from typing import Any

from django import forms
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.exports import exporting
from surveyapp.exports.deposit.options import RATINGS, USUAL_LICENCES
from surveyapp.exports.scope import Scope
from surveyapp.stats.anonymity import DEFAULT_K
from surveyapp.web.forms import refusals_on, submitted
from surveyapp.web.pages import page, paged

_RATINGS_IN_WORDS = (
    "None: no row is about one paper",
    "Anonymized: under random names",
    "Named: says which paper has which flaw",
)


class ExportForm(forms.Form):
    export = forms.CharField(widget=forms.HiddenInput)  # the button pressed: a kind, then a format
    k = forms.IntegerField(label="Smallest group (k)", initial=DEFAULT_K, min_value=2, required=False)
    year = forms.TypedChoiceField(label="Year", coerce=int, empty_value=None, required=False)
    venue = forms.ChoiceField(label="Venue", required=False)
    chair_only = forms.BooleanField(label="Only HotCRP’s chairs see them (~~flaws)", initial=True, required=False)
    authors = forms.CharField(
        label="Authors", help_text="One on each line.", widget=forms.Textarea({"rows": 3}), required=False
    )
    licence = forms.CharField(
        label="Licence",
        help_text="Its SPDX identifier. Most open data has CC-BY-4.0.",
        widget=forms.TextInput({"list": "licences"}),
        required=False,
    )
    ratings = forms.ChoiceField(
        label="Ratings of single papers",
        choices=list(zip(RATINGS, _RATINGS_IN_WORDS, strict=True)),
        initial=RATINGS[0],
        widget=forms.RadioSelect,
        required=False,
    )

    def __init__(self, editions: set[tuple[int | None, str]], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        for at, name in enumerate(("year", "venue")):
            values = sorted({edition[at] for edition in editions if edition[at]}, key=str)
            self.fields[name].choices = [("", "All"), *((value, value) for value in values)]  # type: ignore[attr-defined]

    def options(self, kind: str) -> dict[str, Any]:
        """Those that bear on this kind of export."""
        data = self.cleaned_data
        options = {name: data[name] for name in ("year", "venue", "chair_only")} | {"k": data["k"] or DEFAULT_K}
        if kind == "deposit":
            ratings, authors = data["ratings"] or RATINGS[0], data["authors"].splitlines()
            options |= {"ratings": ratings, "authors": authors, "licence": data["licence"]}
        return options


@require_http_methods(["GET", "POST"])
def index(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    scope = Scope(member)
    papers = scope.counted()
    authors, licence = exporting.last_credits(member)
    initial = {"authors": "\n".join(authors), "licence": licence}
    form = ExportForm(set(papers.values_list("year", "venue").distinct()), initial=initial, **submitted(request))
    if form.is_valid():
        kind, _, format = form.cleaned_data["export"].partition(" ")
        with refusals_on(form):
            job = exporting.start(member, kind, format=format, **form.options(kind))
            return redirect("export", slug, job.pk)
    jobs = paged(request, exporting.exports(member), 10)
    finished = papers.filter(in_results=True).count()
    return page(
        request,
        member,
        "exports/index.html",
        form=form,
        licences=USUAL_LICENCES,
        finished=finished,
        rechecks=scope.awaiting_recheck().count(),
        pending=papers.count() - finished,
        conflicts=access.left_out_count(member),
        has_verdicts=scope.has_verdicts,
        has_submissions=papers.exclude(submission_id="").exists(),
        jobs=jobs,
        rows=[
            (job, exporting.KINDS[job.params["kind"]], exporting.has_expired(job), exporting.is_closed(member, job))
            for job in jobs
        ],
    )


@require_GET
def detail(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    job = access.one_or_404(exporting.exports(member), pk=job_id)
    report, refusal = None, ""
    if job.finished:
        try:
            report = exporting.report(member, job)
        except Refused as error:
            refusal = str(error)
    kind = exporting.KINDS[job.params["kind"]]
    context = {"job": job, "kind": kind, "report": report, "refusal": refusal, "expired": exporting.has_expired(job)}
    return page(request, member, "exports/detail.html", **context)


@require_GET
def download(request: HttpRequest, slug: str, job_id: int) -> FileResponse:
    member = access.chair_or_404(request.user, slug)
    job = access.one_or_404(exporting.exports(member), pk=job_id)
    file, name = exporting.download(member, job, confirmed=bool(request.GET.get("confirm")))
    return FileResponse(file, as_attachment=True, filename=name)


urlpatterns = [
    path("exports/", index, name="exports"),
    path("exports/<int:job_id>/", detail, name="export"),
    path("exports/<int:job_id>/download/", download, name="export-download"),
]
