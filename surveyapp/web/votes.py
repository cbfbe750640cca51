"""The short list of candidates on which two screeners differ."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_GET, require_POST

from surveyapp import access
from surveyapp.actions import votes as vote_actions
from surveyapp.errors import Refused
from surveyapp.models import Paper
from surveyapp.paper.keywords import pieces
from surveyapp.queries import votes
from surveyapp.queries.screening import exclusion_reasons
from surveyapp.web.forms import asked_number
from surveyapp.web.pages import page, paged

PER_PAGE = 20


@require_GET
def differences(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.screener_or_404(request.user, slug)
    rows = paged(request, votes.to_settle(member).select_related("document").order_by("pk"), PER_PAGE)
    keywords = member.survey.keywords
    return page(
        request,
        member,
        "votes/differences.html",
        rows=rows,
        cards=[
            (each, pieces(each.paper.title, keywords), pieces(each.paper.abstract, keywords))
            for each in votes.differences(member, list(rows))
        ],
        reasons=exclusion_reasons(member),
        agreement=votes.agreement(member) if member.is_chair else None,
    )


@require_POST
def settle(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.screener_or_404(request.user, slug)
    include = request.POST.get("decision") == "include"
    try:
        paper = vote_actions.settle(member, paper_id, include=include, reason=request.POST.get("reason", ""))
        if paper.status == Paper.Status.CANDIDATE:
            messages.info(request, f"Recorded. “{paper.title}” waits for the other screener or a chair.")
        else:
            messages.success(request, f"{paper.get_status_display()} “{paper.title}”.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect(reverse("differences", args=[slug], query={"page": asked_number(request, "page") or 1}))


urlpatterns = [
    path("papers/screening/differences/", differences, name="differences"),
    path("papers/<int:paper_id>/settle/", settle, name="difference-settle"),
]
