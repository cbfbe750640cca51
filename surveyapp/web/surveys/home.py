"""The start page, with my work across surveys, and creating a survey."""

from typing import Any, cast

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.text import slugify
from django.views.decorators.http import require_GET, require_http_methods

from surveyapp import access
from surveyapp.actions.surveys import creating
from surveyapp.formats import checklist_toml
from surveyapp.models import User
from surveyapp.queries.surveys.work import work_of
from surveyapp.web.forms import refusals_on, submitted
from surveyapp.web.pages import page
from surveyapp.web.surveys.design import ReviewersForm


def _built_in_choices() -> list[tuple[str, str]]:
    checklists = {name: checklist_toml.built_in(name) for name in checklist_toml.built_in_names()}
    choices = [(name, f"{each.name} ({len(each.criteria)} criteria)") for name, each in checklists.items()]
    return [*choices, (checklist_toml.EMPTY, "An empty checklist, to write here or paste from a spreadsheet")]


class SurveyForm(ReviewersForm):
    field_order = ["name", "slug", "checklist", "file"]

    name = forms.CharField(max_length=creating.MAX_NAME, widget=forms.TextInput({"autofocus": True}))
    slug = forms.CharField(
        label="Address",
        required=False,
        help_text="Its name in links and commands. Left empty, it is made from the name.",
    )
    checklist = forms.ChoiceField(choices=_built_in_choices, initial=checklist_toml.DEFAULT, widget=forms.RadioSelect)
    file = forms.FileField(
        label="Or your own checklist",
        required=False,
        help_text="A TOML file. You can edit either kind in the browser afterwards.",
    )


@require_GET
def home(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    places = access.memberships(user).order_by("survey__name")
    shut = [member.survey for member in places if access.is_shut_out(user, member.survey)]
    works = [work_of(member) for member in places if member.survey not in shut]
    waiting, may_create = [work for work in works if work.total], access.may_create_surveys(user)
    return page(request, None, "surveys/home.html", works=works, waiting=waiting, shut=shut, may_create=may_create)


@require_http_methods(["GET", "POST"])
def create(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":  # a form that was left open is refused on itself, and keeps its text
        access.require_survey_creator(cast(User, request.user))
    form = SurveyForm(**submitted(request))
    if form.is_valid():
        data: dict[str, Any] = form.cleaned_data
        with refusals_on(form):
            file = data["file"]
            checklist = (
                checklist_toml.read_checklist(file.read()) if file else checklist_toml.built_in(data["checklist"])
            )
            slug = data["slug"] or slugify(data["name"])[:50].strip("-_") or "survey"
            creating.create_survey(cast(User, request.user), slug, checklist, name=data["name"], **form.design())
            return redirect("overview" if checklist.criteria else "checklist", slug)
    return page(request, None, "surveys/create.html", form=form)


urlpatterns = [path("", home, name="home"), path("new-survey/", create, name="survey-create")]
