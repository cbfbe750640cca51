from django.db import models
from django.utils import timezone


class FeedbackEdit(models.Model):
    """A chair's wording of a paper's feedback, which takes the place of the generated text."""

    paper = models.OneToOneField("Paper", models.CASCADE, related_name="+")
    text = models.TextField(blank=True)  # empty once discarded: the row stays, so that no version comes twice
    labels = models.JSONField(default=dict, blank=True)  # the final labels that it was written for, by criterion id
    editor = models.ForeignKey("Membership", models.SET_NULL, null=True, blank=True, related_name="+")
    edited_at = models.DateTimeField(default=timezone.now)
    version = models.PositiveIntegerField(default=1)
