from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

MAX_NOTE = 20_000


class Calibration(models.Model):
    """A round in which the whole team reviews the same papers. Closing it is its reveal."""

    survey = models.ForeignKey("Survey", models.CASCADE, related_name="calibrations")
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, blank=True)
    revisions = models.JSONField(default=list, blank=True)  # [criterion id, revision]: the checklist when it closed


class ReviewQuerySet(models.QuerySet["Review"]):
    def ongoing(self) -> Self:
        """Those whose reviewer has not left the paper, finished or not."""
        return self.filter(ended_at=None)

    def ended(self) -> Self:
        return self.filter(ended_at__isnull=False)

    def ever_seated(self) -> Self:
        """All but calibration reviews."""
        return self.filter(calibration=None)

    def seated(self) -> Self:
        """The reviews that hold a paper's first or second seat now."""
        return self.filter(ended_at=None, calibration=None)


ReviewManager = models.Manager.from_queryset(ReviewQuerySet)


class Review(models.Model):
    """One reviewer's work on one paper. When the reviewer leaves it ends, and a successor gets a new one."""

    SEATS = (1, 2)

    paper = models.ForeignKey("Paper", models.CASCADE, related_name="reviews")
    reviewer = models.ForeignKey("Membership", models.CASCADE, related_name="reviews")
    seat = models.PositiveSmallIntegerField(null=True, blank=True)
    calibration = models.ForeignKey(Calibration, models.CASCADE, null=True, blank=True, related_name="reviews")
    imported = models.BooleanField(default=False)  # its verdicts came from a file, so we did not blind them
    saw_pointers = models.BooleanField(default=False)  # the evidence finder was on when it was submitted
    pointers_learned = models.BooleanField(default=False, db_default=False)  # it was shown some that quotes had taught
    created_at = models.DateTimeField(default=timezone.now)
    submitted_at = models.DateTimeField(null=True, blank=True)  # cleared when a recheck sends it back
    sent_back = models.BooleanField(default=False, db_default=False)  # by a checklist edit, after it was submitted
    revealed_alone = models.BooleanField(default=False, db_default=False)  # before its paper got a second seat
    ended_at = models.DateTimeField(null=True, blank=True)

    objects = ReviewManager()

    class Meta:
        indexes = [  # the team's progress is counted from this alone
            models.Index(
                fields=["paper", "ended_at", "reviewer", "submitted_at", "sent_back", "calibration"], name="progress"
            )
        ]
        constraints = [
            models.UniqueConstraint(fields=["paper", "seat"], condition=Q(ended_at=None), name="one_reviewer_per_seat"),
            models.UniqueConstraint(
                fields=["paper", "reviewer"], condition=Q(ended_at=None, calibration=None), name="one_seat_per_reviewer"
            ),
            models.UniqueConstraint(
                fields=["paper", "reviewer", "calibration"], condition=Q(ended_at=None), name="one_review_per_round"
            ),
            models.CheckConstraint(
                condition=Q(seat__isnull=False, seat__in=[1, 2], calibration=None)
                | Q(seat=None, calibration__isnull=False),
                name="a_seat_or_a_calibration",
            ),
        ]

    @property
    def awaits_second_reading(self) -> bool:
        """Its verdicts were revealed and cannot change, though its paper is being read blind again."""
        return self.revealed_alone and not self.paper.revealed


class Verdict(models.Model):
    """Secret until an outcome points to it. No relation leads here from a review or a criterion: use `access`."""

    review = models.ForeignKey(Review, models.PROTECT, related_name="+", db_index=False)
    criterion = models.ForeignKey("Criterion", models.PROTECT, related_name="+")
    revision = models.PositiveIntegerField()
    label = models.TextField(blank=True)  # as `Criterion.answers` stores it; empty if only a note has come yet
    note = models.TextField(blank=True)
    evidence = models.JSONField(default=list, blank=True)  # see `evidence.items`
    version = models.PositiveIntegerField(default=1)
    hidden = models.BooleanField(default=False, db_default=False)  # by its author’s gate when they last submitted
    # In a calibration review that was sent back: this answer is as it was submitted, so closing the round reveals it.
    stands = models.BooleanField(default=False, db_default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "criterion", "revision"], name="one_verdict_per_pair")]
