"""One criterion: reading it with its earlier wordings, retiring, restoring and deleting."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from surveyapp import access
from surveyapp.actions.checklists import editing
from surveyapp.models import Criterion, Membership
from surveyapp.queries.checklists import changes, gates
from surveyapp.web.checklists import editor, write_ins
from surveyapp.web.pages import page


@require_GET
def show(request: HttpRequest, slug: str, criterion_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    criterion = access.one_or_404(access.criteria(member).prefetch_related("wordings"), pk=criterion_id)
    wordings = sorted(criterion.wordings.all(), key=lambda wording: -wording.revision)
    context: dict[str, Any] = {"earlier": [(old.replaced_at, criterion.as_of(old.revision)) for old in wordings]}
    if member.is_chair:
        context["touched"] = changes.touched(member, [criterion])[criterion.pk]
        context["sent_back"] = changes.papers_sent_back(member, criterion)
        context["left_out"] = access.left_out_count(member)
        context["dependants"] = gates.dependants(member, criterion)
        context["may_delete"] = not changes.obstacle_to_deleting(member)
    scores = [score["name"] for score in member.survey.checklist_scores if criterion.code in score["criteria"]]
    return page(request, member, "checklists/criterion.html", criterion=criterion, scores=scores, **context)


@require_POST
def retire(request: HttpRequest, slug: str, criterion_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    criterion = access.one_or_404(access.criteria(member), pk=criterion_id)
    return _done(request, member, editing.retire(member, criterion), "retired. Its answers are kept")


@require_POST
def restore(request: HttpRequest, slug: str, criterion_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    criterion = access.one_or_404(access.criteria(member), pk=criterion_id)
    return _done(request, member, editing.restore(member, criterion), "restored")


@require_POST
def delete(request: HttpRequest, slug: str, criterion_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    criterion = access.one_or_404(access.criteria(member), pk=criterion_id)
    editing.delete(member, criterion)
    return _done(request, member, criterion, "deleted")


def _done(request: HttpRequest, member: Membership, criterion: Criterion, what: str) -> HttpResponse:
    messages.success(request, f"{criterion} is {what}.")
    return redirect("checklist", member.survey.slug)


urlpatterns = [
    *editor.urlpatterns,
    *write_ins.urlpatterns,
    path("checklist/criteria/<int:criterion_id>/", show, name="criterion"),
    path("checklist/criteria/<int:criterion_id>/delete/", delete, name="criterion-delete"),
    path("checklist/criteria/<int:criterion_id>/retire/", retire, name="criterion-retire"),
    path("checklist/criteria/<int:criterion_id>/restore/", restore, name="criterion-restore"),
]
