"""The report that a chair could publish, drawn in a job for them alone to read or download."""

from uuid import uuid4

from django.core.files.base import ContentFile
from django.db import transaction

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.exports import exporting
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import ReportPreviewResult
from surveyapp.models import Job, Membership
from surveyapp.queries.results import snapshots
from surveyapp.queries.results.live import Results

KIND = "report-preview"


@transaction.atomic
def start(member: Membership) -> Job:
    """While one is under way, that is the job."""
    access.require_chair(member)
    return access.jobs(member).filter(kind=KIND, finished_at=None).first() or jobs.start(member, KIND)


def run(job: Job) -> None:
    result = ReportPreviewResult(conflicts=sorted(access.conflicted_ids(job.member)))
    jobs.progress(job, 5, "Counting")
    draft = snapshots.draft(Results(job.member))
    jobs.progress(job, 40, "Drawing the figures")
    job.output.save(uuid4().hex, ContentFile(draft.html.encode()), save=False)
    with jobs.finishing(job):
        job.result = result


def html_of(member: Membership, job: Job) -> str:
    """What a finished job drew. It closes and expires as an export does."""
    if job.error:
        raise Refused(job.error)
    if exporting.is_closed(member, job):
        raise Refused("That preview may count a paper that is now hidden from you. Make a new one.")
    with exporting.opened(job, "That preview") as file:
        return file.read().decode()
