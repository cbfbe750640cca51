"""Adding and editing a criterion, beside the list of the others and a preview of the reviewer's row."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions.checklists import editing
from surveyapp.checklist import edits
from surveyapp.checklist.types import Checklist, CriterionSpec
from surveyapp.errors import Refused
from surveyapp.models import Criterion, Membership
from surveyapp.queries.checklists import changes, gates
from surveyapp.queries.checklists.current import checklist_of
from surveyapp.queries.reviews.sheets import blank_rows
from surveyapp.web.checklists.criterion_form import CriterionForm
from surveyapp.web.checklists.forms import ScaleForm, scale_form
from surveyapp.web.forms import asked_number, number, refusals_on, submitted
from surveyapp.web.pages import page


@require_http_methods(["GET", "POST"])
def add(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form, scale = _forms(request, member, checklist_of(member.survey), None)
    form.fields["name"].widget.attrs["autofocus"] = True
    if form.is_valid() and scale.is_valid():
        with refusals_on(form):
            messages.success(request, f"{editing.add_criterion(member, form.values(scale))} is added.")
            return redirect("criterion-add" if "another" in request.POST else "checklist", slug)
    return _editor(request, member, form, scale, sent_back=changes.papers_sent_back(member))


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, slug: str, criterion_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    criterion = access.one_or_404(access.criteria(member), pk=criterion_id)
    checklist = checklist_of(member.survey)
    form, scale = _forms(request, member, checklist, criterion)
    version = number(request, "version") if form.is_bound else criterion.version
    context: dict[str, Any] = {"criterion": criterion, "dependants": gates.dependants(member, criterion)}
    if form.is_valid() and scale.is_valid():
        with refusals_on(form):
            values, meaning = form.values(scale), request.POST.get("meaning", "")
            spec = edits.edited(criterion.spec(), values)
            context["effects"] = gates.gate_effects(member, edits.with_criterion(checklist, criterion.code, spec))
            context["change"] = change = changes.change_of(member, criterion, spec)
            edited_version, version = version, criterion.version  # from here on, the page shows what it would replace
            if meaning or not change.needs_meaning or edited_version != version:
                editing.edit_criterion(member, criterion, values, meaning=meaning, version=edited_version)
                messages.success(request, f"{spec.code} is saved.")
                return redirect("checklist", slug)
    return _editor(request, member, form, scale, version=version, **context)


@require_POST
def preview(request: HttpRequest, slug: str) -> HttpResponse:
    """The reviewer's row for the form as it stands. Nothing is stored."""
    member = access.chair_or_404(request.user, slug)
    criterion = access.criteria(member).filter(pk=asked_number(request, "criterion")).first()
    form, scale = _forms(request, member, checklist_of(member.survey), criterion)
    form.fields["code"].required = form.fields["name"].required = False
    return page(request, member, "checklists/edit.html#preview", **_preview(form, scale))


@require_GET
def gate_answers(request: HttpRequest, slug: str) -> HttpResponse:
    """The boxes for the answers of the gate that was just chosen."""
    member = access.chair_or_404(request.user, slug)
    form = CriterionForm(CriterionSpec("", ""), checklist_of(member.survey).criteria, data=request.GET)
    form.errors.clear()
    return page(request, member, "checklists/edit.html#gate-answers", form=form)


def _forms(
    request: HttpRequest, member: Membership, checklist: Checklist, criterion: Criterion | None
) -> tuple[CriterionForm, ScaleForm]:
    stored = criterion.spec() if criterion else _next_criterion(member, checklist)
    earlier = list(takewhile(lambda each: each.code != stored.code, checklist.criteria))
    scale = scale_form(request, stored.scale or checklist.usual_scale, dict(stored.when) if stored.scale else {})
    return CriterionForm(stored, earlier, **submitted(request)), scale


def _next_criterion(member: Membership, checklist: Checklist) -> CriterionSpec:
    """A blank one that carries on from the last: in its group, and with the next code."""
    last = checklist.criteria[-1] if checklist.criteria else CriterionSpec("", "")
    code = edits.free_code(access.criteria(member).values_list("code", flat=True), after=last.code)
    return CriterionSpec(code, "", last.group, scale=checklist.usual_scale)


def _preview(form: CriterionForm, scale: ScaleForm) -> dict[str, Any]:
    spec = replace(form.stored, name=form.stored.name or "Its name")
    if form.is_bound:
        if set(form.errors) - {"opens_on"} or not scale.is_valid():
            return {"unfinished": "The preview comes back when every field is valid."}
        values = form.values(scale) | {"asked_if": None}
        try:
            spec = edits.edited(spec, values | {key: values[key] or getattr(spec, key) for key in ("code", "name")})
        except Refused as refusal:
            return {"unfinished": str(refusal)}
    return {"rows": blank_rows([Criterion(pk=0).set_spec(replace(spec, asked_if=None))])}


def _editor(
    request: HttpRequest, member: Membership, form: CriterionForm, scale: ScaleForm, **context: Any
) -> HttpResponse:
    criteria = list(access.criteria(member).active())
    context |= {"criteria": criteria, "groups": list(dict.fromkeys(each.group for each in criteria if each.group))}
    context |= {"form": form, "scale": scale, "left_out": access.left_out_count(member)}
    return page(request, member, "checklists/edit.html", **context, **_preview(form, scale))


urlpatterns = [
    path("checklist/criteria/add/", add, name="criterion-add"),
    path("checklist/criteria/preview/", preview, name="criterion-preview"),
    path("checklist/criteria/gate-answers/", gate_answers, name="criterion-gate-answers"),
    path("checklist/criteria/<int:criterion_id>/edit/", edit, name="criterion-edit"),
]
