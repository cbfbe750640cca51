"""Handing Job rows to Celery. Only this talks to the broker, so no page waits for Redis or fails with it."""

import logging
import threading
import time
from collections.abc import Collection
from typing import Any

from django import db
from django.conf import settings
from django.db.models import Q
from kombu.exceptions import ChannelError

from surveyapp.celery import QUEUE, app
from surveyapp.jobs import routines
from surveyapp.jobs import rows as jobs
from surveyapp.worker import tasks

IDLE_SECONDS = 0.1
BUSY_SECONDS = 0.05
TROUBLE_SECONDS = 1
WAITING_SECONDS = 0.5  # between looks for jobs that wait for the network
CHORE_SECONDS = 2  # between looks for dead runners and due routines
JOBS_AT_ONCE = 20

log = logging.getLogger(__name__)


def run() -> None:
    """Hands out jobs until the process ends. With no broker, it also runs them."""
    if settings.BROKER_URL:
        _feed_forever()
    else:
        worker = app.WorkController(pool_cls="solo", without_gossip=True, without_heartbeat=True, without_mingle=True)
        threading.Thread(target=_feed_forever, daemon=True).start()
        threading.Thread(target=_run_waiting_jobs_forever, daemon=True).start()
        worker.start()


def run_due(kinds: Collection[str]) -> None:
    """Runs jobs of these kinds here, with no message. Whoever is handed one too finds it taken or finished."""
    try:
        for job_id in jobs.next_up(JOBS_AT_ONCE, Q(kind__in=kinds)):
            tasks.run_job.run(job_id)
    except db.Error:  # the feeder reports an outage, and the job's row says what became of it
        db.connection.close()
    except Exception:
        log.exception("A job failed")


def _run_waiting_jobs_forever() -> None:
    while True:
        run_due(tasks.WAITING)
        time.sleep(WAITING_SECONDS)


def _feed_forever() -> None:
    next_chores, trouble = 0.0, ""
    while True:
        try:
            if chores := time.monotonic() >= next_chores:
                next_chores = time.monotonic() + CHORE_SECONDS
            pause = BUSY_SECONDS if _feed(chores) else IDLE_SECONDS
            if chores:
                trouble = ""
        except Exception as error:
            source = "The database" if isinstance(error, db.Error) else "The broker of CELERY_BROKER_URL"
            if source != trouble:
                log.warning("%s is not answering, so jobs wait: %s", source, error)
            db.connection.close()
            trouble, pause, next_chores = source, TROUBLE_SECONDS, 0.0
        time.sleep(pause)


def _feed(chores: bool) -> bool:
    """Sends only to an empty queue. That bounds the queue, and sends again whatever the broker lost."""
    if chores:
        jobs.recover()
    for_workers = None if settings.BROKER_URL else ~Q(kind__in=tasks.WAITING)
    calls = [tasks.run_job.s(job_id) for job_id in jobs.next_up(JOBS_AT_ONCE, for_workers)]
    if chores:
        periods = {name: period for name, (period, _) in tasks.ROUTINES.items()}
        calls += [tasks.run_routine.s(name) for name in routines.due(periods)]
    if not calls:
        return False
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
        channel: Any = broker.default_channel
        try:
            waiting = channel.queue_declare(QUEUE, passive=True).message_count
        except ChannelError:  # to Redis, an empty queue does not exist
            waiting = 0
        if not waiting:
            for call in calls:
                call.apply_async(connection=broker)
    return True
