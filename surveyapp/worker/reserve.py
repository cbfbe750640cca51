"""A process that is kept for short jobs, so that they do not wait for long ones. It takes them from their rows.

A thread would not do: beside one that computes, every row that it read would wait for Python's lock.
"""

import time
from datetime import timedelta

from django import db
from django.db.models import Q
from django.utils import timezone

from surveyapp.models import Job
from surveyapp.worker import dispatch, tasks

LONG = timedelta(seconds=1)
LINGER_SECONDS = 30


def run(*, for_good: bool) -> None:
    """Unless it is for good, it ends once it has not been needed for a while, which gives its memory back."""
    last_needed = time.monotonic()
    while for_good or time.monotonic() < last_needed + LINGER_SECONDS:
        dispatch.run_due(tasks.SHORT)
        if not for_good and is_needed():
            last_needed = time.monotonic()
        time.sleep(dispatch.IDLE_SECONDS)


def is_needed() -> bool:
    """Whether a short job is kept waiting, or the next one would be."""
    waiting = Q(state=Job.State.QUEUED, kind__in=tasks.SHORT)
    in_the_way = Q(state=Job.State.RUNNING) & ~Q(kind__in=[*tasks.SHORT, *tasks.WAITING])
    try:
        return Job.objects.filter(waiting | in_the_way, due_at__lt=timezone.now() - LONG).exists()
    except db.Error:  # the feeder reports an outage
        db.connection.close()
        return False
