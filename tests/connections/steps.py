"""What a chair does with a connection, through its pages."""

from surveyapp.models import Connection, Job
from surveyapp.worker import tasks
from tests.cast import run_jobs, words_of
from tests.hotcrp_stand_in import TOKEN


def latest(chair):
    return Job.objects.filter(member=chair.member, kind__startswith="hotcrp").latest("pk")


def connection_of(chair):
    return Connection.objects.get(member=chair.member)


def outcome(chair):
    """The page of the chair's latest job, once it has run."""
    run_jobs()
    job = latest(chair)
    return words_of(chair.get("hotcrp-sending" if job.kind == "hotcrp-send" else "hotcrp-job", job))


def one_turn(chair):
    tasks.run_job(latest(chair).pk)
    return latest(chair)


def ask_to_connect(chair, site, **fields):
    form = {"address": site.url, "token": TOKEN, "venue": "Conf", "year": 2026, "finals": "on"}
    return chair.post("hotcrp", **form | fields)


def connect(chair, site, **fields):
    assert ask_to_connect(chair, site, **fields).status_code == 302
    return outcome(chair)


def confirm(chair, **fields):
    job = latest(chair)
    route = "hotcrp-sending" if job.kind == "hotcrp-send" else "hotcrp-job"
    assert chair.post(route, job, **fields).url == chair.post(route, job, **fields).url
    return outcome(chair)


def start_sync(chair):
    assert chair.post("hotcrp-sync", connection_of(chair), now="").status_code == 302


def sync(chair):
    start_sync(chair)
    return outcome(chair)


def dry_run(chair, **fields):
    chair.post("hotcrp-dry-run", connection_of(chair), **(fields or {"tags": "chairs", "feedback": "on"}))
    return outcome(chair)


def send(chair, **fields):
    dry_run(chair, **fields)
    return confirm(chair)
