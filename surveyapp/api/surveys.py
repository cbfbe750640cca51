from typing import Any

from django.db import transaction

from surveyapp import access
from surveyapp.actions.surveys import creating, lifecycle
from surveyapp.actions.surveys.design import change_design
from surveyapp.api.fields import Shape, Whole, choice, day, flag, fraction, moment, number, text, version
from surveyapp.api.routing import Call, Paging, Routes, page_of
from surveyapp.errors import Refused
from surveyapp.formats import checklist_toml
from surveyapp.models import Membership
from surveyapp.queries.outcomes.roles import sentences
from surveyapp.queries.surveys.design import design_change

routes = Routes("Surveys", prefix="surveys/")


class Settings(Shape):
    name = text(required=False)
    description = text(required=False)
    hide_authors = flag("From reviewers.", required=False)
    require_reason = flag("A note or a quote for each flawed or underspecified verdict.", required=False)
    evidence_finder = flag(required=False)
    require_second_factor = flag("Of its members, and of their tokens.", required=False)
    review_deadline = day(allow_null=True, required=False)
    reconcile_deadline = day(allow_null=True, required=False)


class Design(Shape):
    reviewers = number("Of each paper: 1 or 2. The default is 2.", required=False)
    second_share = fraction("With one reviewer, the share of papers that are read twice: 0 to 1.", required=False)
    share_seed = text("Draws that share. Empty for all but chairs.", required=False)
    straight_to_arbiter = flag("Every dispute, without discussion between the reviewers.", required=False)


class DesignPreview(Whole, Design):
    lose_a_seat = number("Papers that will have one reviewer in place of two.")
    gain_a_seat = number("Papers that will get a vacant second seat.")
    seats_freed = number("Assignments that will end.")
    begun = number("Papers that keep their seats because somebody has begun them.")
    to_arbiter = number("Open disputes that will go to an arbiter.")
    proposals_withdrawn = number()
    to_reviewers = number("Open disputes that will go back to their reviewers.")
    fingerprint = text()


class Survey(Whole, Settings, Design):
    slug = text()
    member = number("Your own id in this survey.")
    role = choice(Membership.Role.values, "Yours.")
    synthetic = flag("Whether its data is made up.")
    screening = flag("Whether new papers start as candidates.")
    created_at = moment()
    closed_at = moment(allow_null=True)
    version = number()


class SurveyQuery(Paging):
    role = choice(Membership.Role.values, required=False)
    closed = flag(required=False)


class NewSurvey(Settings, Design):
    slug = text("Its name in URLs.")
    checklist = choice(checklist_toml.starting_names(), f"The default is {checklist_toml.DEFAULT}.", required=False)
    checklist_toml = text("The text of a checklist file, in place of a built-in one.", required=False)
    synthetic = flag("Mark its data as made up, on every page and export.", default=False)


class SurveyEdit(Settings, Design):
    fingerprint = text("From a preview of the design: make that change, or answer 409.", required=False)
    version = version()


class Copy(Shape):
    slug = text()
    name = text()
    with_team = flag(default=False)


class Confirmation(Shape):
    confirm = text("The survey's slug, again.")


class Event(Shape):
    # No id: the gaps between ids would count a reviewer's unseen changes of mind.
    kind = text()
    paper = number(source="paper_id", allow_null=True)
    sentence = text()
    note = text("The person's own words, or the details.")
    created_at = moment()


class EventQuery(Paging):
    paper = number(required=False)
    kind = text(required=False)


def described(member: Membership) -> dict[str, Any]:
    seed = member.survey.share_seed if member.is_chair else ""  # it tells which papers are read twice
    return vars(member.survey) | {"member": member.pk, "role": member.role, "share_seed": seed}


@routes.get("", page_of(Survey), query=SurveyQuery)
def list_surveys(call: Call) -> Any:
    """The surveys that you are a member of.

    One that requires a second factor is left out, unless you had yours when you made this token.
    """
    places = access.open_memberships(call.user).filter(**call.filters(role="role")).order_by("survey")
    if "closed" in call.query:
        places = places.filter(survey__closed_at__isnull=not call.query["closed"])
    return call.page(places, lambda page: map(described, page))


@routes.post("", Survey, body=NewSurvey, status=201)
@transaction.atomic
def create_survey(call: Call) -> Any:
    """Create a survey, with you as its chair."""
    slug, synthetic, name, toml = (
        call.data.pop(key, None) for key in ("slug", "synthetic", "checklist", "checklist_toml")
    )
    if toml is None:
        checklist = checklist_toml.built_in(name or checklist_toml.DEFAULT)
    elif name is None:
        checklist = checklist_toml.read_checklist(toml.encode())
    else:
        raise Refused("Give either “checklist” or “checklist_toml”, not both.")
    given = {key: call.data.pop(key) for key in ("name", *Design().fields) if key in call.data}
    chair = creating.create_survey(call.user, slug, checklist, synthetic=synthetic, **given)
    lifecycle.change_settings(chair, version=chair.survey.version, **call.data)
    return described(chair)


@routes.get("<slug:slug>/", Survey)
def get_survey(call: Call) -> Any:
    """One survey, and your place in it."""
    return described(call.member)


@routes.patch("<slug:slug>/", Survey, body=SurveyEdit)
@transaction.atomic
def edit_survey(call: Call) -> Any:
    """Change a survey's settings.

    A new design applies to papers that nobody has begun. `design/` says first what it would change.
    """
    edited = call.data.pop("version")
    if design := {key: call.data.pop(key) for key in ("fingerprint", *Design().fields) if key in call.data}:
        change_design(call.member, version=edited, **design)
        edited = call.member.survey.version
    lifecycle.change_settings(call.member, version=edited, **call.data)
    return described(call.member)


@routes.get("<slug:slug>/design/", DesignPreview, query=Design, chair=True)
def preview_design(call: Call) -> Any:
    """What changing the number of reviewers, the share or the way of disputes would do now."""
    change = design_change(call.member, **call.query)
    wanted = vars(change.design) | {"straight_to_arbiter": change.straight_to_arbiter}
    return wanted | vars(change.effects) | {"fingerprint": change.fingerprint}


@routes.delete("<slug:slug>/", None, query=Confirmation)
def delete_survey(call: Call) -> None:
    """Delete a survey for good, with all its verdicts."""
    lifecycle.delete(call.member, call.query["confirm"])


@routes.post("<slug:slug>/close/", Survey)
def close_survey(call: Call) -> Any:
    """Close a survey, so that its papers and verdicts cannot change."""
    lifecycle.close(call.member)
    return described(call.member)


@routes.post("<slug:slug>/reopen/", Survey)
def reopen_survey(call: Call) -> Any:
    """Reopen a closed survey."""
    lifecycle.reopen(call.member)
    return described(call.member)


@routes.post("<slug:slug>/copy/", Survey, body=Copy, status=201)
def copy_survey(call: Call) -> Any:
    """Create a survey with the same checklist, settings and baselines, and no papers."""
    return described(lifecycle.copy_set_up(call.member, **call.data))


@routes.post("<slug:slug>/purge/", None, body=Confirmation)
def purge_survey(call: Call) -> None:
    """Delete every PDF and abstract for good."""
    lifecycle.purge(call.member, call.data["confirm"])


@routes.get("<slug:slug>/history/", page_of(Event), query=EventQuery)
def list_events(call: Call) -> Any:
    """What happened, oldest first.

    Reviewers see the history of their papers.
    """

    def told(page: list[Any]) -> list[dict[str, Any]]:
        return [vars(event) | {"sentence": sentence} for event, sentence in sentences(call.member, page)]

    events = access.events(call.member).filter(**call.filters(paper="paper", kind="kind"))
    return call.page(events.select_related("actor", "subject", "paper").order_by("pk"), told)
