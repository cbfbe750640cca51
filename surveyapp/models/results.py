from django.db import models
from django.utils import timezone


class Baseline(models.Model):
    """A counts file that a chair uploaded, such as an earlier edition's."""

    survey = models.ForeignKey("Survey", models.CASCADE, related_name="baselines")
    name = models.CharField(max_length=200)
    counts = models.TextField()  # in the counts format
    # Never shown: the ids of the papers, in any survey, that it may count. Null if release 1.0.0 stored it.
    papers = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["survey", "name"], name="one_baseline_per_name")]


class Snapshot(models.Model):
    """A report that a chair published to the team. The latest is shown, unless it was withdrawn."""

    survey = models.ForeignKey("Survey", models.CASCADE, related_name="snapshots")
    html = models.TextField()
    # Never shown: [paper id, year, a digest of its final labels] for each paper, to tell how the next one differs.
    papers = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    # Whoever has it can read this report without signing in. Only the latest report can have one.
    public_token = models.CharField(max_length=64, blank=True, default="", db_default="", db_index=True)
