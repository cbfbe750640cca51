"""Mailing invitations, until the mail server takes them.

A link is stored nowhere, so a later attempt issues one of its own. The link that the chair was shown keeps working.
"""

from collections.abc import Mapping
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from surveyapp.actions import mail
from surveyapp.actions.accounts import links
from surveyapp.actions.mail import Delivery
from surveyapp.db.locks import lock_survey
from surveyapp.models import Invitation, Membership

RETRY_PAUSE = timedelta(minutes=10)


def send(chair: Membership, paths: Mapping[Membership, str]) -> set[str]:
    """Mails each person their link, and returns the addresses reached. What failed for now is left to `send_again`."""
    if not settings.MAIL_IS_SET_UP:
        return set()
    letters = {_letter(chair, person, path): path for person, path in paths.items() if path and person.email}
    # Noted first, so that a crash loses none.
    links.invitations_at(*letters.values()).update(mail_from=chair, mail_due_at=timezone.now() + RETRY_PAUSE)
    reached = set()
    for letter, delivery in mail.deliver(letters):
        if delivery is not Delivery.PUT_OFF:
            links.invitations_at(letters[letter]).update(mail_due_at=None)
        if delivery is Delivery.TAKEN:
            reached.add(letter.to[0])
    return reached


def send_again() -> None:
    """Tries the invitations that are due. A new link, a removal, joining or the link's expiry ends the attempts."""
    if not settings.MAIL_IS_SET_UP:
        return
    letters = {}
    for invitation in list(_due().select_related("membership", "mail_from__survey")):
        chair, person = invitation.mail_from, invitation.membership
        if chair and person and (path := _claim(invitation, person)):
            letters[_letter(chair, person, path)] = invitation, path
    for letter, delivery in mail.deliver(letters):
        invitation, _ = letters[letter]
        if delivery is not Delivery.PUT_OFF:
            Invitation.objects.filter(pk=invitation.pk).update(mail_due_at=None)
        if delivery is Delivery.TAKEN:
            del letters[letter]
    links.invitations_at(*(path for _, path in letters.values())).delete()  # which nobody got


def _due() -> QuerySet[Invitation]:
    now = timezone.now()
    open_links = Invitation.objects.filter(expires_at__gt=now, membership__user=None, membership__removed_at=None)
    return open_links.filter(mail_due_at__lte=now).exclude(membership__email="")


@transaction.atomic
def _claim(invitation: Invitation, person: Membership) -> str:
    """A further link's path, unless a chair has just withdrawn the invitation or another run has it."""
    lock_survey(person, chair=False, closed_ok=True)
    claimed = _due().filter(pk=invitation.pk).update(mail_due_at=timezone.now() + RETRY_PAUSE)
    return links.add_link(person) if claimed else ""


def _letter(chair: Membership, person: Membership, path: str) -> EmailMessage:
    subject, days = f"{chair} invites you to “{chair.survey}”", links.LINK_LIFETIME.days
    return mail.letter(person.email, subject, "mail/invitation.txt", chair=chair, person=person, link=path, days=days)
