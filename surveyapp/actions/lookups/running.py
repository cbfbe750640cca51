"""The job. It stores each paper as it goes, and works in turns, between which other jobs get the worker."""

import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.http import Http404
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.lookups.visiting import Visit
from surveyapp.db.exclusive import exclusive
from surveyapp.db.locks import lock_survey, require_open
from surveyapp.errors import Refused
from surveyapp.jobs import outside
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import LookUpParams, LookUpResult
from surveyapp.models import Job, Lookup, Membership
from surveyapp.queries import lookups
from surveyapp.services import arxiv
from surveyapp.services.crossref import Crossref
from surveyapp.services.details import Services
from surveyapp.services.openalex import OpenAlex
from surveyapp.services.troubles import Troubles

KIND = "look-up"
TURN_SECONDS = 15
BETWEEN_TURNS = timedelta(seconds=arxiv.INTERVAL)  # the next may be another process's, which knows no earlier request


@transaction.atomic
def start(member: Membership, *, pdfs: bool = False, again: bool = False) -> Job:
    """Goes on where any earlier run left off. With `again`, it also repeats what was asked in vain."""
    lock_survey(member)
    require_turned_on()
    if running := _unfinished(member):
        if running.params["pdfs"] == pdfs and not again:
            return running
        stop(member)
    if again:
        Lookup.objects.filter(paper__in=lookups.askable(member)).update(asked=False, pdf_sought=False)
    job = jobs.start(member, KIND, LookUpParams(pdfs=pdfs))
    total = lookups.pending(member, pdfs=pdfs).count()
    job.result = LookUpResult(total=total, done=0, last=0, filled=0, pdfs=0, failures={}, given_up={}, stopped=False)
    job.save(update_fields=["result"])
    return job


@transaction.atomic
def stop(member: Membership) -> None:
    """What was found so far stays."""
    lock_survey(member, closed_ok=True)
    if job := _unfinished(member):
        job.result["stopped"] = True
        job.state, job.step, job.finished_at = Job.State.DONE, "", timezone.now()
        job.save(update_fields=["result", "state", "step", "finished_at"])


def latest(member: Membership) -> Job | None:
    return access.jobs(member).filter(kind=KIND).order_by("pk").last()


def require_turned_on() -> None:
    if not settings.LOOK_UP:
        raise Refused("The demo looks nothing up." if settings.DEMO else "The operator has turned Look up off.")


def work(job: Job) -> None:
    require_turned_on()
    require_open(job.member.survey)
    # One run at a time keeps the instance to each service's rate, and takes one worker at most.
    with exclusive(KIND) as held:
        is_complete = held and _take_turn(job)
    if is_complete:
        with jobs.finishing(job):
            pass
    else:
        jobs.give_way(job, BETWEEN_TURNS)


def _take_turn(job: Job) -> bool:
    """Whether no paper is left."""
    params: LookUpParams = job.params
    result: LookUpResult = job.result
    client = outside.client()
    services = Services(
        Crossref(client, settings.CROSSREF_URL, settings.CROSSREF_MAILTO),
        OpenAlex(client, settings.OPENALEX_URL, settings.OPENALEX_KEY),
        arxiv.Arxiv(client, settings.ARXIV_URL),
        Troubles(result["failures"], result["given_up"]),
    )
    ends = time.monotonic() + TURN_SECONDS
    while paper := lookups.pending(job.member, pdfs=params["pdfs"]).filter(pk__gt=result["last"]).first():
        total = result["total"] = max(result["total"], result["done"] + 1)
        jobs.progress(job, 100 * result["done"] // total, f"Looking up paper {result['done'] + 1:,} of {total:,}")
        with suppress(Http404):  # the paper was deleted, or is now hidden from the member
            Visit(job, paper, services, client).look_up(pdf=params["pdfs"])
        with jobs.saving(job):
            result["done"], result["last"] = result["done"] + 1, paper.pk
        if time.monotonic() >= ends or job.member.removed_at:
            return False
    return True


def _unfinished(member: Membership) -> Job | None:
    job = latest(member)
    return job if job and not job.finished else None
