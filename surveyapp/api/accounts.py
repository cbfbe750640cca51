from typing import Any

from django.http import Http404

from surveyapp import access
from surveyapp.actions.accounts import links
from surveyapp.actions.team import joining
from surveyapp.api.fields import Shape, text
from surveyapp.api.routing import Call, Routes
from surveyapp.api.surveys import Survey, described

routes = Routes("Account", prefix="")


class Account(Shape):
    name = text()
    email = text()


class Joining(Shape):
    link = text("An invitation link, as a chair got it.")


@routes.get("me/", Account)
def get_account(call: Call) -> Any:
    """Whose token this is."""
    return call.user


@routes.post("join/", Survey, body=Joining)
def join_survey(call: Call) -> Any:
    """Accept an invitation with this account."""
    invitation = links.open_invitation(call.data["link"].strip().rstrip("/").rpartition("/")[2])
    if invitation is None or invitation.membership is None:
        raise Http404
    access.require_second_factor(call.user, invitation.membership.survey)
    joining.join(invitation, call.user)
    return described(access.member_or_404(call.user, invitation.membership.survey.slug))
