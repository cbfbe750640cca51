"""One mail a day at most, telling a person what waits for them. It has counts and links only."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from surveyapp import access
from surveyapp.actions import mail
from surveyapp.models import Digest, Membership, Review, User
from surveyapp.queries import assignments, team
from surveyapp.queries.outcomes.disputes import arbitrated_by, disputed_papers, needs_chair, reviewed_by
from surveyapp.queries.reviews.pending import queue, unfinished

QUIET = timedelta(days=1)  # between two mails to one person
REMINDERS = (7, 2, 0)  # days before a deadline; after it, once a week


@dataclass(frozen=True)
class Item:
    """One kind of waiting work in one survey."""

    text: str
    keys: frozenset[str]
    url: str
    deadline: date | None

    @property
    def overdue(self) -> bool:
        return self.deadline is not None and self.deadline < timezone.localdate()


def set_wanted(user: User, wanted: bool) -> None:
    user.wants_digests = wanted
    user.save(update_fields=["wants_digests"])


def send_digests() -> int:
    """Returns how many went out. One that the mail server does not take is tried again at the next run."""
    if not settings.MAIL_IS_SET_UP:
        return 0
    digests = {digest.user_id: digest for digest in Digest.objects.all()}
    people = User.objects.filter(wants_digests=True, is_active=True).exclude(digest__sent_at__gt=timezone.now() - QUIET)
    letters = {}
    for user in people.order_by("pk"):
        members = access.memberships(user).filter(survey__closed_at=None).order_by("survey__name")
        surveys = [(member.survey, items) for member in members if (items := list(_waiting(member)))]
        keys = {key for _, items in surveys for item in items for key in item.keys}
        last = digests.get(user.pk)
        told = set(last.told) if last else set()
        if keys - told or (last and any(_reminder_due(item, last) for _, items in surveys for item in items)):
            sections = [(survey, [(item, len(item.keys - told)) for item in items]) for survey, items in surveys]
            subject = f"Work waits for you in “{surveys[0][0]}”" if len(surveys) == 1 else "Work waits for you"
            letter = mail.letter(user.email, subject, "mail/digest.txt", user=user, sections=sections)
            letter.extra_headers["List-Unsubscribe"] = f"<{settings.BASE_URL}{reverse('digests')}>"
            letters[letter] = (user, keys)
        elif keys != told:  # so that work which comes back is news again
            Digest.objects.filter(user=user).update(told=sorted(keys))
    sent = 0
    for letter in mail.send(letters) if letters else ():
        user, keys = letters[letter]
        Digest.objects.update_or_create(user=user, defaults={"told": sorted(keys), "sent_at": timezone.now()})
        sent += 1
    return sent


def _reminder_due(item: Item, last: Digest) -> bool:
    if item.deadline is None:
        return False
    left_now, left_then = ((item.deadline - day).days for day in (timezone.localdate(), last.sent_at.date()))
    return any(left_now <= days < left_then for days in (*REMINDERS, -1)) or (
        left_now < 0 and left_then - left_now >= 7
    )


def _waiting(member: Membership) -> Iterator[Item]:
    survey, reviews, disputed = member.survey, queue(member), disputed_papers(member)
    first_time = reviews.filter(paper__revealed=False) | reviews.exclude(calibration=None)
    my_move = disputed.filter(reviewed_by(member.pk), Q(my_move__gt=0))
    kinds: list[tuple[str, QuerySet[Any], str, date | None]] = [
        ("Papers assigned to you", first_time, "work", survey.review_deadline),
        ("Papers to recheck", reviews.filter(paper__revealed=True, calibration=None), "work", survey.review_deadline),
        ("Papers ready to reconcile", my_move, "disputes", survey.reconcile_deadline),
        (
            "Papers you are asked to arbitrate",
            disputed.filter(arbitrated_by(member)),
            "work",
            survey.reconcile_deadline,
        ),
    ]
    if member.is_chair:
        vacant = assignments.needing_reviewers(access.papers(member))
        vacated = vacant.filter(pk__in=Review.objects.ever_seated().ended().values("paper"))
        kinds += [
            ("Papers that lost a reviewer", vacated, "assign", survey.review_deadline),
            (
                "Papers that need an arbiter or a chair",
                disputed.filter(needs_chair()),
                "work",
                survey.reconcile_deadline,
            ),
            ("Conflicts found after a reveal", team.flagged(member), "conflicts", None),
        ]
        if survey.reviews_are_overdue:
            kinds.append(("The team’s late reviews", unfinished(team.reviews(member)), "team", survey.review_deadline))
    for text, rows, route, deadline in kinds:
        if keys := frozenset(f"{text} {pk}" for pk in rows.values_list("pk", flat=True)):
            yield Item(text, keys, reverse(route, args=[survey.slug]), deadline)
