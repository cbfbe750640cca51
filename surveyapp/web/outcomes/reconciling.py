"""Reconciling one paper: its disputes in front, beside the PDF."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_GET, require_POST

from surveyapp import access
from surveyapp.actions.outcomes import reconciling
from surveyapp.errors import Refused
from surveyapp.models import Membership, Outcome
from surveyapp.queries.outcomes import display
from surveyapp.queries.outcomes.roles import PaperRole, paper_role_in
from surveyapp.web.forms import ids, number
from surveyapp.web.middleware import from_script
from surveyapp.web.outcomes.disputes import DisputeFilter
from surveyapp.web.pages import page


@require_GET
def reconcile(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    me = _paper_role(access.member_or_404(request.user, slug), paper_id)
    context = _context(me, ids(request.GET.getlist("outcome")))
    return page(request, me.member, "outcomes/page.html", **context, view=DisputeFilter.of(request))


@require_GET
def changes(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    """Polled by the open page, so that the partner's moves appear."""
    member = access.member_or_404(request.user, slug)
    record = access.paper_record_or_404(member, paper_id)
    if request.GET.get("seen") == str(display.moves_made(record)):
        return HttpResponse(status=204)
    return _changes(request, paper_role_in(member, record), request.GET.getlist("shown"))


@require_POST
def move(request: HttpRequest, slug: str, outcome_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    outcome = access.outcome_or_404(member, outcome_id)
    _make_move(request, member, outcome)
    return _after(request, member, outcome.paper_id, f"?outcome={outcome.pk}")


@require_POST
def appoint(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    paper = access.paper_or_404(member, paper_id)
    arbiter = access.one_or_404(member.survey.members.all(), pk=number(request, "arbiter"))
    reconciling.appoint_arbiter(member, paper, arbiter)
    return _after(request, member, paper.pk)


def _make_move(request: HttpRequest, member: Membership, outcome: Outcome) -> None:
    """The pressed button's value is the move, with the label after a colon where it has one."""
    kind, _, label = request.POST.get("move", "").partition(":")
    text, version = request.POST.get("text", ""), number(request, "version")
    match kind:
        case "propose":
            reconciling.propose(member, outcome, label, text, version=version)
        case "decide":
            reconciling.decide(member, outcome, label, text, version=version)
        case "accept":
            reconciling.accept(member, outcome, text, version=version)
        case "call":
            reconciling.call_arbiter(member, outcome, text, version=version)
        case "reopen":
            reconciling.reopen(member, outcome, text, version=version)
        case "comment":
            reconciling.comment(member, outcome, text)
        case _:
            raise Refused("Use one of the buttons under the dispute.")


def _paper_role(member: Membership, paper_id: int) -> PaperRole:
    return paper_role_in(member, access.paper_record_or_404(member, paper_id))


def _context(me: PaperRole, in_front: list[int]) -> dict[str, Any]:
    seen = display.moves_shown(me)  # read first: a move made meanwhile is then sent again, not missed
    cards = display.cards(me, in_front, and_disputes=True)
    return {
        "me": me,
        "paper": me.paper,
        "seen": seen,
        "cards": cards,
        "disputes": sum(card.outcome.is_dispute for card in cards),
        "settled": me.record.outcomes.settled().count(),
        "arbiter_called": any(card.outcome.arbiter_called for card in cards),
    }


def _changes(request: HttpRequest, me: PaperRole, shown_values: list[str]) -> HttpResponse:
    shown = ids(shown_values)
    context = _context(me, shown)
    return page(request, me.member, "outcomes/changes.html", **context, shown=shown, summaries=display.summaries(me))


def _after(request: HttpRequest, member: Membership, paper_id: int, query: str = "") -> HttpResponse:
    if from_script(request):
        return _changes(request, _paper_role(member, paper_id), request.POST.getlist("shown"))
    return redirect(reverse("reconcile", args=[member.survey.slug, paper_id]) + query)


urlpatterns = [
    path("papers/<int:paper_id>/reconcile/", reconcile, name="reconcile"),
    path("papers/<int:paper_id>/reconcile/changes/", changes, name="reconcile-changes"),
    path("papers/<int:paper_id>/arbiter/", appoint, name="arbiter-appoint"),
    path("outcomes/<int:outcome_id>/", move, name="outcome-move"),
]
