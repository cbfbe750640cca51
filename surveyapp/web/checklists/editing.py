"""The checklist as a whole: reading it, its order, details, usual scale and scores, and its files."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions.checklists import editing
from surveyapp.checklist import edits
from surveyapp.checklist.types import Checklist
from surveyapp.formats.checklist_sheet import read_sheet
from surveyapp.formats.checklist_toml import MAX_BYTES, read_checklist, read_checklist_file, write_checklist
from surveyapp.models import Membership
from surveyapp.queries.checklists import changes
from surveyapp.queries.checklists.current import checklist_of
from surveyapp.queries.checklists.gates import gate_effects
from surveyapp.queries.reviews.sheets import blank_rows
from surveyapp.web.checklists.forms import (
    ConfirmForm,
    DetailsForm,
    SheetForm,
    UploadForm,
    VersionedForm,
    scale_form,
    scores_form,
)
from surveyapp.web.forms import allow_overwrite, number, refusals_on, submitted
from surveyapp.web.pages import page


@require_GET
def show(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    criteria = list(access.criteria(member))
    active = [criterion for criterion in criteria if not criterion.retired_at]
    retired = [criterion for criterion in criteria if criterion.retired_at]
    may_delete = member.is_chair and not changes.obstacle_to_deleting(member)
    gate_codes = {criterion.asked_if["code"] for criterion in active if criterion.asked_if}
    context = {"criteria": active, "retired": retired, "may_delete": may_delete, "gate_codes": gate_codes}
    return page(request, member, "checklists/show.html", **context)


@require_GET
def preview(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    rows = blank_rows(access.criteria(member).active())
    return page(request, member, "checklists/preview.html", rows=rows)


@require_GET
def download(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    headers = {"Content-Disposition": content_disposition_header(True, f"{slug}-checklist.toml")}
    return HttpResponse(write_checklist(checklist_of(member.survey)), "application/toml", headers=headers)


@require_POST
def move(request: HttpRequest, slug: str, criterion_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    criterion = access.one_or_404(access.criteria(member), pk=criterion_id)
    what, _, direction = request.POST.get("move", "").partition("-")
    moved = edits.with_group_moved if what == "group" else edits.with_criterion_moved
    checklist = moved(checklist_of(member.survey), criterion.code, -1 if direction == "up" else 1)
    editing.replace_checklist(member, checklist, version=number(request, "version"))
    return redirect(f"{reverse('checklist', args=[slug])}#criterion-{criterion.pk}")


@require_http_methods(["GET", "POST"])
def details(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    checklist = stored = checklist_of(member.survey)
    form = DetailsForm(checklist, member.survey.checklist_version, **submitted(request))
    if form.is_valid():
        with refusals_on(form):
            checklist = edits.with_details(checklist, form.details(), form.group_names())
            editing.replace_checklist(member, checklist, version=form.cleaned_data["version"])
            return redirect("checklist", slug)
    allow_overwrite(form, member.survey.checklist_version)
    differences = changes.differences(stored, checklist)
    return page(request, member, "checklists/details.html", form=form, differences=differences)


@require_http_methods(["GET", "POST"])
def usual_scale(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    checklist = checklist_of(member.survey)
    form = VersionedForm(initial={"version": member.survey.checklist_version}, **submitted(request))
    scale = scale_form(request, usual := checklist.usual_scale, {})
    if form.is_valid() and scale.is_valid():
        with refusals_on(form):
            wanted = edits.with_usual_scale(checklist, scale.scale(), scale.renamed())
            return _ask(request, member, wanted, form.cleaned_data["version"], base=checklist)
    codes = [criterion.code for criterion in checklist.criteria if criterion.scale == usual]
    return page(request, member, "checklists/usual_scale.html", form=form, scale=scale, codes=codes)


@require_http_methods(["GET", "POST"])
def scores(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    checklist = stored = checklist_of(member.survey)
    form = VersionedForm(initial={"version": member.survey.checklist_version}, **submitted(request))
    rows = scores_form(request, checklist)
    if form.is_valid() and rows.is_valid():
        with refusals_on(form):
            checklist = edits.with_details(
                checklist, {"scores": [row for row in rows.cleaned_data if row.get("name")]}, {}
            )
            editing.replace_checklist(member, checklist, version=form.cleaned_data["version"])
            return redirect("checklist", slug)
    allow_overwrite(form, member.survey.checklist_version)
    context = {
        "differences": changes.differences(stored, checklist),
        "has_verdicts": access.criteria(member).active().verdicts().exists(),
    }
    return page(request, member, "checklists/scores.html", form=form, scores=rows, **context)


@require_http_methods(["GET", "POST"])
def sheet(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form, current = SheetForm(**submitted(request)), checklist_of(member.survey)
    if form.is_valid():
        with refusals_on(form):
            file, taken = form.cleaned_data["file"], access.criteria(member).values_list("code", flat=True)
            data = file.read(MAX_BYTES + 1) if file else form.cleaned_data["text"].encode()
            read = read_sheet(data, current, keep_others=not form.cleaned_data["replace"], taken=taken)
            version = member.survey.checklist_version
            return _ask(request, member, read.checklist, version, base=current, unread=read.unread_columns)
    return page(request, member, "checklists/sheet.html", form=form, has_criteria=bool(current.criteria))


@require_http_methods(["GET", "POST"])
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form = UploadForm(**submitted(request))
    if form.is_valid():
        with refusals_on(form):
            checklist = read_checklist_file(form.cleaned_data["file"])
            return _ask(request, member, checklist, member.survey.checklist_version)
    return page(request, member, "checklists/upload.html", form=form)


@require_POST
def confirm(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    checklist = read_checklist(request.POST.get("toml", "").encode())
    meanings = {spec.code: request.POST.get(f"meaning-{spec.code}", "") for spec in checklist.criteria}
    form = ConfirmForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            editing.replace_checklist(member, checklist, meanings=meanings, version=form.cleaned_data["version"])
            messages.success(request, "The checklist is updated.")
            return redirect("checklist", slug)
    # The page shows the changes against what is stored now, so that is the version which the chair confirms next.
    again: dict[str, object] = {"version": member.survey.checklist_version}
    if base := request.POST.get("base"):
        current = checklist_of(member.survey)
        toml = write_checklist(edits.rebased(checklist, read_checklist(base.encode()), current))
        checklist = read_checklist(toml.encode())
        again |= {"toml": toml, "base": write_checklist(current)}
    form.data = request.POST.dict() | again
    return _confirmation(request, member, checklist, form)


def _ask(
    request: HttpRequest,
    member: Membership,
    checklist: Checklist,
    version: int,
    base: Checklist | None = None,
    **context: Any,
) -> HttpResponse:
    initial = {"toml": write_checklist(checklist), "base": base and write_checklist(base), "version": version}
    form = ConfirmForm(initial=initial)
    return _confirmation(request, member, checklist, form, **context)


def _confirmation(
    request: HttpRequest, member: Membership, checklist: Checklist, form: ConfirmForm, **context: Any
) -> HttpResponse:
    context |= {"plan": changes.plan(member, checklist), "form": form, "effects": gate_effects(member, checklist)}
    context |= {"sent_back": changes.papers_sent_back(member), "left_out": access.left_out_count(member)}
    return page(request, member, "checklists/confirm.html", **context)


urlpatterns = [
    path("checklist/", show, name="checklist"),
    path("checklist/preview/", preview, name="checklist-preview"),
    path("checklist/download/", download, name="checklist-download"),
    path("checklist/details/", details, name="checklist-details"),
    path("checklist/scale/", usual_scale, name="checklist-scale"),
    path("checklist/scores/", scores, name="checklist-scores"),
    path("checklist/sheet/", sheet, name="checklist-sheet"),
    path("checklist/upload/", upload, name="checklist-upload"),
    path("checklist/confirm/", confirm, name="checklist-confirm"),
    path("checklist/criteria/<int:criterion_id>/move/", move, name="criterion-move"),
]
