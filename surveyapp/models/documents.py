from django.db import models
from django.utils import timezone


class Document(models.Model):
    """A paper's PDF."""

    paper = models.OneToOneField("Paper", models.CASCADE, related_name="document")
    file = models.FileField(upload_to="documents")
    name = models.TextField()  # as uploaded; it may name the authors
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    page_sizes = models.JSONField()  # [width, height] in points, for each page
    by_hand = models.BooleanField(default=False)  # somebody chose it, so no import replaces it
    source = models.TextField(blank=True, default="", db_default="")  # the link that Look up fetched it from
    preprint = models.BooleanField(null=True, blank=True)  # empty if nobody said which version it is
    created_at = models.DateTimeField(default=timezone.now)
