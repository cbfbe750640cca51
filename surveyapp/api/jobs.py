from typing import Any

from surveyapp import access, models
from surveyapp.api.fields import Shape, choice, flag, moment, number, text, upload
from surveyapp.api.job_results import PapersImportResult, RatingsImportResult, StoredResult
from surveyapp.api.routing import Call, Paging, Routes, page_of
from surveyapp.formats.files import read_limited
from surveyapp.imports.ratings import importing as ratings_import
from surveyapp.imports.references import importing
from surveyapp.imports.references.report import summary

routes = Routes("Imports and jobs")


class Job(Shape):
    id = number()
    kind = text()
    state = choice(models.Job.State.values)
    percent = number()
    step = text()
    error = text("Why it failed.")
    created_at = moment()
    finished_at = moment(allow_null=True)


class JobDetail(Job):
    result = StoredResult(PapersImportResult, RatingsImportResult, help_text="What an import did, once it is done.")


class JobQuery(Paging):
    state = choice(models.Job.State.values, required=False)
    kind = text(required=False)


class PapersFile(Shape):
    file = upload("BibTeX, RIS, EndNote, nbib, a digital library’s JSON, CSV, TSV, XLSX, ODS, or a HotCRP export.")
    year = number("For records that have none.", required=False)
    venue = text("For records that have none.", required=False)
    new_edition = flag("For HotCRP: import even if another edition has the same ids and titles.", required=False)


class RatingsFile(Shape):
    file = upload("CSV, TSV, XLSX or ODS, whose columns can be told from their names.")


@routes.post("imports/papers/", Job, body=PapersFile, status=202, chair=True)
def import_papers(call: Call) -> Any:
    """Start an import of papers.

    It merges duplicates, and lists and skips bad records.
    """
    return importing.start(call.member, call.data.pop("file"), **call.data)


@routes.post("imports/ratings/", Job, body=RatingsFile, status=202, chair=True)
def import_ratings(call: Call) -> Any:
    """Start an import of ratings.

    With any error in the file, it stores nothing.
    """
    return ratings_import.start(call.member, read_limited(call.data["file"]))


@routes.get("jobs/", page_of(Job), query=JobQuery, chair=True)
def list_jobs(call: Call) -> Any:
    """Your jobs, newest first."""
    return call.page(access.jobs(call.member).filter(**call.filters(state="state", kind="kind")).order_by("-pk"))


@routes.get("jobs/<int:job_id>/", JobDetail, chair=True)
def get_job(call: Call, job_id: int) -> Any:
    """One job.

    Ask until its `state` is `done` or `failed`.
    """
    job = access.one_or_404(access.jobs(call.member), pk=job_id)
    return vars(job) | {"result": _result(job) if job.state == models.Job.State.DONE else None}


def _result(job: models.Job) -> dict[str, Any] | None:
    """Other kinds keep things here that are not for their member, or that only their own route may hand out."""
    if job.kind in (importing.IMPORT, importing.HOTCRP):
        return summary(job)
    return dict(job.result) if job.kind == ratings_import.IMPORT else None
