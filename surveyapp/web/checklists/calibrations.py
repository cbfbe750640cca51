"""Calibration rounds."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions.checklists import calibrations as calibration_actions
from surveyapp.models import Calibration, Membership
from surveyapp.queries.checklists import calibrations
from surveyapp.text import storable
from surveyapp.web.forms import ids, refusals_on, submitted
from surveyapp.web.pages import ROWS_PER_PAGE, page


class PeopleField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Membership) -> str:
        return obj.name if obj.has_joined else f"{obj.name} (has not joined)"


class PeopleForm(forms.Form):
    members = PeopleField(Membership.objects.none(), label="Who takes part", widget=forms.CheckboxSelectMultiple)

    def __init__(self, member: Membership, without: list[int], **arguments: Any) -> None:
        super().__init__(**arguments)
        people = calibrations.possible_participants(member).exclude(pk__in=without)
        self.fields["members"].queryset = self.initial["members"] = people  # type: ignore[attr-defined]
        self.unreachable = calibrations.unreachable(member)

    def member_ids(self) -> list[int]:
        return [person.pk for person in self.cleaned_data["members"]]


class RoundForm(PeopleForm):
    name = forms.CharField(max_length=calibration_actions.MAX_NAME)


@require_GET
def rounds(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    return page(request, member, "checklists/rounds.html", rounds=access.calibrations(member).order_by("-pk"))


@require_http_methods(["GET", "POST"])
def start(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form = RoundForm(
        member, [], initial={"name": f"Round {access.calibrations(member).count() + 1}"}, **submitted(request)
    )
    chosen = ids(request.POST.getlist("papers"))
    if "find" not in request.POST and form.is_valid():
        with refusals_on(form):
            calibration = calibration_actions.start(member, form.cleaned_data["name"], chosen, form.member_ids())
            return redirect("calibration", slug, calibration.pk)
    words = storable(request.POST.get("words", "")).strip()
    papers = access.result_papers(member).order_by("revealed", "pk")
    found = papers.filter(Q(title__icontains=words) | Q(venue__icontains=words)).exclude(pk__in=chosen)
    offered = [*papers.filter(pk__in=chosen), *found[:ROWS_PER_PAGE]]
    context = {"papers": offered, "chosen": chosen, "words": words, "more": max(found.count() - ROWS_PER_PAGE, 0)}
    return page(request, member, "checklists/round_start.html", form=form, **context)


@require_GET
def show(request: HttpRequest, slug: str, calibration_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    calibration = _round(member, calibration_id)
    participants = calibrations.participants(member, calibration)
    mine = {review.paper_id: review for review in access.own_reviews(member).filter(calibration=calibration)}
    return page(
        request,
        member,
        "checklists/round.html",
        round=calibration,
        papers=[(paper, mine.get(paper.pk)) for paper in calibrations.papers_of(member, calibration)],
        participants=participants,
        waiting=sum(person.reviews - person.submitted - person.sent_back for person in participants),
        sent_back=sum(person.sent_back for person in participants),
        left_out=calibrations.papers_left_out(member, calibration),
        results=calibrations.results(member, calibration),
        form=PeopleForm(member, [person.id for person in participants]),
    )


@require_POST
def add_people(request: HttpRequest, slug: str, calibration_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    calibration, form = _round(member, calibration_id), PeopleForm(member, [], **submitted(request))
    if form.is_valid():
        calibration_actions.add_participants(member, calibration, form.member_ids())
    else:
        messages.error(request, "Choose the people to add.")
    return redirect("calibration", slug, calibration_id)


@require_POST
def close(request: HttpRequest, slug: str, calibration_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    calibration_actions.close(member, _round(member, calibration_id))
    return redirect("calibration", slug, calibration_id)


@require_POST
def discard(request: HttpRequest, slug: str, calibration_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    calibration_actions.discard(member, _round(member, calibration_id))
    return redirect("calibrations", slug)


def _round(member: Membership, calibration_id: int) -> Calibration:
    return access.one_or_404(access.calibrations(member), pk=calibration_id)


urlpatterns = [
    path("checklist/calibrations/", rounds, name="calibrations"),
    path("checklist/calibrations/start/", start, name="calibration-start"),
    path("checklist/calibrations/<int:calibration_id>/", show, name="calibration"),
    path("checklist/calibrations/<int:calibration_id>/people/", add_people, name="calibration-people"),
    path("checklist/calibrations/<int:calibration_id>/close/", close, name="calibration-close"),
    path("checklist/calibrations/<int:calibration_id>/discard/", discard, name="calibration-discard"),
]
