"""How a survey chose among its papers."""

from django.db import models
from django.db.models import Q
from django.utils import timezone


class Sample(models.Model):
    """How the survey's random sample was drawn. `Paper.drawn` holds the result."""

    survey = models.OneToOneField("Survey", models.CASCADE, related_name="+")
    seed = models.CharField(max_length=100)
    by_year = models.BooleanField()
    by_venue = models.BooleanField()
    equal = models.BooleanField()  # as many from each stratum, not in proportion to its size
    created_at = models.DateTimeField(default=timezone.now)


class Vote(models.Model):
    """The first of a candidate's two votes. It is secret until the second turns both into a `VotePair`.

    No relation leads here from a paper or a member: use `access`.
    """

    class Choice(models.TextChoices):
        INCLUDE = "include"
        EXCLUDE = "exclude"
        UNSURE = "unsure"

    paper = models.ForeignKey("Paper", models.CASCADE, related_name="+")
    screener = models.ForeignKey("Membership", models.CASCADE, related_name="+")
    choice = models.CharField(max_length=7, choices=Choice)
    reason = models.TextField(blank=True)
    lapsed = models.BooleanField(default=False)  # its screener could no longer screen the paper, and another began anew
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["paper"], condition=Q(lapsed=False), name="one_waiting_vote")]


class VotePair(models.Model):
    """Two revealed votes on a candidate. An open one is a difference."""

    class State(models.TextChoices):
        OPEN = "open"
        SETTLED = "settled"
        SUPERSEDED = "superseded"  # the paper went back to screening

    paper = models.ForeignKey("Paper", models.CASCADE, related_name="vote_pairs")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["paper"], condition=Q(state="open"), name="one_difference")]


class RevealedVote(models.Model):
    """One side of a pair. The vote never changes, so agreement does not move while a difference is settled."""

    pair = models.ForeignKey(VotePair, models.CASCADE, related_name="sides")
    screener = models.ForeignKey("Membership", models.CASCADE, related_name="+")
    choice = models.CharField(max_length=7, choices=Vote.Choice)
    reason = models.TextField(blank=True)
    # What its screener says now.
    position = models.CharField(max_length=7, choices=Vote.Choice)
    position_reason = models.TextField(blank=True)

    class Meta:
        ordering = ["screener_id", "pk"]


class Ineligibility(models.Model):
    """A reader's finding that an included paper does not belong in the survey. Once confirmed, it is excluded."""

    paper = models.ForeignKey("Paper", models.CASCADE, related_name="ineligibilities")
    raised_by = models.ForeignKey("Membership", models.CASCADE, related_name="+")
    reason = models.TextField()
    confirmed = models.BooleanField(default=False)
    replaced_in = models.ForeignKey(Sample, models.SET_NULL, null=True, blank=True, related_name="replacements")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["paper"], condition=Q(confirmed=False), name="one_open_ineligibility")
        ]
