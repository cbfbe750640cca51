"""Starting a survey."""

import re
import secrets
from typing import Any

from django.db import IntegrityError, transaction

from surveyapp import access
from surveyapp.actions.accounts.links import is_address, issue_link
from surveyapp.actions.history import event
from surveyapp.actions.team.members import UNNAMED_CHAIR
from surveyapp.checklist.data import scores_as_data
from surveyapp.checklist.types import Checklist
from surveyapp.errors import Refused
from surveyapp.models import Criterion, Event, Membership, Survey, User
from surveyapp.queries.second_share import Design

MAX_NAME = 200


@transaction.atomic
def create_survey(
    user: User | None,
    slug: str,
    checklist: Checklist,
    *,
    name: str = "",
    description: str = "",
    synthetic: bool = False,
    reviewers: int = 2,
    second_share: float = 0,
    share_seed: str = "",
    straight_to_arbiter: bool = False,
    by_command: bool = False,
) -> Membership:
    """Returns the first chair: `user`, or the operator if there is none. The checklist is copied in."""
    if user and not by_command:
        access.require_survey_creator(user)
    if not re.fullmatch(r"[a-zA-Z0-9][a-zA-Z0-9_-]{0,49}", slug):
        raise Refused(f"“{slug}” cannot be a survey’s address. Use up to 50 letters, digits, hyphens and underscores.")
    if len(name) > MAX_NAME:
        raise Refused(f"A survey’s name can have at most {MAX_NAME} characters.")
    design = Design(reviewers, second_share, share_seed.strip() or new_seed())
    try:
        survey = Survey.objects.create(
            slug=slug,
            name=name or slug,
            description=description,
            synthetic=synthetic,
            checklist_name=checklist.name,
            checklist_description=checklist.description,
            checklist_sources=list(checklist.sources),
            checklist_scores=scores_as_data(checklist.scores),
            straight_to_arbiter=straight_to_arbiter,
            **vars(design),
        )
    except IntegrityError:
        raise Refused(f"There is already a survey at the address “{slug}”. Choose another.") from None
    Criterion.objects.bulk_create(
        Criterion(survey=survey, position=position).set_spec(spec) for position, spec in enumerate(checklist.criteria)
    )
    chair = survey.members.create(name="Operator", role=Membership.Role.CHAIR, is_operator=True, takes_reviews=False)
    if user:
        chair = survey.members.create(
            user=user, name=user.name, email=user.email, role=Membership.Role.CHAIR, takes_reviews=False
        )
    event(chair, Event.Kind.SURVEY_CREATED, f"created the survey with the checklist “{checklist.name}”").save()
    return chair


def new_seed() -> str:
    """Too long to guess, since the seed tells which papers are read twice."""
    return secrets.token_hex(6)


@transaction.atomic
def create_for_chair(
    email: str, slug: str, checklist: Checklist, *, name: str = "", synthetic: bool = False, **design: Any
) -> str | None:
    """The operator's way: the account at this address chairs the survey. With none, returns a link for the chair."""
    email = email.strip().lower()
    if email and not is_address(email):
        raise Refused(f"“{email}” is not an e-mail address.")
    user = User.objects.filter(email=email).first()
    if user and not user.is_active:
        raise Refused(f"The account of {user} is disabled. Name another chair, or have a site manager enable it.")
    survey = create_survey(user, slug, checklist, name=name, synthetic=synthetic, by_command=True, **design).survey
    if user:
        return None
    invited = survey.members.create(
        name=email or UNNAMED_CHAIR, email=email, role=Membership.Role.CHAIR, takes_reviews=False
    )
    return issue_link(invited)
