"""How a survey chose among its papers."""

from django.db import models
from django.utils import timezone


class Sample(models.Model):
    """How the survey's random sample was drawn. `Paper.drawn` holds the result."""

    survey = models.OneToOneField("Survey", models.CASCADE, related_name="+")
    seed = models.CharField(max_length=100)
    by_year = models.BooleanField()
    by_venue = models.BooleanField()
    equal = models.BooleanField()  # as many from each stratum, not in proportion to its size
    created_at = models.DateTimeField(default=timezone.now)
