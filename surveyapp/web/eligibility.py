"""Finding a paper ineligible on reading, and confirming it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from surveyapp import access
from surveyapp.actions import eligibility as eligibility_actions
from surveyapp.actions.eligibility import Result
from surveyapp.queries import eligibility
from surveyapp.web.pages import page, paged

_EXCLUDED = "The paper is excluded, and the work on it is kept."
TOLD = {
    Result.WAITING: "Recorded. The paper stays until this is confirmed.",
    Result.EXCLUDED: _EXCLUDED,
    Result.REPLACED: f"{_EXCLUDED} The next paper of its stratum joins the sample, for a chair to assign.",
    Result.NONE_LEFT: f"{_EXCLUDED} Its stratum has no paper left to take its place.",
}


@require_GET
def waiting(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.screener_or_404(request.user, slug)
    rows = paged(request, eligibility.waiting(member).select_related("paper", "raised_by"))
    return page(request, member, "eligibility/waiting.html", rows=rows)


@require_POST
def report(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    messages.success(request, TOLD[eligibility_actions.report(member, paper_id, request.POST.get("reason", ""))])
    return redirect("eligibility", slug)


@require_POST
def confirm(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    messages.success(request, TOLD[eligibility_actions.confirm(member, paper_id, reason=request.POST.get("reason"))])
    return redirect("eligibility", slug)


@require_POST
def drop(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    eligibility_actions.drop(access.member_or_404(request.user, slug), paper_id)
    messages.success(request, "The paper stays in the survey.")
    return redirect("eligibility", slug)


urlpatterns = [
    path("papers/ineligible/", waiting, name="eligibility"),
    path("papers/<int:paper_id>/ineligible/", report, name="ineligibility-report"),
    path("papers/<int:paper_id>/ineligible/confirm/", confirm, name="ineligibility-confirm"),
    path("papers/<int:paper_id>/ineligible/drop/", drop, name="ineligibility-drop"),
]
