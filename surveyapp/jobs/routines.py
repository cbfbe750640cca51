"""Periodic work: the rule that it runs once, and the instance's own housekeeping."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.core.files.storage import default_storage
from django.utils import timezone

from surveyapp.db import maintenance, planner
from surveyapp.models import Job, Routine

JOB_FOLDER = "jobs"
STRAYS_KEPT = timedelta(days=1)  # longer than any transaction that could still come to own the file


def due(periods: Mapping[str, timedelta]) -> list[str]:
    began, now = dict(Routine.objects.values_list("name", "began_at")), timezone.now()
    return [name for name, period in periods.items() if name not in began or began[name] <= now - period]


def claim(name: str, period: timedelta) -> bool:
    """True for one caller in each period, however many ask."""
    now = timezone.now()
    _, first_time = Routine.objects.get_or_create(name=name, defaults={"began_at": now})
    return first_time or bool(Routine.objects.filter(name=name, began_at__lte=now - period).update(began_at=now))


def tidy() -> None:
    _expire_job_files()
    SessionStore.clear_expired()
    planner.inform()
    maintenance.empty_log()


def _expire_job_files() -> None:
    """Deletes expired files, and strays: those of a run that was cut short, or of a job that went with its survey."""
    now = timezone.now()
    with_files = Job.objects.exclude(upload="", output="")
    for job in list(with_files.filter(expires_at__lte=now).only("upload", "output")):
        Job.objects.filter(pk=job.pk).update(upload="", output="")
        job.upload.delete(save=False)
        job.output.delete(save=False)
    owned = {name for names in with_files.values_list("upload", "output") for name in names}
    for name in set(_files_under(JOB_FOLDER)) - owned:
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(name) < now - STRAYS_KEPT:
                default_storage.delete(name)


def _files_under(folder: str) -> list[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return []
    nested = [name for inner in folders for name in _files_under(f"{folder}/{inner}")]
    return [f"{folder}/{name}" for name in files] + nested
