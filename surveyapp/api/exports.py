from typing import Any

from django.http import FileResponse

from surveyapp import access, models
from surveyapp.api.fields import Shape, choice, flag, list_of, moment, number, text
from surveyapp.api.job_results import ExportReport, StoredResult
from surveyapp.api.jobs import Job
from surveyapp.api.routing import Call, File, Paging, Routes, page_of
from surveyapp.exports import exporting
from surveyapp.exports.deposit.options import RATINGS

routes = Routes("Exports")
FORMATS = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}


class Export(Job):
    kind = choice(exporting.KINDS, source="params.kind")
    format = choice(FORMATS, source="params.format")
    expires_at = moment("When its file is deleted.", allow_null=True)


class ExportDetail(Export):
    report = StoredResult(ExportReport, help_text="What it holds and risks, once it is done.")


class NewExport(Shape):
    kind = choice(exporting.KINDS)
    format = choice(FORMATS, "The default is `zip` for a data package, and `csv` for the rest.", required=False)
    k = number(
        "The fewest papers that an anonymous export shows for one year and venue. The default is 5.", required=False
    )
    year = number(required=False)
    venue = text(required=False)
    chair_only = flag("For `hotcrp-tags`: write `~~` tags, which HotCRP shows to its chairs alone.", required=False)
    ratings = choice(
        RATINGS,
        "For `deposit`: which rows about single papers it holds. The default is none. With `named`, its download needs "
        "`confirm`.",
        required=False,
    )
    authors = list_of(text(), "For `deposit`.", required=False)
    licence = text("For `deposit`: an SPDX identifier, such as `CC-BY-4.0`.", required=False)


class DownloadQuery(Shape):
    confirm = flag("Needed if the export's report has `warnings`.", default=False)


@routes.get("exports/", page_of(Export), query=Paging, chair=True)
def list_exports(call: Call) -> Any:
    """Your exports, newest first."""
    return call.page(exporting.exports(call.member))


@routes.post("exports/", Export, body=NewExport, status=202, chair=True)
def start_export(call: Call) -> Any:
    """Start an export.

    An export is a job, and has the same id.
    """
    return exporting.start(call.member, **call.data)


@routes.get("exports/<int:job_id>/", ExportDetail, chair=True)
def get_export(call: Call, job_id: int) -> Any:
    """An export's progress, then its risk report."""
    job = access.one_or_404(exporting.exports(call.member), pk=job_id)
    return vars(job) | {"report": exporting.report(call.member, job) if job.state == models.Job.State.DONE else None}


@routes.get("exports/<int:job_id>/download/", File(list(FORMATS.values())), query=DownloadQuery, chair=True)
def download_export(call: Call, job_id: int) -> FileResponse:
    """An export's file."""
    job = access.one_or_404(exporting.exports(call.member), pk=job_id)
    file, name = exporting.download(call.member, job, confirmed=call.query["confirm"])
    return FileResponse(file, as_attachment=True, filename=name, content_type=FORMATS[job.params["format"]])
