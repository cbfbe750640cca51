import json
from typing import Any

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header
from rest_framework import serializers

from surveyapp.actions.results import publishing
from surveyapp.api.fields import Shape, choice, flag, list_of, moment, text
from surveyapp.api.results.report_schema import Report
from surveyapp.api.routing import Call, File, Routes
from surveyapp.errors import Refused
from surveyapp.queries.results import public_link, snapshots
from surveyapp.queries.results.live import Results, view_from
from surveyapp.reports.writers import KINDS
from surveyapp.stats import by_answer
from surveyapp.stats.selection import COUNTS, DENOMINATORS, GROUPINGS, UNKNOWN, VERSIONS

routes = Routes("Reports")
FILES = {name: kind for name, kind in KINDS.items() if name != "json"}  # which is `report/` itself
MEDIA_TYPES = [kind.media_type.split(";")[0] for kind in FILES.values()]


class _Grouping(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> Any:
        return data if by_answer.code_of(str(data)) else super().to_internal_value(data)


class Filters(Shape):
    answer = list_of(text(), "Only papers with these final answers, each as `CODE=VALUE`.", required=False)
    version = choice(VERSIONS, "Which version of a paper counts. The default is submitted.", required=False)
    year = list_of(text(), f"Only these. `{UNKNOWN}` stands for none, here and in the next three.", required=False)
    venue = list_of(text(), required=False)
    decision = list_of(text(), required=False)
    tag = list_of(text(), required=False)


class ReportQuery(Filters):
    by = _Grouping(GROUPINGS, help_text="What to group the papers by. The default is year.", required=False)
    by_answer = text("Group by the final answer to this choice or verdict, as `by=answer:CODE` does.", required=False)
    count = choice(COUNTS, "What the rates and tests of verdicts count. The default is affected.", required=False)
    denominator = choice(DENOMINATORS, "The papers that shares are of. The default is asked.", required=False)
    fixed = list_of(text(), "The codes for the what-if. The default is those marked `fix_first`.", required=False)


class ReportFileQuery(ReportQuery):
    format = choice(FILES, "`csv` is the counts format.")


class PublishedReport(Shape):
    published_at = moment()
    html = text("A page that needs no other file.")


class PublicLink(Shape):
    url = text("Anybody who has it reads the published report. Null if there is none.", allow_null=True)


class Publishing(Shape):
    confirm = flag("Publish even if it differs from the last report by too few papers.", default=False)


@routes.get("report/", Report, query=ReportQuery, chair=True)
def get_report(call: Call) -> Any:
    """The live results.

    They are not anonymous. An undefined statistic `x` is null, beside an `x_reason`.
    """
    return json.loads(_written(call, "json"))


@routes.get("report/download/", File(MEDIA_TYPES), query=ReportFileQuery, chair=True)
def download_report(call: Call) -> HttpResponse:
    """The live results as a file."""
    kind = FILES[call.query["format"]]
    name = content_disposition_header(True, f"{call.member.survey.slug}-report.{kind.extension}")
    return HttpResponse(_written(call, call.query["format"]), kind.media_type, headers={"Content-Disposition": name})


@routes.get("report/published/", PublishedReport)
def get_published_report(call: Call) -> Any:
    """The anonymous report that a chair published to the team."""
    if (snapshot := snapshots.published(call.member)) is None:
        raise Http404
    return {"published_at": snapshot.created_at, "html": snapshots.standalone(call.member.survey, snapshot.html)}


@routes.post("report/published/", PublishedReport, body=Publishing, status=201)
def publish_report(call: Call) -> Any:
    """Publish the anonymous report to the team.

    If the last one has a public link, that now shows this one.
    """
    publishing.publish(call.member, confirmed=call.data["confirm"])
    return get_published_report(call)


@routes.delete("report/published/", None)
def withdraw_report(call: Call) -> None:
    """Withdraw the published report, and revoke its public link."""
    publishing.withdraw(call.member)


@routes.get("report/published/link/", PublicLink, chair=True)
def get_public_link(call: Call) -> Any:
    """The published report's public link."""
    return {"url": public_link.address(call.member) or None}


@routes.post("report/published/link/", PublicLink, status=201, chair=True)
def make_public_link(call: Call) -> Any:
    """Give the published report a public link, unless it has one."""
    publishing.make_public_link(call.member)
    return get_public_link(call)


@routes.delete("report/published/link/", None, chair=True)
def revoke_public_link(call: Call) -> None:
    """Revoke the public link for good."""
    publishing.revoke_public_link(call.member)


def _written(call: Call, format: str) -> bytes:
    query = call.request.query_params.copy()
    if code := query.get("by_answer"):
        if query.get("by"):
            raise Refused("Give “by” or “by_answer”, not both.")
        query["by"] = by_answer.PREFIX + code
    return KINDS[format].report(Results(call.member).write_up(view_from(query)))
