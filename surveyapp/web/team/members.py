"""The team: its list, inviting, and each member's page."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions import assignments
from surveyapp.actions.accounts.links import LINK_LIFETIME
from surveyapp.actions.team import invitation_mail, members
from surveyapp.errors import Refused, Stale
from surveyapp.models import Membership
from surveyapp.queries import team as team_queries
from surveyapp.queries.replacements import replacement
from surveyapp.queries.reviews.drafts import answered_counts
from surveyapp.queries.team import Progress
from surveyapp.web.forms import (
    allow_overwrite,
    asked_number,
    chosen_member,
    ids,
    refusals_on,
    required_member,
    submitted,
)
from surveyapp.web.pages import page, paged, preview_page
from surveyapp.web.team.invite_preview import PreviewRow, preview

ROLES = [
    ("reviewer", "Reviewer: reads the papers given to them"),
    ("chair", "Chair: runs the survey, and sees all papers and live results"),
    ("observer", "Observer: sees the checklist and published reports"),
]
FILTERS: dict[str, tuple[str, Callable[[Progress], bool]]] = {
    "": ("Everybody", lambda row: True),
    "chairs": ("Chairs", lambda row: row.person.is_chair),
    "absent": ("Not joined", lambda row: not row.person.user_id),
    "overdue": ("Overdue", lambda row: row.overdue),
}
ORDERS: dict[str, Callable[[Progress], Any]] = {
    "name": lambda row: row.person.name.casefold(),
    "papers": lambda row: -row.papers,
    "to_read": lambda row: -row.to_read,
    "in_dispute": lambda row: -row.in_dispute,
}


class InviteForm(forms.Form):
    people = forms.CharField(
        label="People",
        max_length=200_000,
        widget=forms.Textarea({"rows": 6, "autofocus": True, "placeholder": "Ada Example <ada@example.org>"}),
        help_text="One on each line: an e-mail address, a name, or both. You can paste them from a mail or a sheet.",
    )
    role = forms.ChoiceField(choices=ROLES, initial="reviewer", widget=forms.RadioSelect)


class MemberForm(forms.Form):
    role = forms.ChoiceField(choices=ROLES, widget=forms.RadioSelect)
    takes_reviews = forms.BooleanField(required=False, label="Gets papers in automatic assignment")
    cap = forms.IntegerField(
        required=False, min_value=0, help_text="The most papers they can have, finished ones included. Empty is no cap."
    )
    version = forms.IntegerField(widget=forms.HiddenInput)


@require_GET
def listing(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    everybody = team_queries.progress(member)
    _, shown = FILTERS.get(request.GET.get("show", ""), FILTERS[""])
    words = request.GET.get("q", "").strip().casefold()
    rows = [row for row in everybody if shown(row) and words in f"{row.person.name} {row.person.email}".casefold()]
    rows.sort(key=ORDERS.get(request.GET.get("sort", ""), ORDERS["name"]))
    return page(
        request,
        member,
        "team/list.html",
        rows=paged(request, rows, 100),
        size=len(everybody),
        shut_out=team_queries.shut_out(member),
        absent=any(not row.person.user_id for row in rows),
        mail=settings.MAIL_IS_SET_UP,
        filters=[(key, name) for key, (name, _) in FILTERS.items()],
        former=Membership.objects.former().filter(survey_id=member.survey_id).order_by("name"),
        left_out=access.left_out_count(member),
    )


@require_http_methods(["GET", "POST"])
def invite(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form = InviteForm(**submitted(request))
    step, mail = request.POST.get("step"), settings.MAIL_IS_SET_UP
    if form.is_valid() and step != "edit":
        with refusals_on(form):
            role = form.cleaned_data["role"]
            rows = preview(member, form.cleaned_data["people"], role)
            if step == "invite":
                return _invite_ticked(request, member, rows, role)
            if step == "preview" or any(row.doubt for row in rows):
                return page(request, member, "team/invite_preview.html", form=form, rows=rows, role=role, mail=mail)
            return _links(request, member, members.invite_many(member, [row.listed.person for row in rows], role))
    return page(request, member, "team/invite.html", form=form, mail=mail)


def _invite_ticked(request: HttpRequest, member: Membership, rows: list[PreviewRow], role: str) -> HttpResponse:
    keys = set(request.POST.getlist("person"))
    if not (ticked := [row.listed for row in rows if row.key in keys]):
        raise Refused("Nobody was ticked, so nobody is invited.")
    confirmed = [listed.member.pk for listed in ticked if listed.member]
    invited = members.invite_many(member, [listed.person for listed in ticked], role, confirmed=confirmed)
    return _links(request, member, invited)


@require_POST
def renew_links(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    people = list(team_queries.team(member).filter(pk__in=ids(request.POST.getlist("member")), user=None))
    if not people:
        raise Refused("Tick at least one member who has not joined.")
    email = request.POST.get("email", "") if len(people) == 1 else ""
    return _links(request, member, [members.renew_link(member, person, email) for person in people])


def _links(request: HttpRequest, member: Membership, invited: list[members.Invited]) -> HttpResponse:
    """No redirect, because the links exist only in this response."""
    send = bool(request.POST.get("send"))
    job = invitation_mail.start(member, [one.link for one in invited]) if send else None
    rows = [(one.member, one.link and request.build_absolute_uri(one.link)) for one in invited]
    return page(request, member, "team/links.html", rows=rows, send=send, job=job, days=LINK_LIFETIME.days)


@require_POST
def review_too(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    members.change(member, member, role=member.role, takes_reviews=True, cap=member.cap, version=member.version)
    messages.success(request, "You will get your share of the papers, and review them blind like everybody else.")
    return redirect("overview", slug)


@require_http_methods(["GET", "POST"])
def person(request: HttpRequest, slug: str, member_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    person = access.one_or_404(team_queries.team(member), pk=member_id)
    form = MemberForm(**submitted(request), initial={name: getattr(person, name) for name in MemberForm.base_fields})
    if form.is_valid():
        with refusals_on(form):
            changed = members.change(member, person, **form.cleaned_data)
            messages.success(request, f"Saved the changes for {person}.")
            return redirect("overview" if changed == member and not changed.is_chair else "team", slug)
    allow_overwrite(form, person.version)
    reviews = team_queries.reviews(member).filter(reviewer=person).select_related("paper").defer("paper__abstract")
    rows = paged(request, reviews.order_by("-paper__awaits_verdicts", F("submitted_at").asc(nulls_first=True), "pk"))
    answered = answered_counts(list(rows), open_only=True)
    return page(
        request,
        member,
        "team/member.html",
        form=form,
        person=person,
        rows=rows,
        reviews=[(review, answered.get(review.pk, 0)) for review in rows],
        others=list(team_queries.team(member).exclude(pk=person.pk)),
        conflicts=access.conflicts(member).filter(member=person).count(),
        mail=settings.MAIL_IS_SET_UP,
    )


@require_http_methods(["GET", "POST"])
def replace(request: HttpRequest, slug: str, member_id: int) -> HttpResponse:
    """GET previews what POST does."""
    member = access.chair_or_404(request.user, slug)
    team = team_queries.team(member)
    leaving = access.one_or_404(team, pk=member_id)
    if request.method == "GET":
        successor = access.one_or_404(team, pk=pk) if (pk := asked_number(request, "successor")) else None
        return _preview_replacing(request, member, leaving, successor, bool(request.GET.get("spread_rest")))
    successor, spread_rest = chosen_member(request, member, "successor"), bool(request.POST.get("spread_rest"))
    try:
        tally = assignments.replace_everywhere(
            member, leaving, successor, spread_rest=spread_rest, fingerprint=request.POST.get("fingerprint")
        )
    except Stale as stale:
        return _preview_replacing(request, member, leaving, successor, spread_rest, stale)
    messages.add_message(request, messages.WARNING if tally.skipped else messages.SUCCESS, str(tally))
    return redirect("member", slug, member_id)


def _preview_replacing(
    request: HttpRequest,
    member: Membership,
    leaving: Membership,
    successor: Membership | None,
    spread_rest: bool,
    stale: Stale | None = None,
) -> HttpResponse:
    plan = replacement(member, leaving, successor, spread_rest=spread_rest)
    return preview_page(
        request,
        member,
        "team/replace.html",
        stale,
        leaving=leaving,
        successor=successor,
        spread_rest=spread_rest,
        plan=plan,
        rows=paged(request, plan.handovers),
        left_out=access.left_out_count(member),
    )


@require_POST
def link(request: HttpRequest, slug: str, member_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    person, account = (
        access.one_or_404(team_queries.team(member), pk=member_id),
        required_member(request, member, "account"),
    )
    members.link(member, person, account)
    messages.success(request, f"The papers and conflicts of {person} now belong to {account}.")
    return redirect("member", slug, account.pk)


@require_POST
def remove(request: HttpRequest, slug: str, member_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    person = access.one_or_404(team_queries.team(member), pk=member_id)
    members.remove(member, person)
    messages.success(request, f"{person} has left the team of “{member.survey}”.")
    return redirect("home") if person == member else redirect("team", slug)


@require_POST
def restore(request: HttpRequest, slug: str, member_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    person = access.one_or_404(member.survey.members.all(), pk=member_id)
    members.restore(member, person)
    messages.success(request, f"{person} is back on the team. A paper that you give them again still has their draft.")
    return redirect("team", slug)


urlpatterns = [
    path("team/", listing, name="team"),
    path("team/invite/", invite, name="invite"),
    path("team/links/", renew_links, name="links-renew"),
    path("team/review-too/", review_too, name="review-too"),
    path("team/<int:member_id>/", person, name="member"),
    path("team/<int:member_id>/replace/", replace, name="member-replace"),
    path("team/<int:member_id>/link/", link, name="member-link"),
    path("team/<int:member_id>/remove/", remove, name="member-remove"),
    path("team/<int:member_id>/restore/", restore, name="member-restore"),
]
