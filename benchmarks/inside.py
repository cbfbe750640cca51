"""What the benchmark runs inside an instance."""

import io
import time
from pathlib import Path

from django.core.management import call_command
from django.db import connection

from surveyapp.models import Survey
from tests.processes.inside import add_reviewers, ratings_csv, seed

TEAM = 20


def build(papers):
    """Returns the survey, and the seconds that each command took on it without the start of Python."""
    seed("warm-up", papers=0)  # large enough for the report to import all that it needs
    _time_commands("warm-up", ratings_csv(100))
    survey = seed(papers=0, reviewers=TEAM)
    return {**survey, "commands": _time_commands(survey["slug"], ratings_csv(papers, TEAM))}


def _time_commands(slug, ratings):
    Path("ratings.csv").write_bytes(ratings)
    commands = {
        "import": ["import_ratings", slug, "ratings.csv"],
        "report": ["report", slug, "--format", "json"],
        "export": ["export", slug, f"{slug}.zip", "--kind", "full"],
    }
    seconds = {}
    for name, command in commands.items():
        start = time.perf_counter()
        call_command(*command, stdout=io.StringIO(), stderr=io.StringIO())
        seconds[name] = time.perf_counter() - start
        if name == "import":
            settle_database()
    return seconds


def crowd(reviewers):
    return add_reviewers(Survey.objects.get(slug="study"), reviewers, first=TEAM)


def settle_database():
    """Does now what PostgreSQL would do amid the measuring."""
    if connection.vendor == "postgresql":
        for chore in ("VACUUM ANALYZE", "CHECKPOINT"):
            connection.cursor().execute(chore)
