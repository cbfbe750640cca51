"""Deleting one's own account. Its verdicts, votes and conflicts stay, under a neutral name."""

from itertools import count

from django.conf import settings
from django.db import transaction
from django.db.models import Q

from surveyapp import access
from surveyapp.actions.accounts import alerts
from surveyapp.actions.history import event
from surveyapp.actions.profiles.locking import lock_memberships
from surveyapp.actions.team import members
from surveyapp.errors import Refused
from surveyapp.models import Event, Membership, Review, Survey, User
from surveyapp.models.team import as_rater
from surveyapp.queries.committees.names import words_of
from surveyapp.text import listing

NEUTRAL_NAME = "Former member {}"


def chaired_alone(user: User) -> list[Survey]:
    """The surveys to hand over first."""
    chairs = access.memberships(user).filter(role=Membership.Role.CHAIR).order_by("survey__name")
    return [member.survey for member in chairs if not access.other_chairs(member).exists()]


@transaction.atomic
def delete(user: User, confirmation: str) -> None:
    if settings.DEMO:
        raise Refused("The demo’s accounts cannot be deleted, since its buttons sign them in.")
    memberships = lock_memberships(user)
    if confirmation.strip().lower() != user.email:
        raise Refused(f"Nothing was deleted. To confirm, type your address: {user.email}")
    if surveys := chaired_alone(user):
        raise Refused(
            f"You are the last chair of {listing([f'“{survey}”' for survey in surveys])}. "
            "First make another member who has joined a chair, or delete the survey."
        )
    for member in memberships:
        if not member.removed_at:
            members.depart(member, member)
        _make_neutral(member, user)
        event(member, Event.Kind.ACCOUNT_DELETED, "deleted their account").save()
    alerts.send(user.email, "Your account is deleted. Your verdicts stay in their surveys, under a neutral name.")
    User.objects.filter(pk=user.pk).delete()


def _make_neutral(member: Membership, user: User) -> None:
    """Also the memberships that were linked to this one, and the lines of history that spell out a name or address."""
    everyone = Membership.objects.filter(survey_id=member.survey_id)
    taken = set(everyone.values_list("name", flat=True))
    neutral = next(name for number in count(1) if (name := NEUTRAL_NAME.format(number)) not in taken)
    theirs = everyone.filter(Q(pk=member.pk) | Q(merged_into=member))
    was_imported = Review.objects.filter(reviewer=member, imported=True).exists()
    for each in theirs:
        addresses = [address for address in (each.email, *user.addresses) if address]
        each.keep_traces([*addresses, *words_of([each.name, user.name, *addresses])])
        if was_imported:  # so that the same file adds nothing, and does not bring the name back
            each.keep_traces(as_rater(text) for text in (each.name, each.email) if text)
        each.name, each.email, each.user, each.account_deleted = neutral, "", None, True
        each.save(update_fields=["name", "email", "user", "account_deleted", "traces"])
    history = Event.objects.filter(survey_id=member.survey_id)
    history.filter(actor__in=theirs, kind=Event.Kind.JOINED).update(text="joined")
    history.filter(actor__in=theirs, kind=Event.Kind.ACCOUNT_CHANGED).update(note="")
    history.filter(subject__in=theirs, kind=Event.Kind.MEMBER_LINKED).update(text="linked a member to {subject}")
