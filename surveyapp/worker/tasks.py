"""Thin Celery tasks that take ids."""

import time
from collections.abc import Callable
from datetime import timedelta

from celery import shared_task

from surveyapp.actions import evidence
from surveyapp.actions.accounts import digests
from surveyapp.actions.lookups import running as look_up
from surveyapp.actions.results import publishing
from surveyapp.actions.surveys import remains
from surveyapp.actions.team import invitation_mail
from surveyapp.errors import Refused
from surveyapp.exports import exporting, hotcrp_sending, report_preview
from surveyapp.imports.pdfs import importing as pdfs_import
from surveyapp.imports.ratings import importing as ratings_import
from surveyapp.imports.ratings import previewing as ratings_preview
from surveyapp.imports.references import importing as references_import
from surveyapp.imports.submissions import importing, syncing
from surveyapp.jobs import routines
from surveyapp.jobs import rows as jobs
from surveyapp.models import Job

# The work behind each kind of job. It must be safe to repeat, and end in `with jobs.finishing(job)`.
WORK: dict[str, Callable[[Job], None]] = {
    exporting.EXPORT: exporting.run,
    evidence.KIND: evidence.work,
    hotcrp_sending.SEND: hotcrp_sending.run,
    importing.IMPORT: importing.run,
    importing.PREVIEW: importing.run,
    syncing.SYNC: syncing.run,
    look_up.KIND: look_up.work,
    references_import.IMPORT: references_import.run_import,
    references_import.PREVIEW: references_import.run_preview,
    pdfs_import.ATTACH: pdfs_import.run_attach,
    pdfs_import.MATCH: pdfs_import.run_match,
    ratings_import.IMPORT: ratings_import.run,
    ratings_preview.KIND: ratings_preview.work,
    publishing.KIND: publishing.work,
    report_preview.KIND: report_preview.run,
    invitation_mail.KIND: invitation_mail.work,
}

# Kinds that somebody waits for on a page, and that take seconds. They have a process in reserve.
SHORT = [exporting.EXPORT, invitation_mail.KIND, publishing.KIND, report_preview.KIND]
SHORT += [importing.PREVIEW, ratings_preview.KIND, references_import.PREVIEW]

# Kinds that mostly wait for the network. A server with no broker runs them beside its one worker.
WAITING = [look_up.KIND, syncing.SYNC, hotcrp_sending.SEND]

# Periodic work. Each begins at most once in its period, however many servers and workers there are.
ROUTINES: dict[str, tuple[timedelta, Callable[[], object]]] = {
    "deleted surveys": (timedelta(hours=1), remains.clear_all),
    "digests": (timedelta(hours=1), digests.send_digests),
    "hotcrp": (timedelta(hours=1), syncing.start_daily),
    "invitations": (invitation_mail.RETRY_PAUSE, invitation_mail.send_again),
    "tidy": (timedelta(hours=1), routines.tidy),
}


@shared_task(name="surveyapp.run_job")
def run_job(job_id: int) -> None:
    jobs.run(job_id, _work)


@shared_task(name="surveyapp.run_routine")
def run_routine(name: str) -> None:
    period, work = ROUTINES[name]
    if routines.claim(name, period):
        work()


def run_inline(job: Job) -> Job:
    """For commands: run the job here and now, and refuse as it refuses."""
    while True:
        jobs.run(job.pk, _work, inline=True)
        job.refresh_from_db()
        if job.finished:
            break
        time.sleep(0.2)  # it gave way
    if job.state == Job.State.FAILED:
        raise Refused(job.error)
    return job


def _work(job: Job) -> None:
    WORK[job.kind](job)
