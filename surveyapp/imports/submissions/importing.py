"""Importing HotCRP's exports. A submission is known by venue, year and id, so importing again updates it."""

import json
from dataclasses import replace
from functools import partial
from uuid import uuid4

from django.core.files.base import ContentFile
from django.db import transaction

from surveyapp import access
from surveyapp.db.locks import lock_survey
from surveyapp.errors import Refused
from surveyapp.formats import hotcrp
from surveyapp.formats.hotcrp import Export
from surveyapp.imports.references import importing, report
from surveyapp.imports.submissions.attachments import Pdfs
from surveyapp.imports.submissions.editions import WhichEdition
from surveyapp.imports.submissions.plan import Plan, plan
from surveyapp.imports.submissions.store import Stored, store
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import EditionQuestion, ReferencesResult, SubmissionsParams, SubmissionsResult
from surveyapp.models import Job, Membership
from surveyapp.text import listing, plural

IMPORT = importing.HOTCRP


def run(job: Job) -> None:
    access.require_chair(job.member)
    jobs.progress(job, 2, "Reading the file")
    try:
        with job.upload.open("rb") as upload:
            _import(job, hotcrp.read(upload))
    except WhichEdition as asking:
        Job.objects.filter(pk=job.pk).update(result={"question": asking.question})
        raise
    job.upload.delete()  # a second copy of every confidential PDF


def question_of(job: Job) -> EditionQuestion | None:
    return job.result.get("question") if job.state == Job.State.FAILED else None


def answer_to(asked: Job) -> Job | None:
    return Job.objects.filter(member=asked.member, kind=IMPORT, params__answers=asked.pk).first()


@transaction.atomic
def answer(member: Membership, job_id: int, *, new_edition: bool) -> Job:
    """Imports the file of a job that asked about its edition. Answering twice gives the same job."""
    lock_survey(member)
    asked = access.one_or_404(access.jobs(member), pk=job_id, kind=IMPORT)
    if answered := answer_to(asked):
        return answered
    if not (question := question_of(asked)) or not asked.upload:
        raise Refused("This import is not waiting for an answer, or its file has expired. Choose the file again.")
    params: SubmissionsParams = asked.params.copy()
    params.update({"answers": asked.pk, "new_edition": True})
    if not new_edition:
        params.update({"venue": question["venue"], "year": question["year"]})
    job = jobs.start(member, IMPORT, params)
    job.upload = asked.upload.name  # handed over, since a copy could take minutes
    job.save(update_fields=["upload"])
    Job.objects.filter(pk=asked.pk).update(upload="")
    return job


def _import(job: Job, export: Export) -> None:
    """Plans twice: to refuse before the slow work on PDFs, and under the lock, for what is true then."""
    member = job.member
    params: SubmissionsParams = job.params
    planning = partial(
        plan, member, export, params["venue"], params["year"], new_edition=params.get("new_edition", False)
    )
    with Pdfs(job, export, planning().stored, finals=params["finals"]) as pdfs, jobs.finishing(job):
        lock_survey(member)
        planned = planning()
        _report(job, planned, store(member, planned, params["file_name"], pdfs))


def _report(job: Job, planned: Plan, stored: Stored) -> None:
    export, lines = planned.export, stored.lines
    references = replace(export.references, warnings=export.references.warnings + planned.warnings)
    left_out = export.left_out.total()
    counts = report.counts(references, stored.steps)
    if stored.steps or left_out or (references.skipped and not lines):
        lines = [_papers_line(counts, export), *lines]
    if stored.steps and planned.edition.venue != job.params["venue"]:
        lines = [*lines, f"The venue is spelt “{planned.edition.venue}”, as it already is in this survey."]
    counts["records"] += left_out
    counts["skipped"] += left_out
    job.result = SubmissionsResult(**counts, left_out=dict(export.left_out), lines=lines)
    rows = json.dumps(report.details(references, stored.steps))
    job.output.save(f"{uuid4().hex}.json", ContentFile(rows.encode()), save=False)


def _papers_line(counts: ReferencesResult, export: Export) -> str:
    line = f"{plural(counts['added'], 'paper')} added, {counts['duplicates']:,} already here"
    line += f", of which {counts['updated']:,} updated." if counts["updated"] else "."
    skipped = [f"{count:,} {reason}" for reason, count in sorted(export.left_out.items())]
    if export.references.skipped:
        skipped.append(f"{len(export.references.skipped):,} that cannot be used")
    return f"{line} Skipped: {listing(skipped)}." if skipped else line
