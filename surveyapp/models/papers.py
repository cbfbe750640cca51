from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from surveyapp.paper.record import LONGEST

NOT_RETRIEVED = "Could not be retrieved"  # the exclusion reason of a paper whose PDF was sought in vain


class Paper(models.Model):
    """Papers are excluded, not deleted, once anybody has judged them."""

    class Status(models.TextChoices):
        CANDIDATE = "candidate"
        INCLUDED = "included"
        EXCLUDED = "excluded"

    class State(models.TextChoices):
        UNASSIGNED = "unassigned", "Needs reviewers"
        REVIEWING = "reviewing", "In review"
        RECONCILING = "reconciling", "In dispute"
        RECHECKING = "rechecking", "In recheck"
        FINAL = "final", "Final"

    survey = models.ForeignKey("Survey", models.CASCADE, related_name="papers")
    title = models.TextField()
    title_key = models.TextField()  # `paper.matching.title_key(title)`
    authors = models.JSONField(default=list, blank=True)
    year = models.PositiveSmallIntegerField(null=True, blank=True)
    venue = models.TextField(blank=True)
    written_venue = models.TextField(blank=True, default="")  # its spelling before a `VenueSpelling` replaced it
    volume = models.TextField(blank=True, default="")
    pages = models.TextField(blank=True, default="")
    doi = models.TextField(blank=True)
    url = models.TextField(blank=True)
    abstract = models.TextField(blank=True)
    submission_id = models.TextField(blank=True)
    decision = models.TextField(blank=True)
    # Set on a paper's final version, which is reviewed as a paper of its own.
    follows = models.OneToOneField("self", models.CASCADE, null=True, blank=True, related_name="follow_up")

    status = models.CharField(max_length=10, choices=Status, default=Status.INCLUDED)
    exclusion_reason = models.TextField(blank=True)
    # Follows the status, so that no merge or undo can leave it behind. Like any column, it is stale after a save.
    not_retrieved = models.GeneratedField(
        expression=models.ExpressionWrapper(
            Q(status="excluded", exclusion_reason=NOT_RETRIEVED), models.BooleanField()
        ),
        output_field=models.BooleanField(),
        db_persist=True,
    )
    screened_by = models.ForeignKey("Membership", models.SET_NULL, null=True, blank=True, related_name="+")
    # Set on a duplicate, which is also excluded.
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="duplicates")
    paper_import = models.ForeignKey("PaperImport", models.SET_NULL, null=True, blank=True, related_name="papers")
    drawn = models.BooleanField(null=True, blank=True)  # empty unless it took part in the survey's random sample
    seats = models.PositiveSmallIntegerField(default=2, db_default=2)  # how many reviewers read it: 1 or 2
    # Whether the seed chose it to be read twice. Empty unless it took part in the draw of the survey's present design.
    in_share = models.BooleanField(null=True, blank=True)
    arbiter = models.ForeignKey("Membership", models.SET_NULL, null=True, blank=True, related_name="arbitrated")
    version = models.PositiveIntegerField(default=1)  # of the fields that describe the paper
    created_at = models.DateTimeField(default=timezone.now)

    # Derived from reviews, outcomes and the checklist, by `actions.states.refresh` alone.
    state = models.CharField(max_length=12, choices=State, default=State.UNASSIGNED)
    revealed = models.BooleanField(default=False)
    awaits_verdicts = models.BooleanField(default=True)  # some criterion has no outcome
    in_results = models.BooleanField(default=False)  # revealed, with no dispute outside a recheck
    # Its final labels of these kinds, for the quality board to sort by. Affected is flawed or underspecified.
    flawed = models.PositiveSmallIntegerField(default=0)
    affected = models.PositiveSmallIntegerField(default=0)
    high_impact_flawed = models.PositiveSmallIntegerField(default=0)
    high_impact_affected = models.PositiveSmallIntegerField(default=0)
    # Renewed with the fields above, so that live results read only the outcomes of papers that have changed.
    outcomes_stamp = models.UUIDField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(  # papers are counted and ranked from this alone: with their abstracts, the rows are long
                fields=[
                    *("survey", "status", "state", "awaits_verdicts", "in_results", "follows", "submission_id"),
                    *("flawed", "affected", "high_impact_flawed", "high_impact_affected"),
                ],
                name="papers_by_state",
            ),
            # Tells whether any description has changed, without reading one.
            models.Index(fields=["survey", "version", "follows", "merged_into", "id"], name="paper_versions"),
        ]

    def __str__(self) -> str:
        return self.title


class Tag(models.Model):
    paper = models.ForeignKey(Paper, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=LONGEST["tag"])

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["paper", "name"], name="one_tag_per_name")]


class DistinctPair(models.Model):
    """Two papers that look alike, and that a chair has found to be different."""

    first = models.ForeignKey("Paper", models.CASCADE, related_name="+")
    second = models.ForeignKey("Paper", models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["first", "second"], name="one_decision_per_pair"),
            models.CheckConstraint(condition=Q(first__lt=F("second")), name="lower_paper_first"),
        ]


class VenueSpelling(models.Model):
    """A spelling that a chair has merged into another. Later imports follow it."""

    survey = models.ForeignKey("Survey", models.CASCADE, related_name="+")
    spelling = models.TextField()
    venue = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["survey", "spelling"], name="one_venue_per_spelling")]
