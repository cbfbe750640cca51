from django.db import models


class Pointers(models.Model):
    """What the evidence finder made of a PDF. It quotes the PDF, so it is deleted with it."""

    document = models.OneToOneField("Document", models.CASCADE, related_name="pointers")
    cues_digest = models.CharField(max_length=64)  # of the cues it was made with
    content = models.JSONField(default=dict, blank=True)  # `evidence.finder.Found`, or empty with an error
    error = models.TextField(blank=True)
    # Criterion id -> `queries.evidence.Fixed`: what every reviewer is shown, from the moment that the first opens it.
    fixed = models.JSONField(default=dict, blank=True)
    # Digest of a revealed quote from this PDF -> its `evidence.learning.Place`, or null if the PDF does not have it.
    places = models.JSONField(default=dict, blank=True)
