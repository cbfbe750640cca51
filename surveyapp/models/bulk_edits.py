"""Changes to many papers at once, kept so that they can be undone."""

from django.db import models
from django.utils import timezone


class BulkEdit(models.Model):
    """One value given to many papers."""

    class Field(models.TextChoices):
        YEAR = "year"
        VENUE = "venue"
        DECISION = "decision"
        TAG_ADDED = "tag-added"
        TAG_REMOVED = "tag-removed"
        STATUS = "status"

    member = models.ForeignKey("Membership", models.CASCADE, related_name="+")
    field = models.CharField(max_length=12, choices=Field)
    after = models.JSONField()  # the value that its papers got, by the name of a paper's field; or {"tag": name}
    text = models.TextField()  # read as “<member> <text>”
    created_at = models.DateTimeField(default=timezone.now)


class EditedPaper(models.Model):
    edit = models.ForeignKey(BulkEdit, models.CASCADE, related_name="edited")
    paper = models.ForeignKey("Paper", models.CASCADE, related_name="+")
    before = models.JSONField()  # the values that it had, by the name of a paper's field
