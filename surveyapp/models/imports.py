"""The files that a survey has imported."""

from django.db import models
from django.utils import timezone


class PaperImport(models.Model):
    """One file of papers. Undoing the import deletes this row."""

    member = models.ForeignKey("Membership", models.CASCADE, related_name="+")
    file_name = models.TextField()
    fingerprint = models.CharField(max_length=64)  # of its records, with the year and venue given for them
    contents = models.CharField(max_length=64, default="")  # of its records alone: a file counts once in the flow
    created_at = models.DateTimeField(default=timezone.now)

    def is_same_file_as(self, other: "PaperImport") -> bool:
        """An import of release 1.0.0 has only a fingerprint."""
        return bool({self.fingerprint, self.contents} & {other.fingerprint, other.contents} - {""})


class FirstRecord(models.Model):
    """What a paper came with from the import that added it, so that a later edit can be told apart."""

    paper = models.OneToOneField("Paper", models.CASCADE, related_name="+")
    given = models.JSONField()  # field -> value, and "tags"; never the abstract


class Repeat(models.Model):
    """A record of an import that was merged into a paper, and what it changed there."""

    paper_import = models.ForeignKey(PaperImport, models.CASCADE, related_name="repeats")
    paper = models.ForeignKey("Paper", models.CASCADE, related_name="repeats")
    changes = models.JSONField(default=dict, blank=True)  # field -> [before, after]
    added_tags = models.JSONField(default=list, blank=True)
    given = models.JSONField(default=dict, blank=True)  # field -> value, and "tags": all that the record had


class RatingsImport(models.Model):
    """One file of ratings that changed something."""

    member = models.ForeignKey("Membership", models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=12)  # of its bytes
    file_name = models.TextField(blank=True, default="")
    # Which rows it made and what it replaced, for `imports.ratings.undoing`. Empty if it cannot be undone.
    changes = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True, blank=True)

    @property
    def name(self) -> str:
        return self.file_name or f"file {self.fingerprint}"
