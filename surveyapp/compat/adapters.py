"""Released functions whose parameters have changed, or that our own code no longer needs."""

from surveyapp import access
from surveyapp.models import Membership
from surveyapp.queries.outcomes import display, roles


def moves_made(casebook: access.PaperRecord) -> int:
    return display.moves_made(casebook)


def standing_in(member: Membership, casebook: access.PaperRecord) -> roles.PaperRole:
    return roles.paper_role_in(member, casebook)
