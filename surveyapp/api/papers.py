from typing import Any

from django.db.models import QuerySet, prefetch_related_objects
from django.http import FileResponse
from rest_framework import serializers

from surveyapp import access, models
from surveyapp.actions import assignments, screening
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.papers import documents, editing
from surveyapp.api.fields import Shape, choice, flag, list_of, number, text, upload, version
from surveyapp.api.routing import Call, File, Paging, Routes, page_of
from surveyapp.api.team.members import member_or_404
from surveyapp.queries.papers.documents import download_name, local_path
from surveyapp.queries.papers.listing import NONE, SORTS, PaperFilter, filtered

routes = Routes("Papers")
STATUSES, STATES = models.Paper.Status.values, models.Paper.State.values

_HIDDEN = "Null for reviewers if the survey hides authors."
_FOR_CHAIRS = "Null for all but chairs."


class Document(Shape):
    sha256 = text()
    size = number("In bytes.")
    pages = serializers.SerializerMethodField()
    preprint = flag("Null unless Look up fetched it and was told which version it is.", allow_null=True)

    def get_pages(self, document: models.Document) -> int:
        return len(document.page_sizes)


class Paper(Shape):
    id = number()
    title = text()
    authors = list_of(text(), _HIDDEN, allow_null=True)
    year = number(allow_null=True)
    venue = text()
    doi = text(_HIDDEN, allow_null=True)
    url = text(_HIDDEN, allow_null=True)
    abstract = text()
    submission_id = text()
    decision = text(_FOR_CHAIRS, allow_null=True)
    tags = list_of(text(), _FOR_CHAIRS, allow_null=True)
    follows = number("On a final version: the submitted paper.", source="follows_id", allow_null=True)
    status = choice(STATUSES)
    exclusion_reason = text()
    state = choice(
        STATES, "Null, like the next three, if you have the paper only in a calibration round.", allow_null=True
    )
    in_results = flag(allow_null=True)
    seats = number("1 or 2. Also null until you submit, where only some papers are read twice.", allow_null=True)
    arbiter = number(source="arbiter_id", allow_null=True)
    document = Document(allow_null=True)
    version = number()


class PaperQuery(Paging):
    q = text("Words to search for.", required=False)
    status = choice([*STATUSES, "all"], "The default is all but the excluded papers.", required=False)
    state = choice(STATES, required=False)
    year = text(f"`{NONE}` finds papers with none, here and in `venue`, `decision` and `tag`.", required=False)
    venue = text(required=False)
    decision = text("Chairs only.", required=False)
    tag = text("Chairs only.", required=False)
    reviewer = number("A member's id. Chairs only.", required=False)
    pdf = choice(["yes", "no"], required=False)
    sort = choice(
        ["added", *(sign + name for name in SORTS for sign in ("", "-"))],
        "The default, `added`, is another name for `title`.",
        default="added",
    )


class NewPaper(Shape):
    title = text()
    authors = list_of(text(), required=False)
    year = number(allow_null=True, required=False)
    venue = text(required=False)
    doi = text(required=False)
    url = text(required=False)
    abstract = text(required=False)
    submission_id = text(required=False)
    decision = text(required=False)
    tags = list_of(text(), required=False)


class PaperEdit(NewPaper):
    title = text(required=False)
    version = version()


class StatusEdit(Shape):
    status = choice(STATUSES)
    reason = text("Needed to exclude.", required=False)


class Pdf(Shape):
    file = upload("A PDF.")
    replaces = text(
        "The `sha256` of the PDF that you saw, or `none`. Any other PDF then stays, with 409.", required=False
    )


class Arbiter(Shape):
    member = number()


class FreshReview(Shape):
    reason = text()


@routes.get("papers/", page_of(Paper), query=PaperQuery)
def list_papers(call: Call) -> Any:
    """The papers that you may see.

    Those on which you have a conflict are listed under `conflicts/` instead, by title.
    """
    return call.page(filtered(call.member, PaperFilter.from_query(call.query)), lambda rows: _described(call, rows))


@routes.post("papers/", Paper, body=NewPaper, status=201)
def add_paper(call: Call) -> Any:
    """Add one paper.

    To add many, use `imports/papers/`.
    """
    return get_paper(call, editing.add_paper(call.member, call.data).pk)


@routes.get("papers/<int:paper_id>/", Paper)
def get_paper(call: Call, paper_id: int) -> Any:
    """One paper."""
    return _described(call, [access.paper_or_404(call.member, paper_id)])[0]


@routes.patch("papers/<int:paper_id>/", Paper, body=PaperEdit)
def edit_paper(call: Call, paper_id: int) -> Any:
    """Edit a paper's description."""
    edited = call.data.pop("version")
    editing.edit_paper(call.member, access.paper_or_404(call.member, paper_id).pk, call.data, version=edited)
    return get_paper(call, paper_id)


@routes.delete("papers/<int:paper_id>/", None)
def delete_paper(call: Call, paper_id: int) -> None:
    """Delete a paper that has no verdicts."""
    editing.delete_papers(call.member, _only(call, paper_id))


@routes.put("papers/<int:paper_id>/status/", Paper, body=StatusEdit)
def set_paper_status(call: Call, paper_id: int) -> Any:
    """Include or exclude a paper, or send it back to screening."""
    screening.set_status(call.member, _only(call, paper_id), **call.data)
    return get_paper(call, paper_id)


@routes.get("papers/<int:paper_id>/document/", File(["application/pdf"]))
def download_document(call: Call, paper_id: int) -> FileResponse:
    """A paper's PDF."""
    document = access.document_or_404(call.member, paper_id)
    return FileResponse(local_path(document).open("rb"), as_attachment=True, filename=download_name(document))


@routes.put("papers/<int:paper_id>/document/", Document, body=Pdf)
def attach_document(call: Call, paper_id: int) -> Any:
    """Attach a PDF.

    Only a chair can replace one.
    """
    paper = access.paper_or_404(call.member, paper_id)
    return documents.attach(call.member, paper, call.data["file"], replaces=call.data.get("replaces"))


@routes.put("papers/<int:paper_id>/arbiter/", Paper, body=Arbiter, chair=True)
def appoint_arbiter(call: Call, paper_id: int) -> Any:
    """Appoint an arbiter, once one has been called for."""
    paper = access.paper_or_404(call.member, paper_id)
    reconciling.appoint_arbiter(call.member, paper, member_or_404(call, call.data["member"]))
    return get_paper(call, paper_id)


@routes.post("papers/<int:paper_id>/fresh-review/", Paper, body=FreshReview)
def order_fresh_review(call: Call, paper_id: int) -> Any:
    """Start a revealed paper again, with vacant seats."""
    assignments.order_fresh_review(call.member, access.paper_or_404(call.member, paper_id), call.data["reason"])
    return get_paper(call, paper_id)


def _only(call: Call, paper_id: int) -> QuerySet[models.Paper]:
    return models.Paper.objects.filter(pk=access.paper_or_404(call.member, paper_id).pk)


def _described(call: Call, rows: list[models.Paper]) -> list[dict[str, Any]]:
    prefetch_related_objects(rows, "tags", "document")
    hidden = dict.fromkeys(access.hidden_fields(call.member))
    judged = set(access.judged_papers(call.member).filter(pk__in=[row.pk for row in rows]).values_list("pk", flat=True))
    seats_hidden = set(access.seats_hidden(call.member).values_list("pk", flat=True))
    return [
        vars(paper)
        | ({} if paper.pk in judged else dict.fromkeys(("state", "in_results", "seats", "arbiter_id")))
        | ({"state": models.Paper.State.REVIEWING, "seats": None} if paper.pk in seats_hidden else {})
        | {"tags": [tag.name for tag in paper.tags.all()], "document": getattr(paper, "document", None)}
        | hidden
        for paper in rows
    ]
