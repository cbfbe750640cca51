import hashlib
from collections.abc import Iterable
from typing import ClassVar

from django.db import models
from django.db.models import Q
from django.utils import timezone


def trace(text: str) -> str:
    """Recognizes an address, or a word of a name, without spelling it out."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def as_rater(name: str) -> str:
    """What is traced of a name or address under which a file of ratings knows somebody."""
    return f"rated as {' '.join(name.split()).casefold()}"


class MembershipManager(models.Manager["Membership"]):
    def team(self) -> models.QuerySet["Membership"]:
        """The people who belong to a survey now, whether or not they have an account yet."""
        return self.filter(removed_at=None, is_operator=False)

    def former(self) -> models.QuerySet["Membership"]:
        """Those who have left, and whom a chair can bring back."""
        return self.filter(removed_at__isnull=False, merged_into=None, account_deleted=False)


class Membership(models.Model):
    """A person's place in one survey. It may exist before the person has an account, and outlasts their leaving."""

    class Role(models.TextChoices):
        CHAIR = "chair"
        REVIEWER = "reviewer"
        OBSERVER = "observer"

    survey = models.ForeignKey("Survey", models.CASCADE, related_name="members")
    user = models.ForeignKey("User", models.PROTECT, null=True, blank=True, related_name="memberships")
    name = models.CharField(max_length=254)
    email = models.EmailField(blank=True)  # lower case; where they were invited, which need not be the account's
    role = models.CharField(max_length=10, choices=Role)
    takes_reviews = models.BooleanField(default=True)  # whether automatic assignment gives them papers
    cap = models.PositiveIntegerField(null=True, blank=True)
    is_operator = models.BooleanField(default=False)  # stands for whoever runs commands; not on the team
    removed_at = models.DateTimeField(null=True, blank=True)
    # Set, with `removed_at`, once this turned out to be the same person as another member. Never a chain.
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="aliases")
    account_deleted = models.BooleanField(default=False, db_default=False)  # so `name` is a neutral one
    # Of names and addresses that are no longer shown. Conflicts still bind them, and feedback still leaves them out.
    traces = models.JSONField(default=list, blank=True)
    version = models.PositiveIntegerField(default=1)  # of role, takes_reviews and cap

    objects: ClassVar[MembershipManager] = MembershipManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["survey", "user"], name="one_membership_per_account"),
            models.UniqueConstraint(fields=["survey", "email"], condition=~Q(email=""), name="one_member_per_address"),
            models.UniqueConstraint(fields=["survey"], condition=Q(is_operator=True), name="one_operator_per_survey"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def has_joined(self) -> bool:
        return self.user_id is not None

    @property
    def is_disabled(self) -> bool:
        """A site manager has disabled their account. They keep their place and their seats."""
        return self.user is not None and not self.user.is_active

    @property
    def shown_address(self) -> str:
        """Where they were invited, unless they have since moved their account away from there."""
        return self.user.email if self.user and self.email in self.user.former_addresses else self.email

    @property
    def is_chair(self) -> bool:
        return self.role == self.Role.CHAIR

    def keep_traces(self, texts: Iterable[str]) -> None:
        self.traces = sorted({*self.traces, *map(trace, texts)})


class Invitation(models.Model):
    """A single-use link. With no membership, it makes the instance's first account."""

    membership = models.ForeignKey(Membership, models.CASCADE, null=True, blank=True, related_name="invitations")
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True, blank=True)
    mail_from = models.ForeignKey(Membership, models.SET_NULL, null=True, blank=True, related_name="+")
    mail_due_at = models.DateTimeField(null=True, blank=True)  # set while the mail server has not taken it


class Conflict(models.Model):
    """A conflict of interest. It binds every version of the paper."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="conflicts")
    paper = models.ForeignKey("Paper", models.CASCADE, related_name="conflicts")
    flagged = models.BooleanField(default=False)  # the member's verdicts were already revealed; a chair should look
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "paper"], name="one_conflict_per_member_and_paper")]
        indexes = [models.Index(fields=["flagged"], condition=Q(flagged=True), name="flagged_conflicts")]


class AuthorAddress(models.Model):
    """The address of a paper's author or contact. It is never shown, and gives a conflict to whoever has it."""

    paper = models.ForeignKey("Paper", models.CASCADE, related_name="+")
    email = models.EmailField()  # lower case

    class Meta:
        constraints = [models.UniqueConstraint(fields=["email", "paper"], name="one_address_per_author_and_paper")]


class Digest(models.Model):
    """The last digest that a person was sent."""

    user = models.OneToOneField("User", models.CASCADE, related_name="digest")
    told = models.JSONField(default=list)  # the waiting work that they know of
    sent_at = models.DateTimeField()
