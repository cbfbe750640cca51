"""The anonymous report: a chair previews and publishes it, and the team reads it."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from surveyapp import access
from surveyapp.actions.results import publishing
from surveyapp.errors import Refused
from surveyapp.exports import report_preview
from surveyapp.models import Survey
from surveyapp.queries.results import public_link, snapshots
from surveyapp.queries.results.live import Results
from surveyapp.web.forms import asked_number, submitted
from surveyapp.web.pages import page
from surveyapp.web.results.files import attachment
from surveyapp.web.results.page import ResultsPage


class PublishForm(forms.Form):
    confirmed = forms.BooleanField(required=False, label="I understand, and want to publish it anyway")


def publish(request: HttpRequest, slug: str) -> HttpResponse:
    """`?job` names the publishing whose end the chair is waiting for."""
    member = access.chair_or_404(request.user, slug)
    form = PublishForm(**submitted(request))
    if form.is_valid():
        confirmed, team_only = form.cleaned_data["confirmed"], "team_only" in request.POST
        started = publishing.start(member, confirmed=confirmed, team_only=team_only)
        return redirect(reverse("results-publish", args=[slug], query={"job": started.pk}))
    if job := publishing.under_way(member):
        return page(request, member, "results/publishing.html", job=job)
    job = access.jobs(member).filter(kind=publishing.KIND, pk=asked_number(request, "job")).first()
    if job and not job.error and (snapshot := snapshots.published(member)):
        public = ", and anybody at its public link" if snapshot.public_token else ""
        messages.success(request, f"Published. The whole team now sees this report under Results{public}.")
        return redirect("results-published", slug)
    results_page, last = ResultsPage(request, member), snapshots.latest(member.survey)
    try:
        draft, too_few = snapshots.draft(results_page.results, resample=False), ""
    except Refused as refusal:
        draft, too_few = None, str(refusal)
    return results_page.page(
        "publish",
        "results-publish",
        form=form,
        failure=job and job.error,
        draft=draft,
        too_few=too_few,
        too_close=publishing.TOO_CLOSE if draft and draft.close_to(last) else "",
        last=last if last and not last.withdrawn_at else None,
        public_link=public_link.address(member),
        may_see_last=last and access.may_see_snapshot(member, last),
    )


@require_http_methods(["GET", "HEAD", "POST"])
def preview(request: HttpRequest, slug: str) -> HttpResponse:
    """A POST starts the job that `?job` then names. With neither it draws at once, as programs for 1.0.0 expect."""
    member = access.chair_or_404(request.user, slug)
    if request.method == "POST":
        then = {"then": "download"} if "download" in request.POST else {}
        return redirect(reverse("results-preview", args=[slug], query={"job": report_preview.start(member).pk, **then}))
    job = None
    if "job" in request.GET:
        job = access.one_or_404(access.jobs(member), kind=report_preview.KIND, pk=asked_number(request, "job"))
        if not job.finished:
            return page(request, member, "results/publishing.html", job=job, preview=True)
        try:
            html = report_preview.html_of(member, job)
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect("results-publish", slug)
    else:
        html = snapshots.draft(Results(member)).html
    if "download" in request.GET:
        return _download(member.survey, html)
    response = page(request, member, "results/published.html", html=html, preview=True, job=job)
    if job and request.GET.get("then") == "download":
        # The file alone would leave the progress bar on the screen, asking for it again and again.
        response["Refresh"] = f"0; url={request.path}?job={job.pk}&download"
    return response


@require_POST
def withdraw(request: HttpRequest, slug: str) -> HttpResponse:
    publishing.withdraw(access.chair_or_404(request.user, slug))
    messages.success(request, "Withdrawn. The team no longer sees a report.")
    return redirect("results-publish", slug)


@require_safe
def published(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    snapshot = snapshots.published(member)
    if snapshot is None and (member.is_chair or "download" in request.GET):
        raise Http404
    if snapshot and "download" in request.GET:
        return _download(member.survey, snapshot.html)
    return page(request, member, "results/published.html", html=snapshot and snapshot.html, snapshot=snapshot)


def _download(survey: Survey, html: str) -> HttpResponse:
    return attachment(snapshots.standalone(survey, html), "text/html; charset=utf-8", f"{survey.slug}-report.html")
