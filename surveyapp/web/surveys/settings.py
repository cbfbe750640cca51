"""A survey's settings, and closing, copying, purging and deleting it."""

from typing import cast

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions.surveys import lifecycle
from surveyapp.models import User
from surveyapp.queries.second_share import Design
from surveyapp.web.forms import allow_overwrite, refusals_on, submitted
from surveyapp.web.pages import page
from surveyapp.web.surveys import design


def _date(label: str, help_text: str = "") -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(required=False, label=label, help_text=help_text, widget=widget)


class SettingsForm(forms.Form):
    name = forms.CharField()
    description = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 3}), help_text="The whole team sees it on the overview."
    )
    review_deadline = _date("Deadline for reviews")
    reconcile_deadline = _date("Deadline for reconciling", "Late work is marked overdue, and is still taken.")
    hide_authors = forms.BooleanField(
        required=False,
        label="Hide authors from reviewers",
        help_text="In pages, the API and file names. A PDF is shown as it is, with any names in it.",
    )
    require_reason = forms.BooleanField(required=False, label="Require a note or a quote for flawed and underspecified")
    evidence_finder = forms.BooleanField(
        required=False,
        label="Point reviewers to passages that may matter",
        help_text="The evidence finder searches each PDF on this server. It never suggests a verdict.",
    )
    require_second_factor = forms.BooleanField(
        required=False,
        label="Require a second factor",
        help_text="Members must set up an authenticator app to go on. API tokens made before theirs stop working here.",
    )
    version = forms.IntegerField(widget=forms.HiddenInput)


class CopyForm(forms.Form):
    name = forms.CharField(widget=forms.TextInput({"autofocus": True}))
    slug = forms.CharField(label="Address", required=False, help_text="Left empty, it is made from the name.")
    with_team = forms.BooleanField(
        required=False, label="Copy the team too", help_text="Those who have joined, with their roles and caps."
    )


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    initial = {name: getattr(member.survey, name) for name in SettingsForm.base_fields}
    form = SettingsForm(**submitted(request), initial=initial)
    if form.is_valid():
        with refusals_on(form):
            lifecycle.change_settings(member, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("settings", slug)
    allow_overwrite(form, member.survey.version)
    context = {"design": Design.of(member.survey), "mail": settings.MAIL_IS_SET_UP}
    may_create = access.may_create_surveys(cast(User, request.user))
    return page(request, member, "surveys/settings.html", form=form, may_create=may_create, **context)


@require_POST
def close(request: HttpRequest, slug: str) -> HttpResponse:
    lifecycle.close(access.chair_or_404(request.user, slug))
    return redirect("overview", slug)


@require_POST
def reopen(request: HttpRequest, slug: str) -> HttpResponse:
    lifecycle.reopen(access.chair_or_404(request.user, slug))
    messages.success(request, "The survey is open again.")
    return redirect("overview", slug)


@require_http_methods(["GET", "POST"])
def copy(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form = CopyForm(**submitted(request))
    if form.is_valid():
        with refusals_on(form):
            name, with_team = form.cleaned_data["name"], form.cleaned_data["with_team"]
            address = form.cleaned_data["slug"] or slugify(name)[:50].strip("-_") or "survey"
            lifecycle.copy_set_up(member, address, name, with_team=with_team)
            return redirect("overview", address)
    return page(request, member, "surveys/copy.html", form=form)


@require_POST
def purge(request: HttpRequest, slug: str) -> HttpResponse:
    lifecycle.purge(access.chair_or_404(request.user, slug), request.POST.get("confirmation", ""))
    messages.success(request, "All PDFs and abstracts are deleted. Backups made earlier still hold them.")
    return redirect("settings", slug)


@require_POST
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    lifecycle.delete(member, request.POST.get("confirmation", ""))
    messages.success(request, f"The survey “{member.survey}” is deleted.")
    return redirect("home")


urlpatterns = [
    path("settings/", edit, name="settings"),
    path("settings/design/", design.edit, name="survey-design"),
    path("settings/close/", close, name="survey-close"),
    path("settings/reopen/", reopen, name="survey-reopen"),
    path("settings/copy/", copy, name="survey-copy"),
    path("settings/purge/", purge, name="survey-purge"),
    path("settings/delete/", delete, name="survey-delete"),
]
