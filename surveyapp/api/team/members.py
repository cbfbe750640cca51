from typing import Any

from surveyapp import access
from surveyapp.actions.team import members
from surveyapp.api.fields import Shape, choice, flag, number, text, version
from surveyapp.api.routing import Call, Paging, Routes, page_of
from surveyapp.models import Membership

routes = Routes("Members")
ROLES = Membership.Role.values


class Member(Shape):
    id = number()
    name = text()
    email = text("Where they were invited; empty if by link alone.")
    role = choice(ROLES)
    joined = flag("Whether they have an account.", source="has_joined")
    disabled = flag("Whether a site manager has disabled their account.", source="is_disabled")
    takes_reviews = flag("Whether automatic assignment gives them papers.")
    cap = number("The most papers that they get.", allow_null=True)
    version = number()


class Invitation(Shape):
    member = Member()
    link = text("Shown only now. Null if they have joined, or hold a link that still works.", allow_null=True)
    mailed = flag()


class MemberQuery(Paging):
    role = choice(ROLES, required=False)


class Sending(Shape):
    send_mail = flag("Also send the link, if mail is set up and they have an address.", default=False)


class NewMember(Sending):
    email = text(required=False)
    name = text(required=False)
    role = choice(ROLES, "The default is reviewer.", required=False)


class MemberEdit(Shape):
    role = choice(ROLES, required=False)
    takes_reviews = flag(required=False)
    cap = number(allow_null=True, required=False)
    version = version()


class Linking(Shape):
    member = number("The same person, as a member who has joined.")


def member_or_404(call: Call, member_id: int) -> Membership:
    return access.one_or_404(access.team(call.member), pk=member_id)


@routes.get("members/", page_of(Member), query=MemberQuery, chair=True)
def list_members(call: Call) -> Any:
    """The team."""
    team = access.team(call.member).select_related("user")
    return call.page(team.filter(**call.filters(role="role")).order_by("pk"))


@routes.post("members/", Invitation, body=NewMember, status=201, chair=True)
def invite_member(call: Call) -> Any:
    """Invite a person, by address or by name.

    They can be given papers before they join. Inviting them again with another `role` changes it, until they have
    joined; after that, edit the member.
    """
    send = call.data.pop("send_mail")
    return _invitation(call, members.invite(call.member, **call.data), send)


@routes.get("members/<int:member_id>/", Member, chair=True)
def get_member(call: Call, member_id: int) -> Any:
    """One member."""
    return member_or_404(call, member_id)


@routes.patch("members/<int:member_id>/", Member, body=MemberEdit, chair=True)
def edit_member(call: Call, member_id: int) -> Any:
    """Change a member's role or load."""
    person = member_or_404(call, member_id)
    stored: dict[str, Any] = {"role": person.role, "takes_reviews": person.takes_reviews, "cap": person.cap}
    return members.change(call.member, person, **stored | call.data)


@routes.delete("members/<int:member_id>/", None, chair=True)
def remove_member(call: Call, member_id: int) -> None:
    """Remove a member.

    Their verdicts and conflicts stay, and their seats become vacant.
    """
    members.remove(call.member, member_or_404(call, member_id))


@routes.post("members/<int:member_id>/invitation/", Invitation, body=Sending, chair=True)
def renew_invitation(call: Call, member_id: int) -> Any:
    """Make a new link for a member who has not joined."""
    return _invitation(call, members.renew_link(call.member, member_or_404(call, member_id)), call.data["send_mail"])


@routes.post("members/<int:member_id>/link/", None, body=Linking, chair=True)
def link_member(call: Call, member_id: int) -> None:
    """Link a member with no account, such as an imported reviewer, to one who has joined."""
    members.link(call.member, member_or_404(call, member_id), member_or_404(call, call.data["member"]))


def _invitation(call: Call, invited: members.Invited, send: bool) -> dict[str, Any]:
    link = call.request.build_absolute_uri(invited.link) if invited.link else None
    return {
        "member": invited.member,
        "link": link,
        "mailed": send and bool(members.send_invitations(call.member, [invited])),
    }
