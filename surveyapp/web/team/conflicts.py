"""Conflicts of interest: the list, and declaring, recording, lifting and deciding on one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from surveyapp import access
from surveyapp.actions.team import conflicts
from surveyapp.models import Conflict, Membership
from surveyapp.queries import team as team_queries
from surveyapp.web.forms import ids, required_member
from surveyapp.web.pages import page, paged


@require_GET
def listing(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    rows = team_queries.flagged(member) if request.GET.get("show") == "flagged" else access.conflicts(member)
    if whose := ids(request.GET.getlist("member")):
        rows = rows.filter(member__in=whose)
    rows = rows.exclude(member=member).select_related("member", "paper").defer("paper__abstract")
    unchaired = dict(team_queries.unchaired_titles(member))
    return page(
        request,
        member,
        "team/conflicts.html",
        rows=paged(request, rows.order_by("-flagged", "member__name", "paper__title", "pk")),
        own=[(pk, title, pk in unchaired) for pk, title in access.conflicted_titles(member)],
        sole_chair=not access.other_chairs(member).exists(),
        others=team_queries.team(member).exclude(pk=member.pk),
        whose=whose,
    )


@require_POST
def declare(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    paper = access.one_or_404(member.survey.papers.all(), pk=paper_id)  # the action knows who may declare on what
    conflicts.declare(member, paper, request.POST.get("reason", ""))
    messages.success(request, "Your conflict is recorded. You have no further part in that paper.")
    return redirect("overview", slug)


@require_POST
def add(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    paper, person = access.paper_or_404(member, paper_id), required_member(request, member, "person")
    conflicts.add(member, person, paper, request.POST.get("reason", ""))
    messages.success(request, f"Recorded the conflict of {person}.")
    return redirect("conflicts", slug) if person == member else redirect("paper-seats", slug, paper_id)


@require_POST
def lift(request: HttpRequest, slug: str, paper_id: int, member_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    conflict = _conflict(member, paper_id, member_id)
    conflicts.lift(member, conflict)
    messages.success(request, f"Lifted the conflict of {conflict.member}.")
    return redirect("paper-seats", slug, paper_id)


@require_POST
def let_stand(request: HttpRequest, slug: str, paper_id: int, member_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    conflicts.let_stand(member, access.one_or_404(access.conflicts(member), paper=paper_id, member=member_id))
    messages.success(request, "The revealed verdicts stand.")
    return redirect("paper-seats", slug, paper_id)


def _conflict(member: Membership, paper_id: int, member_id: int) -> Conflict:
    return access.one_or_404(access.conflicts(member).filter(access.on_versions_of(paper_id)), member=member_id)


urlpatterns = [
    path("team/conflicts/", listing, name="conflicts"),
    path("papers/<int:paper_id>/conflict/", declare, name="conflict-declare"),
    path("papers/<int:paper_id>/conflicts/", add, name="conflict-add"),
    path("papers/<int:paper_id>/conflicts/<int:member_id>/lift/", lift, name="conflict-lift"),
    path("papers/<int:paper_id>/conflicts/<int:member_id>/stand/", let_stand, name="conflict-let-stand"),
]
