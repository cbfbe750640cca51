import errno
import os
import threading
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.surveys import lifecycle
from surveyapp.db import planner
from surveyapp.db.locks import lock_survey
from surveyapp.errors import Refused
from surveyapp.jobs import routines
from surveyapp.jobs import rows as jobs
from surveyapp.models import Job, Membership, Paper, Routine
from surveyapp.worker import tasks
from tests.cast import add_paper


@pytest.fixture
def start(chair, monkeypatch):
    """`start(before, inside)` queues a job that adds a paper, and calls these before and inside its transaction."""

    def start_job(before=lambda: None, inside=lambda: None, member=chair.member, upload=None):
        def work(job):
            before()
            with jobs.finishing(job):
                add_paper(lock_survey(job.member), "Added by a job")
                inside()

        monkeypatch.setitem(tasks.WORK, "trial", work)
        return jobs.start(member, "trial", upload=upload)

    return start_job


def raising(error):
    def raise_it():
        raise error

    return raise_it


def ran(job):
    tasks.run_job(job.pk)
    job.refresh_from_db()
    return job


def test_a_message_that_comes_twice_takes_effect_once(start):
    job = ran(ran(start()))
    assert (job.state, job.attempts, Paper.objects.count()) == ("done", 1, 1)


def test_a_refusal_is_final_and_stores_nothing(start):
    job = ran(start(inside=raising(Refused("Line 3 is wrong."))))
    assert (job.state, job.error, Paper.objects.count()) == ("failed", "Line 3 is wrong.", 0)


def test_an_error_is_retried_after_a_pause_and_then_named_without_its_message(start):
    job = start(inside=raising(KeyError("heron-41")))
    for state in ("queued", "queued", "failed"):
        with pytest.raises(KeyError):
            tasks.run_job(job.pk)
        job.refresh_from_db()
        assert (job.state, jobs.next_up(10)) == (state, [])
    assert "failed 3 times (KeyError)" in job.error
    assert "heron" not in job.error
    assert not Paper.objects.exists()


@pytest.mark.parametrize(
    ("error", "run", "reason"),
    [
        (OSError(errno.ENOSPC, "No space"), lambda job: tasks.run_job(job.pk), "disk is full"),
        (KeyboardInterrupt(), tasks.run_inline, "KeyboardInterrupt"),
    ],
)
def test_a_full_disk_and_an_interrupted_command_are_not_retried(start, error, run, reason):
    job = start(inside=raising(error))
    with pytest.raises(type(error)):
        run(job)
    job.refresh_from_db()
    assert (job.state, reason in job.error) == ("failed", True)


@pytest.mark.parametrize("when", ["waiting", "running"])
@pytest.mark.parametrize(
    ("change", "reason"), [({"role": "reviewer"}, "Only a chair"), ({"removed_at": timezone.now()}, "no longer")]
)
def test_a_job_stops_when_its_member_loses_their_rights(start, chair, when, change, reason):
    def lose():
        Membership.objects.filter(pk=chair.member.pk).update(**change)

    job = start(before=lose)
    if when == "waiting":
        lose()
    assert (ran(job).state, reason in job.error, Paper.objects.count()) == ("failed", True, 0)


def test_the_progress_bar_says_why_a_job_waits(start, chair):
    job = start()
    for change, words in [
        ({}, "Waiting to start"),
        ({"created_at": timezone.now() - timedelta(minutes=2)}, "Still waiting for a worker"),
        ({"attempts": 1}, "Trying again"),
    ]:
        Job.objects.update(**change)
        assert words in chair.get("job-progress", job).text


def test_a_job_deleted_meanwhile_stores_nothing(start):
    tasks.run_job(start(before=lambda: Job.objects.all().delete()).pk)
    assert not Paper.objects.exists()


def test_a_backlog_holds_up_nobody_else_and_a_command_gets_a_head_start(chair, first):
    backlog = [jobs.start(chair.member, "find") for _ in range(3)]
    export, theirs = jobs.start(chair.member, "export"), jobs.start(first.member, "find")
    jobs.start(access.operator("study"), "export")
    assert jobs.next_up(10) == [backlog[0].pk, export.pk, theirs.pk]


@pytest.mark.django_db(transaction=True)
def test_a_running_job_has_one_runner_and_is_recovered_only_without_one(start):
    began, go_on = threading.Event(), threading.Event()
    job = start(before=lambda: (began.set(), go_on.wait(30)))
    worker = threading.Thread(target=lambda: (tasks.run_job(job.pk), connection.close()))
    worker.start()
    assert began.wait(30)
    orphan = Job.objects.create(member=job.member, kind="trial", state="running", attempts=1)
    jobs.recover()
    assert jobs.next_up(10) == [orphan.pk]
    assert (ran(job).state, job.attempts) == ("running", 1)

    threading.Timer(0.2, go_on.set).start()
    assert (tasks.run_inline(job).state, job.attempts, Paper.objects.count()) == ("done", 1, 1)
    worker.join()


def test_sqlite_is_told_of_a_table_that_a_job_made_large_and_of_no_small_one(start, survey):
    rows = [Paper(survey=survey, title="Made up") for _ in range(planner.LARGE)]
    assert ran(start(inside=lambda: Paper.objects.bulk_create(rows))).state == "done"
    if connection.vendor == "sqlite":
        measured = connection.cursor().execute("SELECT DISTINCT tbl FROM sqlite_stat1").fetchall()
        assert measured == [("surveyapp_paper",)]


def test_periodic_work_begins_once_in_its_period(db, monkeypatch):
    runs, hour = [], timedelta(hours=1)
    monkeypatch.setitem(tasks.ROUTINES, "trial", (hour, lambda: runs.append(1)))
    for period in (1, 2):
        assert routines.due({"trial": hour}) == ["trial"]
        tasks.run_routine("trial")
        tasks.run_routine("trial")
        assert (len(runs), routines.due({"trial": hour})) == (period, [])
        Routine.objects.update(began_at=timezone.now() - hour)


def test_files_expire_with_their_job_and_strays_after_a_day(start):
    expired, kept = (ran(start(upload=ContentFile(b"x", name="a.csv"))) for _ in range(2))
    waiting = start(upload=ContentFile(b"x", name="a.csv"))
    old_stray, new_stray, pdf = (
        default_storage.save(name, ContentFile(b"x")) for name in ("jobs/a", "jobs/b", "c.pdf")
    )
    names = [expired.upload.name, old_stray, kept.upload.name, waiting.upload.name, pdf]
    for name in names:
        os.utime(default_storage.path(name), (0, 0))
    Job.objects.filter(pk=expired.pk).update(expires_at=timezone.now())
    routines.tidy()
    assert [default_storage.exists(name) for name in [*names, new_stray]] == [False, False, True, True, True, True]
    assert not Job.objects.get(pk=expired.pk).upload


@pytest.mark.django_db(transaction=True)
def test_a_purge_and_a_job_that_is_finishing_never_wait_for_each_other(chair, start):
    job, errors = start(), []

    def work():
        try:
            tasks.run_job(job.pk)
        except Exception as error:
            errors.append(error)
        finally:
            connection.close()

    worker = threading.Thread(target=work)
    with transaction.atomic():
        lock_survey(chair.member)
        worker.start()
        worker.join(0.5)  # by now it waits for the survey
        lifecycle.purge(chair.member, "study")
    worker.join()
    assert (errors, Job.objects.count(), Paper.objects.count()) == ([], 0, 0)
