"""What the benchmark runs inside an instance, on either survey."""

import io
from functools import partial
from uuid import uuid4

from django.core.management import call_command
from django.db import connection, transaction

from benchmarks.rows import timed
from surveyapp.imports.ratings import importing
from surveyapp.models import Survey


def timed_import(chair, ratings):
    """The seconds that it takes, once a few rows that are not kept have loaded its code."""
    with transaction.atomic():
        importing.import_ratings(chair, b"\n".join(ratings.splitlines()[:3]))
        transaction.set_rollback(True)
    seconds = timed(lambda: importing.import_ratings(chair, ratings))
    settle_database()
    return seconds


def time_commands():
    """The seconds of each one's second run. The first loads its libraries."""
    commands = {
        "Report": ["report", "study", "--format", "json"],
        "Export": ["export", "study", "study.zip", "--kind", "full"],
    }
    run = partial(call_command, stdout=io.StringIO(), stderr=io.StringIO())

    def afresh(command):
        Survey.objects.update(stamp=uuid4())  # or the second run would find the first one's results
        return timed(partial(run, *command))

    return {name: [afresh(command) for _ in range(2)][-1] for name, command in commands.items()}


def settle_database():
    """Does now what PostgreSQL would do amid the measuring."""
    if connection.vendor == "postgresql":
        for chore in ("VACUUM ANALYZE", "CHECKPOINT"):
            connection.cursor().execute(chore)
