from typing import Self

from django.db import models
from django.db.models import Q

# `how` tells what state an outcome is in. An empty label only ever says that nobody gave one.
IS_DISPUTE = Q(how="")
PLACEHOLDERS = ("not_asked", "waiting")  # they stand for a criterion that its gate holds back
UNSETTLED = ("", *PLACEHOLDERS)


class OutcomeQuerySet(models.QuerySet["Outcome"]):
    def standing(self) -> Self:
        """Not replaced by a recheck or a fresh review. Those of retired criteria stand, since they can come back."""
        return self.filter(superseded_at=None)

    def current(self) -> Self:
        """The outcomes that answer the checklist as it is now."""
        return self.filter(superseded_at=None, criterion__retired_at=None)

    def disputes(self) -> Self:
        return self.filter(IS_DISPUTE)

    def settled(self) -> Self:
        """Those with a final label."""
        return self.exclude(how__in=UNSETTLED)

    def asked(self) -> Self:
        return self.exclude(how__in=PLACEHOLDERS)


OutcomeManager = models.Manager.from_queryset(OutcomeQuerySet)


class Outcome(models.Model):
    """A revealed pair. Its thread, and any final labels that it had before, are its events."""

    class How(models.TextChoices):
        AGREED = "agreed", "Both reviewers agreed"
        RECONCILED = "reconciled", "Reconciled by the reviewers"
        ARBITER = "arbiter", "Arbiter’s decision"
        CHAIR = "chair", "Chair’s decision"
        IMPORTED = "imported", "Imported as final"
        SINGLE = "single", "A single reviewer’s answer"
        KEPT = "kept", "Both texts are kept"
        NOT_ASKED = "not_asked", "Not asked"
        WAITING = "waiting", "Waits for its gate"

    paper = models.ForeignKey("Paper", models.PROTECT, related_name="outcomes")
    criterion = models.ForeignKey("Criterion", models.PROTECT, related_name="outcomes")
    revision = models.PositiveIntegerField()
    recheck = models.BooleanField(default=False)  # as a dispute, it holds back this criterion, not the whole paper

    is_verdict = models.BooleanField(default=True, db_default=True)  # an answer to a question may be too long to index
    # A seat’s two are empty where nobody held it, or was asked, or where only a final label was imported.
    first_verdict = models.ForeignKey("Verdict", models.PROTECT, null=True, blank=True, related_name="+")
    second_verdict = models.ForeignKey("Verdict", models.PROTECT, null=True, blank=True, related_name="+")
    first_label = models.TextField(blank=True)
    second_label = models.TextField(blank=True)

    final_label = models.TextField(blank=True)
    how = models.CharField(max_length=10, choices=How, blank=True)  # empty in a dispute
    # While in dispute these are the proposal on the table; afterwards `reason` explains the final label.
    proposed_label = models.TextField(blank=True)
    proposed_by = models.ForeignKey("Membership", models.PROTECT, null=True, blank=True, related_name="+")
    reason = models.TextField(blank=True)
    arbiter_called = models.BooleanField(default=False)

    version = models.PositiveIntegerField(default=1)
    superseded_at = models.DateTimeField(null=True, blank=True)  # by a change of meaning or a fresh review
    behind_gate = models.BooleanField(default=False, db_default=False)  # superseded only while its gate is closed

    objects = OutcomeManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["paper", "criterion"], condition=Q(superseded_at=None), name="one_outcome_per_pair"
            ),
            models.CheckConstraint(
                condition=Q(final_label="", how__in=UNSETTLED) | (~Q(final_label="") & ~Q(how__in=UNSETTLED)),
                name="final_labels_say_how",
            ),
        ]
        indexes = [
            models.Index(fields=["paper"], condition=Q(how="", superseded_at=None), name="disputes"),
            models.Index(fields=["paper"], condition=Q(superseded_at__isnull=False), name="superseded"),
            models.Index(  # results are read from this alone, already grouped
                fields=[
                    "criterion",
                    "first_label",
                    "second_label",
                    "final_label",
                    "how",
                    "paper",
                    "superseded_at",
                    "is_verdict",
                ],
                condition=Q(superseded_at=None, is_verdict=True),
                name="labels",
            ),
        ]

    @property
    def is_dispute(self) -> bool:
        return not self.how

    @property
    def was_asked(self) -> bool:
        return self.how not in PLACEHOLDERS
