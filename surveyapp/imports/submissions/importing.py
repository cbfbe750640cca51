"""Importing HotCRP's exports. A submission is known by venue, year and id, so importing again updates it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from django.db import transaction

from surveyapp import access
from surveyapp.db.locks import lock_survey
from surveyapp.db.rehearsal import rehearsal
from surveyapp.errors import Refused
from surveyapp.formats import hotcrp
from surveyapp.formats.hotcrp import Export
from surveyapp.imports.references import importing
from surveyapp.imports.submissions import confirming, report
from surveyapp.imports.submissions.attachments import PdfForecast, Pdfs
from surveyapp.imports.submissions.changes import Changes
from surveyapp.imports.submissions.editions import WhichEdition
from surveyapp.imports.submissions.plan import Plan, plan
from surveyapp.imports.submissions.store import Stored, store
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import EditionQuestion, SubmissionsParams
from surveyapp.models import Job, Membership
from surveyapp.queries.connections import answer_to

IMPORT, PREVIEW = importing.HOTCRP, importing.HOTCRP_PREVIEW


def run(job: Job) -> None:
    """Plans twice: to refuse before the slow work on PDFs, and under the lock, for what is true then."""
    access.require_chair(job.member)
    jobs.progress(job, 2, "Reading the file")
    is_preview = job.kind == PREVIEW
    try:
        with keeping_question(job), job.upload.open("rb") as upload:
            export = hotcrp.read(upload)
            known = planned_for(job, export).stored
            pdfs = (PdfForecast if is_preview else Pdfs)(job, export, known, finals=job.params["finals"])
            with pdfs, jobs.finishing(job):
                carry_out(job, pdfs, is_preview=is_preview)
    except confirming.Outdated:
        Job.objects.filter(pk=job.pk).update(kind=PREVIEW)
        jobs.give_way(job, timedelta())
        return
    if not is_preview:
        job.upload.delete()  # a second copy of every confidential PDF


def planned_for(job: Job, export: Export) -> Plan:
    params: SubmissionsParams = job.params
    return plan(job.member, export, params["venue"], params["year"], new_edition=params.get("new_edition", False))


def carry_out(job: Job, pdfs: Pdfs, *, is_preview: bool) -> Stored:
    """Stores the export that `pdfs` is of, in the job's transaction. A preview does the same, and takes it back."""
    with rehearsal() if is_preview else nullcontext():
        lock_survey(job.member)
        planned, changes = planned_for(job, pdfs.export), Changes(job.member)
        stored = store(job.member, planned, job.params["file_name"], pdfs)
        report.keep(job, planned, stored, changes.rows(stored.steps, pdfs.taken))
        done = confirming.described(job.result["lines"], changes.rows(stored.steps, ()), pdfs)
        if is_preview:
            job.result["shown"] = done
        elif shown := job.params.get("shown"):
            confirming.require_same(shown, done, pdfs)
    return stored


@contextmanager
def keeping_question(job: Job) -> Iterator[None]:
    try:
        yield
    except WhichEdition as asking:
        Job.objects.filter(pk=job.pk).update(result={"question": asking.question})
        raise


def question_of(job: Job) -> EditionQuestion | None:
    return job.result.get("question") if job.state == Job.State.FAILED else None


@transaction.atomic
def answer(member: Membership, job_id: int, *, new_edition: bool) -> Job:
    """Goes on with the file of a job that asked about its edition, or was a preview. Twice gives the same job."""
    lock_survey(member)
    asked = access.one_or_404(access.jobs(member), pk=job_id, kind__in=[IMPORT, PREVIEW])
    if answered := answer_to(asked):
        return answered
    question = question_of(asked)
    if not asked.upload or not (question or (asked.kind, asked.state) == (PREVIEW, Job.State.DONE)):
        raise Refused("This import is not waiting for an answer, or its file has expired. Choose the file again.")
    params: SubmissionsParams = asked.params.copy()
    params["answers"] = asked.pk
    if shown := confirming.shown_by(asked):
        params["shown"] = shown
    if question:
        params["new_edition"] = True
        if not new_edition:
            params.update({"venue": question["venue"], "year": question["year"]})
    job = jobs.start(member, asked.kind if question else IMPORT, params)
    job.upload = asked.upload.name  # handed over, since a copy could take minutes
    job.save(update_fields=["upload"])
    Job.objects.filter(pk=asked.pk).update(upload="")
    return job
