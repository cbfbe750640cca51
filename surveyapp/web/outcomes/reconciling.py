"""Reconciling one paper: its disputes in front, beside the PDF."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_GET, require_POST

from surveyapp import access
from surveyapp.actions.outcomes import moves, reconciling
from surveyapp.models import Membership, Outcome, Review
from surveyapp.models.outcomes import UNSETTLED
from surveyapp.queries.outcomes import display
from surveyapp.queries.outcomes.changes import stamp
from surveyapp.queries.outcomes.roles import PaperRole, paper_role_in
from surveyapp.queries.reviews import gates
from surveyapp.web.answers import posted_answer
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
    me = _paper_role(access.member_or_404(request.user, slug), paper_id)
    if request.GET.get("seen") == stamp(me, display.moves_made(me.record)):
        return HttpResponse(status=204)
    return _changes(request, me, request.GET.getlist("shown"))


@require_POST
def move(request: HttpRequest, slug: str, outcome_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    outcome = access.outcome_or_404(member, outcome_id)
    kind, _, label = request.POST.get("move", "").partition(":")  # the pressed button's value
    label = label or posted_answer(request.POST, str(outcome.pk), outcome.criterion)
    text, key = request.POST.get("text", ""), request.POST.get("key", "")
    version = moves.make(member, outcome, kind, label, text, version=number(request, "version"), key=key)
    if not from_script(request):
        return redirect(f"{reverse('reconcile', args=[slug, outcome.paper_id])}?outcome={outcome.pk}")
    changed = _changes(request, _paper_role(member, outcome.paper_id), request.POST.getlist("shown"))
    return JsonResponse({"version": version, "changes": changed.text})


@require_POST
def appoint(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    paper = access.paper_or_404(member, paper_id)
    arbiter = access.one_or_404(member.survey.members.all(), pk=number(request, "arbiter"))
    reconciling.appoint_arbiter(member, paper, arbiter)
    return HttpResponse(status=204) if from_script(request) else redirect("reconcile", slug, paper.pk)


def _paper_role(member: Membership, paper_id: int) -> PaperRole:
    return paper_role_in(member, access.paper_record_or_404(member, paper_id))


def _context(me: PaperRole, in_front: list[int]) -> dict[str, Any]:
    seen = stamp(me, display.moves_shown(me))  # first, so that a change meanwhile is not missed
    cards = display.cards(me, in_front, and_disputes=True)
    return {
        "me": me,
        "paper": me.paper,
        "seen": seen,
        "cards": cards,
        "disputes": sum(card.outcome.is_dispute for card in cards),
        "settled": sum(how not in UNSETTLED for how, *_ in me.outcome_states),
        "arbiter_called": any(card.outcome.arbiter_called for card in cards),
        "opened_gates": [gate.criterion for gate in _opened_gates(me)],
        "my_review": _unfinished_review(me),
    }


def _opened_gates(me: PaperRole) -> list[Outcome]:
    if not me.paper.awaits_verdicts:
        return []
    answered = me.record.outcomes.values("criterion")
    return gates.opened_by_settling(me.paper, list(access.criteria(me.member).active().exclude(pk__in=answered)))


def _unfinished_review(me: PaperRole) -> Review | None:
    """The member's, if the paper has asked more of them since its reveal."""
    if not (me.paper.revealed and me.paper.awaits_verdicts) or me.member.survey.closed_at:
        return None
    return next((each for each in me.seated if each.reviewer_id == me.member.pk and not each.submitted_at), None)


def _changes(request: HttpRequest, me: PaperRole, shown: list[str]) -> HttpResponse:
    context = _context(me, ids(shown))
    return page(request, me.member, "outcomes/changes.html", **context, summaries=display.summaries(me))


urlpatterns = [
    path("papers/<int:paper_id>/reconcile/", reconcile, name="reconcile"),
    path("papers/<int:paper_id>/reconcile/changes/", changes, name="reconcile-changes"),
    path("papers/<int:paper_id>/arbiter/", appoint, name="arbiter-appoint"),
    path("outcomes/<int:outcome_id>/", move, name="outcome-move"),
]
