import os
import socket
from argparse import ArgumentParser
from functools import partial
from typing import Any

from celery import signals
from django import db
from django.conf import settings

from surveyapp.celery import app
from surveyapp.errors import Refused
from surveyapp.management import priority
from surveyapp.management.base import OperatorCommand
from surveyapp.management.processes import JobProcess, run_short_jobs
from surveyapp.operations.services import require_storage


class Command(OperatorCommand):
    help = "Run a Celery worker on the broker of CELERY_BROKER_URL, and one more process for short jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--processes", type=int, default=2, help="jobs at once (default: %(default)s)")

    def handle(self, processes: int, **options: Any) -> None:
        if not settings.BROKER_URL:
            raise Refused("CELERY_BROKER_URL is not set. Without it `serve` runs the jobs, and needs no worker.")
        if processes < 1:
            raise Refused(f"--processes must be 1 or more, not {processes}.")
        require_storage()
        db.connections.close_all()
        priority.lower()
        signals.setup_logging.connect(_keep_our_logging)
        self.stdout.write(f"Working on up to {processes} jobs at once. Press Ctrl-C to stop.")
        self.stdout.flush()
        with JobProcess(partial(run_short_jobs, for_good=True)):
            app.Worker(
                hostname=f"{os.getpid()}@{socket.gethostname()}",
                concurrency=processes,
                quiet=True,
                without_gossip=True,
                without_heartbeat=True,
                without_mingle=True,
            ).start()


def _keep_our_logging(**details: Any) -> None:
    """Celery leaves logging alone only if this signal has a receiver."""
