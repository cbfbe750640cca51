"""Using a link from `accounts`: it makes an account, gives a membership its account, or both."""

from django.db import IntegrityError, transaction
from django.utils import timezone

from surveyapp.actions.checklists import calibrations
from surveyapp.actions.history import event
from surveyapp.actions.team import addresses, merging
from surveyapp.db.locks import lock_survey
from surveyapp.errors import Refused
from surveyapp.models import Event, Invitation, Membership, Review, User
from surveyapp.queries.reviews.drafts import has_unrevealed_work


@transaction.atomic
def sign_up(invitation: Invitation, email: str, name: str, password: str | None) -> User:
    try:
        user = User.objects.create_user(email, name, password)
    except IntegrityError:
        raise Refused(f"There is already an account for {email}. Sign in, then open this link again.") from None
    join(invitation, user)
    return user


@transaction.atomic
def join(invitation: Invitation, user: User) -> None:
    if membership := invitation.membership:
        lock_survey(membership, chair=False, closed_ok=True)  # first, as a chair who withdraws the link does
    if not Invitation.objects.filter(pk=invitation.pk, used_at=None).update(used_at=timezone.now()):
        raise Refused("This link has just been used. Ask a chair for a new one.")
    if membership:
        _bind(membership, user)


def _bind(membership: Membership, user: User) -> None:
    if membership.user_id == user.pk:
        return
    if membership.user_id or membership.is_operator:
        raise Refused("This invitation has been used. Ask a chair for a new one.")
    if earlier := Membership.objects.filter(survey_id=membership.survey_id, user=user).first():
        if not earlier.removed_at:
            raise Refused(
                f"You are already on this team as {earlier}, and this link is for {membership}. Pass it on to them; "
                "it still works. If you are both, a chair can link the two on the team page."
            )
        if has_unrevealed_work(membership):
            raise Refused(
                f"You were on this team as {earlier}, and this link would show you the unrevealed work of "
                f"{membership}. If you are both, a chair can bring you back and link the two."
            )
        merging.merge(membership, earlier, into=membership)
        Review.objects.filter(reviewer=earlier, calibration__isnull=False).update(reviewer=membership)
    if not Review.objects.filter(reviewer=membership, imported=True).exists():  # a later import knows them by name
        membership.name = user.name
    membership.user = user
    membership.save(update_fields=["name", "user"])
    addresses.take_on_conflicts(membership, membership, user.addresses)
    if earlier:
        calibrations.resume(membership)
    event(membership, Event.Kind.JOINED, f"joined with the account {user.email}").save()
