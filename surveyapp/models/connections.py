"""A survey's live connections to HotCRP."""

from datetime import timedelta

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

COMMAND_TOKENS_KEPT = timedelta(days=1)  # if the command was killed before it could delete its token


class Connection(models.Model):
    """One chair's connection of an edition to its site. Only they use it, with their own rights and conflicts."""

    member = models.ForeignKey("Membership", models.CASCADE, related_name="+")
    venue = models.TextField()
    year = models.PositiveSmallIntegerField()
    site = models.TextField()  # its address, which ends in a slash
    finals = models.BooleanField(default=True)  # whether a final PDF adds its paper's follow-up
    daily = models.BooleanField(default=False)
    tried_at = models.DateTimeField(null=True, blank=True)  # when the last sync was started
    synced_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["member", "venue", "year"], name="one_connection_per_chair_and_edition")
        ]

    def __str__(self) -> str:
        return f"{self.venue} {self.year}"


class SiteTokenQuerySet(models.QuerySet["SiteToken"]):
    def usable(self) -> "SiteTokenQuerySet":
        """Those whose giver is still a chair of the survey, and can still sign in."""
        chair = Q(connection__member__role="chair", connection__member__removed_at=None)
        by_person = Q(user=F("connection__member__user"), user__is_active=True)
        by_command = Q(connection__member__is_operator=True, created_at__gt=timezone.now() - COMMAND_TOKENS_KEPT)
        return self.filter(chair, by_person | by_command)

    def delete_lapsed(self) -> None:
        self.exclude(pk__in=self.usable().values("pk")).delete()


class SiteToken(models.Model):
    """A connection's token, encrypted. It has a table of its own, which backups leave out."""

    connection = models.OneToOneField(Connection, models.CASCADE, related_name="+")
    user = models.ForeignKey("User", models.CASCADE, null=True, blank=True, related_name="+")  # empty for a command
    sealed = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    objects = SiteTokenQuerySet.as_manager()


class SentComment(models.Model):
    """The comment that holds a submission's feedback. It outlasts connections, and is shared by all chairs."""

    survey = models.ForeignKey("Survey", models.CASCADE, related_name="+")
    site = models.TextField()
    submission_id = models.TextField()
    comment_id = models.BigIntegerField(null=True, blank=True)  # empty while nobody knows whether it arrived
    digest = models.CharField(max_length=64)  # of the text that was last sent

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["survey", "site", "submission_id"], name="one_comment_per_submission")
        ]
