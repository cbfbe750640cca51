"""What Look up has asked and found."""

from django.db import models


class Lookup(models.Model):
    """How far a paper has been looked up. What failed for a passing reason stays open, for the next run."""

    paper = models.OneToOneField("Paper", models.CASCADE, related_name="lookup")
    version = models.PositiveIntegerField()  # of the paper; after an edit it is looked up afresh
    asked = models.BooleanField(default=False)  # every service that might know it has answered
    pdf_sought = models.BooleanField(default=False)  # every link has answered
    pdf_links = models.JSONField(default=list, blank=True)  # `services.works.PdfLink`s, best first
    note = models.TextField(blank=True)  # why details are still missing
    pdf_note = models.TextField(blank=True)


class Doubt(models.Model):
    """A record or a PDF that may not be this paper's, for a chair to judge."""

    class Kind(models.TextChoices):
        MATCH = "match"
        PDF = "pdf"

    paper = models.ForeignKey("Paper", models.CASCADE, related_name="+")
    job = models.ForeignKey("Job", models.CASCADE, related_name="+")  # it holds a PDF's file; a purge deletes both
    kind = models.CharField(max_length=5, choices=Kind)
    key = models.CharField(max_length=64)  # a digest of what was found, so that it is not offered twice
    found = models.JSONField()  # a `Work`; or a `PdfLink` and the `opening` of its first page
    reason = models.TextField()
    dismissed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["paper", "key"], name="one_doubt_per_find")]
