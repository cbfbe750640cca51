"""Mailing invitations, until the mail server takes them.

A link is stored nowhere, so a job or a later attempt issues its own. The link that the chair was shown keeps working.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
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
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import InvitationsParams
from surveyapp.models import Invitation, Job, Membership

KIND = "mail-invitations"
RETRY_PAUSE = timedelta(minutes=10)


@dataclass
class Mailed:
    """Addresses, by what became of their letter."""

    sent: list[str] = field(default_factory=list)
    put_off: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)  # by a removal or a new link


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


@transaction.atomic
def start(chair: Membership, paths: Iterable[str]) -> Job | None:
    """As `send`, in a job, if there is anybody to mail. Should the job be lost, `send_again` takes over."""
    lock_survey(chair, closed_ok=True)
    invitations = links.invitations_at(*filter(None, paths)).exclude(membership__email="")
    due_at = timezone.now() + RETRY_PAUSE
    if not (settings.MAIL_IS_SET_UP and invitations.update(mail_from=chair, mail_due_at=due_at)):
        return None
    pairs = list(invitations.order_by("pk").values_list("pk", "membership"))
    return jobs.start(chair, KIND, InvitationsParams(invitations=pairs, due_at=due_at.isoformat()))


def work(job: Job) -> None:
    params: InvitationsParams = job.params
    ids = [invitation_id for invitation_id, _ in params["invitations"]]
    untried = _open().filter(pk__in=ids, mail_due_at=params["due_at"])
    _send(untried, lambda done: jobs.progress(job, 100 * done // len(ids), f"Mailing {done:,} of {len(ids):,}"))
    with jobs.finishing(job):
        job.result = {}


def mailed_by(job: Job) -> Mailed:
    """Only a link that the mail server took is kept, so a person with a later link has been reached."""
    params: InvitationsParams = job.params
    shown = {person_id: invitation_id for invitation_id, person_id in params["invitations"]}
    mailed = Mailed()
    for person in Membership.objects.filter(pk__in=shown).prefetch_related("invitations").order_by("pk"):
        theirs = person.invitations.all()
        if person.removed_at or not (person.user_id or any(each.pk == shown[person.pk] for each in theirs)):
            mailed.withdrawn.append(person.email)
        elif not person.user_id and any(each.mail_due_at for each in theirs):
            mailed.put_off.append(person.email)
        elif person.user_id or any(each.pk > shown[person.pk] for each in theirs):
            mailed.sent.append(person.email)
        else:
            mailed.refused.append(person.email)
    return mailed


def send_again() -> None:
    """Tries the invitations that are due. A new link, a removal, joining or the link's expiry ends the attempts."""
    if settings.MAIL_IS_SET_UP:
        _send(_open().filter(mail_due_at__lte=timezone.now()))


def _send(due: QuerySet[Invitation], on_progress: Callable[[int], None] = lambda done: None) -> None:
    letters: dict[EmailMessage, tuple[Invitation, str]] = {}

    def still_wanted() -> Iterator[EmailMessage]:
        for invitation in list(due.select_related("membership", "mail_from__survey").order_by("pk")):
            chair, person = invitation.mail_from, invitation.membership
            if chair and person and (path := _claim(due.filter(pk=invitation.pk), person)):
                letter = _letter(chair, person, path)
                letters[letter] = invitation, path
                yield letter

    for done, (letter, delivery) in enumerate(mail.deliver(still_wanted()), 1):
        invitation, _ = letters[letter]
        if delivery is not Delivery.PUT_OFF:
            Invitation.objects.filter(pk=invitation.pk).update(mail_due_at=None)
        if delivery is Delivery.TAKEN:
            del letters[letter]
        on_progress(done)
    links.invitations_at(*(path for _, path in letters.values())).delete()  # which nobody got


def _open() -> QuerySet[Invitation]:
    unspent = Invitation.objects.filter(membership__user=None, membership__removed_at=None)
    return unspent.filter(expires_at__gt=timezone.now()).exclude(membership__email="")


@transaction.atomic
def _claim(invitation: QuerySet[Invitation], person: Membership) -> str:
    """A further link's path, unless a chair has just withdrawn the invitation or another run has it."""
    lock_survey(person, chair=False, closed_ok=True)
    claimed = invitation.update(mail_due_at=timezone.now() + RETRY_PAUSE)
    return links.add_link(person) if claimed else ""


def _letter(chair: Membership, person: Membership, path: str) -> EmailMessage:
    subject, days = f"{chair} invites you to “{chair.survey}”", links.LINK_LIFETIME.days
    return mail.letter(person.email, subject, "mail/invitation.txt", chair=chair, person=person, link=path, days=days)
