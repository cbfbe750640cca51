import uuid
from datetime import date
from typing import ClassVar

from django.db import models
from django.utils import timezone


class SurveyManager(models.Manager["Survey"]):
    def get_queryset(self) -> models.QuerySet["Survey"]:
        return super().get_queryset().filter(deleted_at=None)


class Survey(models.Model):
    slug = models.SlugField(max_length=50, unique=True)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    checklist_name = models.TextField()
    checklist_description = models.TextField(blank=True)
    checklist_sources = models.JSONField(default=list, blank=True)
    checklist_scores = models.JSONField(default=list, blank=True)  # as in a checklist file
    checklist_version = models.PositiveIntegerField(default=1)  # grows with each edit of any part of it

    synthetic = models.BooleanField(default=False)  # made-up data, which every page and export must say
    hide_authors = models.BooleanField(default=False)
    require_reason = models.BooleanField(default=False)  # a note or a quote for flawed and underspecified
    evidence_finder = models.BooleanField(default=True)
    require_second_factor = models.BooleanField(default=False, db_default=False)
    # How new papers are read: by two reviewers, or by one with a seeded share of them read twice.
    reviewers = models.PositiveSmallIntegerField(default=2)
    second_share = models.FloatField(default=0)
    share_seed = models.CharField(max_length=100, blank=True)
    had_single_papers = models.BooleanField(default=False, db_default=False)  # whatever `reviewers` is now
    straight_to_arbiter = models.BooleanField(default=False)  # every dispute, without discussion
    screening = models.BooleanField(default=False)
    screeners = models.PositiveSmallIntegerField(default=1, db_default=1)  # of each candidate: 1 or 2
    keywords = models.JSONField(default=list, blank=True)  # highlighted in screening
    inclusion_criteria = models.TextField(blank=True)
    exclusion_reasons = models.JSONField(default=list, blank=True)  # offered in screening
    review_deadline = models.DateField(null=True, blank=True)
    reconcile_deadline = models.DateField(null=True, blank=True)

    version = models.PositiveIntegerField(default=1)  # of the settings above
    # Renewed by every action but the saving of a verdict, so it can key cached results without following drafts.
    stamp = models.UUIDField(default=uuid.uuid4)
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, blank=True)
    deleted_at = models.DateTimeField(null=True, blank=True)  # set while its rows are being cleared away

    objects: ClassVar[SurveyManager] = SurveyManager()
    with_deleted: ClassVar[models.Manager["Survey"]] = models.Manager()

    def __str__(self) -> str:
        return self.name

    @property
    def hides_seats(self) -> bool:
        """Whether papers may differ in their number of seats, which their reviewers must then not learn."""
        return self.reviewers == 1 or self.had_single_papers

    @property
    def reviews_are_overdue(self) -> bool:
        return self._is_past(self.review_deadline)

    @property
    def reconciling_is_overdue(self) -> bool:
        return self._is_past(self.reconcile_deadline)

    def _is_past(self, deadline: date | None) -> bool:
        return not self.closed_at and deadline is not None and deadline < timezone.localdate()
