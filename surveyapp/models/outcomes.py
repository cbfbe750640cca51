from typing import Self

from django.db import models
from django.db.models import Q

from surveyapp.checklist.limits import MAX_LABEL

IS_DISPUTE = Q(final_label="")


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
        return self.exclude(IS_DISPUTE)


OutcomeManager = models.Manager.from_queryset(OutcomeQuerySet)


class Outcome(models.Model):
    """A revealed pair. Its thread, and any final labels that it had before, are its events."""

    class How(models.TextChoices):
        AGREED = "agreed", "Both reviewers agreed"
        RECONCILED = "reconciled", "Reconciled by the reviewers"
        ARBITER = "arbiter", "Arbiter’s decision"
        CHAIR = "chair", "Chair’s decision"
        IMPORTED = "imported", "Imported as final"

    paper = models.ForeignKey("Paper", models.PROTECT, related_name="outcomes")
    criterion = models.ForeignKey("Criterion", models.PROTECT, related_name="outcomes")
    revision = models.PositiveIntegerField()
    recheck = models.BooleanField(default=False)  # as a dispute, it holds back this criterion, not the whole paper

    # All four are empty where only a final label was imported.
    first_verdict = models.ForeignKey("Verdict", models.PROTECT, null=True, blank=True, related_name="+")
    second_verdict = models.ForeignKey("Verdict", models.PROTECT, null=True, blank=True, related_name="+")
    first_label = models.CharField(max_length=MAX_LABEL, blank=True)
    second_label = models.CharField(max_length=MAX_LABEL, blank=True)

    final_label = models.CharField(max_length=MAX_LABEL, blank=True)  # empty in a dispute
    how = models.CharField(max_length=10, choices=How, blank=True)
    # While in dispute these are the proposal on the table; afterwards `reason` explains the final label.
    proposed_label = models.CharField(max_length=MAX_LABEL, blank=True)
    proposed_by = models.ForeignKey("Membership", models.PROTECT, null=True, blank=True, related_name="+")
    reason = models.TextField(blank=True)
    arbiter_called = models.BooleanField(default=False)

    version = models.PositiveIntegerField(default=1)
    superseded_at = models.DateTimeField(null=True, blank=True)  # by a change of meaning or a fresh review

    objects = OutcomeManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["paper", "criterion"], condition=Q(superseded_at=None), name="one_outcome_per_pair"
            ),
            models.CheckConstraint(
                condition=Q(final_label="", how="") | (~Q(final_label="") & ~Q(how="")), name="final_labels_say_how"
            ),
        ]
        indexes = [
            models.Index(fields=["paper"], condition=Q(final_label="", superseded_at=None), name="disputes"),
            models.Index(fields=["paper"], condition=Q(superseded_at__isnull=False), name="superseded"),
            models.Index(  # results are read from this alone, already grouped
                fields=["criterion", "first_label", "second_label", "final_label", "paper", "superseded_at"],
                condition=Q(superseded_at=None),
                name="labels",
            ),
        ]

    @property
    def is_dispute(self) -> bool:
        return not self.final_label
