"""One criterion: reading it with its earlier wordings, adding, editing, retiring and restoring."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions.checklists import editing
from surveyapp.checklist.data import criterion_as_data
from surveyapp.checklist.edits import edited
from surveyapp.models import Criterion, Membership
from surveyapp.queries.checklists import changes
from surveyapp.queries.checklists.current import checklist_of
from surveyapp.web.checklists.forms import CriterionForm, ScaleForm, scale_form
from surveyapp.web.forms import number, refusals_on, submitted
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
    return page(request, member, "checklists/criterion.html", criterion=criterion, **context)


@require_http_methods(["GET", "POST"])
def add(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form = CriterionForm(**submitted(request))
    scale = scale_form(request, checklist_of(member.survey).usual_scale, {})
    if form.is_valid() and scale.is_valid():
        with refusals_on(form):
            return _done(request, member, editing.add_criterion(member, _values(form, scale)), "added")
    return _editor(request, member, form=form, scale=scale, sent_back=changes.papers_sent_back(member))


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, slug: str, criterion_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    criterion = access.one_or_404(access.criteria(member), pk=criterion_id)
    form = CriterionForm(initial=criterion_as_data(criterion.spec()), **submitted(request))
    scale = scale_form(request, criterion.scale, criterion.when)
    version = number(request, "version") if form.is_bound else criterion.version
    change = None
    if form.is_valid() and scale.is_valid():
        with refusals_on(form):
            values, meaning = _values(form, scale), request.POST.get("meaning", "")
            change = changes.change_of(member, criterion, edited(criterion.spec(), values))
            edited_version, version = version, criterion.version  # from here on, the page shows what it would replace
            if meaning or not change.needs_meaning or edited_version != version:
                editing.edit_criterion(member, criterion, values, meaning=meaning, version=edited_version)
                return _done(request, member, criterion, "saved")
    return _editor(request, member, form=form, scale=scale, criterion=criterion, version=version, change=change)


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


def _values(form: CriterionForm, scale: ScaleForm) -> dict[str, Any]:
    return {**form.cleaned_data, "scale": scale.scale(), "when": scale.when()}


def _editor(request: HttpRequest, member: Membership, **context: Any) -> HttpResponse:
    groups = dict.fromkeys(access.criteria(member).exclude(group="").values_list("group", flat=True))
    left_out = access.left_out_count(member)
    return page(request, member, "checklists/edit.html", groups=list(groups), left_out=left_out, **context)


def _done(request: HttpRequest, member: Membership, criterion: Criterion, what: str) -> HttpResponse:
    messages.success(request, f"{criterion} is {what}.")
    return redirect("checklist", member.survey.slug)


urlpatterns = [
    path("checklist/criteria/add/", add, name="criterion-add"),
    path("checklist/criteria/<int:criterion_id>/", show, name="criterion"),
    path("checklist/criteria/<int:criterion_id>/edit/", edit, name="criterion-edit"),
    path("checklist/criteria/<int:criterion_id>/retire/", retire, name="criterion-retire"),
    path("checklist/criteria/<int:criterion_id>/restore/", restore, name="criterion-restore"),
]
