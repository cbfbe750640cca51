from django.db import models
from django.utils import timezone


class SiteSettings(models.Model):
    """What a site manager has chosen. It has one row, or none until the first change."""

    ONLY_ROW = 1

    only_chosen_create = models.BooleanField(default=False)  # surveys


class SiteEvent(models.Model):
    """One line of the site's record, read as “<actor> <text>”, where "{account}" stands for that account's name."""

    actor = models.ForeignKey("User", models.SET_NULL, null=True, blank=True, related_name="+")
    by_command = models.BooleanField(default=False)  # otherwise an empty actor is a deleted account
    account = models.ForeignKey("User", models.SET_NULL, null=True, blank=True, related_name="site_events")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def sentence(self) -> str:
        actor = "A command on the server" if self.by_command else self.actor or "A deleted account"
        return f"{actor} {self.text.replace('{account}', str(self.account or 'a deleted account'))}"
