from datetime import timedelta

from django.db import models
from django.utils import timezone


class Job(models.Model):
    """The durable record of background work. An unfinished job runs again after a crash."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    class Cause(models.TextChoices):
        """Of a failure, for a site manager. `error` may name a paper, and is for the job's member alone."""

        REFUSED = "refused", "Refused. Whoever started it is shown why"
        CUT_SHORT = "cut_short", "Its process was stopped, ran out of memory or lost the database"
        OUTAGE = "outage", "The disk was full, or the database did not answer"
        FAULT = "fault", "A fault of the product. The server’s log says where"

    member = models.ForeignKey("Membership", models.CASCADE, related_name="jobs")  # whose rights it runs with
    kind = models.CharField(max_length=40)
    params = models.JSONField(default=dict, blank=True)
    upload = models.FileField(upload_to="jobs", blank=True)
    output = models.FileField(upload_to="jobs", blank=True)
    result = models.JSONField(default=dict, blank=True)

    state = models.CharField(max_length=8, choices=State, default=State.QUEUED, db_index=True)
    percent = models.PositiveSmallIntegerField(default=0)
    step = models.CharField(max_length=200, blank=True)
    error = models.TextField(blank=True)
    cause = models.CharField(max_length=10, choices=Cause, blank=True, default="", db_default="")
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)  # no worker is handed it earlier
    finished_at = models.DateTimeField(null=True, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)  # when its files are deleted

    @property
    def status(self) -> str:
        """What to tell somebody who waits for it."""
        if self.state != self.State.QUEUED:
            return self.step or "Working"
        if self.attempts:
            return "That attempt failed. Trying again"
        if self.step:  # between two of its turns
            return self.step
        if timezone.now() - self.created_at > timedelta(minutes=1):
            return "Still waiting for a worker. You can leave this page; it starts by itself"
        return "Waiting to start"

    @property
    def finished(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)


class Routine(models.Model):
    """When a piece of periodic work last began. Whoever moves this time forward does the work."""

    name = models.CharField(max_length=40, primary_key=True)
    began_at = models.DateTimeField()
