"""Disputes across papers: listed, and stepped through."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_GET

from surveyapp import access
from surveyapp.models import Membership, Paper
from surveyapp.queries.outcomes import disputes
from surveyapp.web.forms import asked_number
from surveyapp.web.pages import page, paged


@dataclass(frozen=True)
class DisputeFilter:
    """Which disputes a person is working through. The URL keeps it from paper to paper."""

    show: str
    partner: int  # a member's id, or 0 for any

    @classmethod
    def of(cls, request: HttpRequest) -> "DisputeFilter":
        show = request.GET.get("show", "")
        partner = asked_number(request, "partner")
        return cls(show if show in ("arbitrations", "chair", "all") else "", partner)

    @property
    def query(self) -> str:
        return urlencode({key: value for key, value in vars(self).items() if value})

    def papers(self, member: Membership) -> QuerySet[Paper]:
        condition = {
            "": disputes.reviewed_by(member.pk) & (disputes.reviewed_by(self.partner) if self.partner else Q()),
            "arbitrations": disputes.arbitrated_by(member),
            "chair": disputes.needs_chair(),
            "all": Q(),
        }[self.show]
        return disputes.disputed_papers(member).filter(condition)


@require_GET
def listing(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    view, partners = DisputeFilter.of(request), disputes.partners(member)
    arbitrations = DisputeFilter("arbitrations", 0).papers(member).count()
    if not view.query and not partners and "show" not in request.GET:
        view = DisputeFilter("arbitrations" if arbitrations else "all" if member.is_chair else "", 0)
    rows = paged(request, view.papers(member).select_related("arbiter"))
    names = disputes.reviewer_names(member, list(rows))
    context = {"view": view, "partners": partners, "arbitrations": arbitrations, "rows": rows}
    return page(request, member, "outcomes/list.html", **context, papers=[(paper, names[paper.pk]) for paper in rows])


@require_GET
def next_dispute(request: HttpRequest, slug: str) -> HttpResponse:
    """The next paper after `?after=`, round the list. Without a partner at hand, only those where it is my move."""
    member = access.member_or_404(request.user, slug)
    view = DisputeFilter.of(request)
    after = asked_number(request, "after")
    papers = view.papers(member).exclude(pk=after)
    if not view.query:
        papers = papers.filter(Q(my_move__gt=0))
    if paper := papers.filter(pk__gt=after).first() or papers.first():
        return redirect(f"{reverse('reconcile', args=[slug, paper.pk])}?{view.query}".rstrip("?"))
    messages.success(request, "No other paper here has a dispute that waits for you.")
    return redirect(f"{reverse('disputes', args=[slug])}?{view.query}".rstrip("?"))


urlpatterns = [path("disputes/", listing, name="disputes"), path("disputes/next/", next_dispute, name="next-dispute")]
