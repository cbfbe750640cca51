"""Background work. `tasks.py` names the function behind each kind of job."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import uuid4

from django import db
from django.core.files import File
from django.db import transaction
from django.db.models import Min, Q, QuerySet
from django.http import Http404
from django.utils import timezone

from surveyapp import access
from surveyapp.db import planner
from surveyapp.db.exclusive import exclusive
from surveyapp.db.locks import lock_job
from surveyapp.errors import Refused
from surveyapp.models import Job, Membership
from surveyapp.outages import DISK_FULL, outage_behind
from surveyapp.text import storable

FILES_KEPT = timedelta(days=7)
MAX_ATTEMPTS = 3
RETRY_PAUSE = timedelta(seconds=5)  # times the attempts so far
HEAD_START = timedelta(seconds=5)  # for a command, to run its own job before a worker takes it


class AlreadyFinished(Exception):
    """The job was finished or deleted while this run prepared."""


def start(
    member: Membership, kind: str, params: Mapping[str, object] | None = None, upload: "File[Any] | None" = None
) -> Job:
    """Queue a job. The calling action has checked the member's rights; the job checks them again when it runs."""
    job = Job(member=member, kind=kind, params=params or {})
    if member.is_operator:
        job.due_at += HEAD_START
    if upload:
        job.upload.save(uuid4().hex + Path(upload.name or "").suffix[:10], upload, save=False)
    job.save()
    return job


def progress(job: Job, percent: int, step: str = "") -> None:
    """Visible at once only outside a transaction, so do the slow preparation before `finishing`."""
    Job.objects.filter(pk=job.pk, state=Job.State.RUNNING).update(percent=min(percent, 99), step=step[:200])


@contextmanager
def finishing(job: Job) -> Iterator[None]:
    """The one transaction that holds a job's writes and marks it done, so that it takes effect once or not at all.

    Set `job.result` and `job.output` inside it.
    """
    with _while_unfinished(job):
        yield
        job.state, job.percent, job.step, job.finished_at = Job.State.DONE, 100, "", timezone.now()
        job.expires_at = job.finished_at + FILES_KEPT
        job.save()


@contextmanager
def saving(job: Job) -> Iterator[None]:
    """For a job that stores as it goes: the transaction of one step, with `job.result` as its bookmark."""
    with _while_unfinished(job):
        yield
        job.save(update_fields=["result"])


def give_way(job: Job, pause: timedelta) -> None:
    """Ends this turn of a long job, in place of `finishing`. It runs again after the pause."""
    _unfinished(job).update(state=Job.State.QUEUED, attempts=0, due_at=timezone.now() + pause)


@contextmanager
def _while_unfinished(job: Job) -> Iterator[None]:
    with transaction.atomic():
        stored = lock_job(job)
        if stored is None or stored.finished:
            raise AlreadyFinished
        yield


def run(job_id: int, work: Callable[[Job], None], *, inline: bool = False) -> None:
    """Run the job, unless it is finished or has a runner. An inline run waits for that runner, and is not retried."""
    with exclusive("job", job_id, wait=inline) as held:
        job = Job.objects.select_related("member__survey").filter(pk=job_id).first() if held else None
        if job is None or job.finished or not _begin(job):
            return
        try:
            if job.member.removed_at or job.member.is_disabled:
                raise Http404
            with access.remembering_conflicts():
                work(job)
            planner.inform()
        except AlreadyFinished:
            pass
        except Refused as refusal:
            _fail(job, str(refusal))
        except Http404:
            _fail(job, "This was not done: what it needs is gone, or you no longer have access to it.")
        except BaseException as error:
            with suppress(db.Error):  # if even this fails, `recover` finds the job
                _after_error(job, error, retry=not inline)
            raise


def _begin(job: Job) -> bool:
    """The caller holds the lock, so a job that says it is running has lost its runner."""
    if job.attempts >= MAX_ATTEMPTS:
        _fail(
            job,
            f"This was cut short {job.attempts} times: its process was stopped, ran out of memory "
            "or lost the database. Nothing was stored. Try again, with less at once if it is large.",
            Job.Cause.CUT_SHORT,
        )
        return False
    if job.attempts:
        job.percent, job.step = 0, ""
    job.state, job.attempts = Job.State.RUNNING, job.attempts + 1
    return bool(_unfinished(job).update(state=job.state, attempts=job.attempts, percent=job.percent, step=job.step))


def _after_error(job: Job, error: BaseException, retry: bool) -> None:
    outage = outage_behind(error)
    if retry and outage != DISK_FULL and job.attempts < MAX_ATTEMPTS:
        _unfinished(job).update(state=Job.State.QUEUED, due_at=timezone.now() + RETRY_PAUSE * job.attempts)
    elif outage:
        _fail(job, outage.message, Job.Cause.OUTAGE)
    else:
        # The error's own message may quote a paper that this member must not see.
        times = "once" if job.attempts == 1 else f"{job.attempts} times"
        reason = f"This failed {times} ({type(error).__name__}). Nothing was stored. The server’s log says where."
        _fail(job, reason, Job.Cause.FAULT)


def _fail(job: Job, reason: str, cause: Job.Cause = Job.Cause.REFUSED) -> None:
    now = timezone.now()
    _unfinished(job).update(
        state=Job.State.FAILED,
        step="",
        error=storable(reason),
        cause=cause,
        finished_at=now,
        expires_at=now + FILES_KEPT,
    )


def _unfinished(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state__in=[Job.State.QUEUED, Job.State.RUNNING])


def next_up(limit: int, among: Q | None = None) -> list[int]:
    """The oldest due job of each member and kind, so that nobody's backlog holds up another's export."""
    due = Job.objects.filter(among or Q(), state=Job.State.QUEUED, due_at__lte=timezone.now())
    heads = due.values("member", "kind").annotate(head=Min("pk")).order_by("head")
    return list(heads.values_list("head", flat=True)[:limit])


def recover() -> None:
    """Queue again the jobs whose runner died."""
    running = Job.objects.filter(state=Job.State.RUNNING)
    for job_id in list(running.values_list("pk", flat=True)):
        with exclusive("job", job_id) as abandoned:
            if abandoned:
                running.filter(pk=job_id).update(state=Job.State.QUEUED)
