import io
from typing import Any

from django.http import FileResponse

from surveyapp import access
from surveyapp.actions import committees
from surveyapp.api.fields import Shape, choice, flag, list_of, moment, number, text, version
from surveyapp.api.results.reports import Filters
from surveyapp.api.routing import Call, File, Paging, Routes, page_of
from surveyapp.errors import Refused
from surveyapp.exports.feedback import archive
from surveyapp.queries.committees.board import Board, Row
from surveyapp.queries.committees.stored_feedback import feedback_of_paper, feedback_of_papers
from surveyapp.queries.committees.trend import trend
from surveyapp.queries.results.live import Results, view_from

routes = Routes("Programme committees")


class Counting(Filters):
    count = choice(["affected", "flawed"], "What counts as a flaw. The default is affected.", required=False)


class BoardQuery(Counting, Paging):
    q = text("Words of the title, or a submission id.", default="")
    sort = choice(["high_impact", "flaws", "id", "title"], default="high_impact")


class BoardRow(Shape):
    paper = number(source="id")
    title = text()
    year = number(allow_null=True)
    venue = text()
    submission_id = text()
    decision = text()
    follows = number("For a final version, the submitted one.", allow_null=True)
    flaws = number()
    high_impact = list_of(text(), "The codes of its high-impact flaws.")
    in_recheck = flag("Its counts are not whole yet.")


class BoardTotals(Shape):
    finished = number()
    pending = number("Not listed.")
    with_flaw = number()
    with_high_impact = number()
    left_out = number("Because you have a conflict.")


class QualityBoard(page_of(BoardRow)):  # type: ignore[misc]
    totals = BoardTotals(help_text="Of all papers that pass the filters, whatever `q` is.")


class TrendQuery(Counting):
    criterion = text("One code. The default is all criteria.", default="")
    without = list_of(number(), "The `id` of each file that is no edition of the venue.", default=list)


class TrendTally(Shape):
    hits = number("Pairs that count as a flaw.")
    total = number("Applicable pairs.")


class TrendPoint(Shape):
    label = text("A year, or a span of years that an export pooled.")
    source = text("This survey, or the name of a baseline.")
    all = TrendTally()
    high_impact = TrendTally()
    criteria = number("How many of the criteria asked for it covers.")


class TrendFile(Shape):
    id = number()
    name = text()
    usable = flag("Whether it has counts by year for these criteria.")


class Trend(Shape):
    criteria = list_of(text(), "The codes that are counted.")
    venue = TrendPoint(many=True, help_text="This survey and its earlier editions, each year once.")
    published = TrendPoint(many=True, help_text="The published baseline, if the checklist has one.")
    repeats = TrendPoint(many=True, help_text="Of files, for years that `venue` has already.")
    files = TrendFile(many=True)
    closed = number("Files that are closed to you because of a conflict.")
    left_out = number("Papers, because you have a conflict.")


class ChangedLabel(Shape):
    code = text()
    before = text("Empty if it had no final label.")
    now = text("Empty if it has none.")


class Feedback(Shape):
    paper = number(source="paper.pk")
    title = text(source="paper.title")
    submission_id = text(source="paper.submission_id")
    finished = flag("Whether its reviews are in and no dispute is left. Until then nothing is generated.")
    generated = text("As written from the final labels now.", source="generated_text")
    edited_at = moment("Null unless an edit is stored.", source="edit.edited_at", allow_null=True)
    outdated = flag("Whether final labels have changed since the edit.")
    changes = ChangedLabel(many=True)
    doubtful_names = number("Words of an unedited text that may or may not be a member's name.")
    in_recheck = list_of(text(), "The codes that the generated text leaves out.", source="generated.unsettled")
    version = number()
    labels_stamp = text("Stands for the final labels as they are now.")
    text = text("For the authors: the stored edit, or else the generated text.")


class FeedbackQuery(Filters, Paging):
    pass


class Discarding(Shape):
    version = version()


class FeedbackEdit(Discarding):
    labels_stamp = text("The one that you read. If the final labels have changed since, the answer is 409.", default="")
    text = text()


def _board(call: Call) -> Board:
    return Board(call.member, view_from(call.request.query_params))


@routes.get("quality/", QualityBoard, query=BoardQuery, chair=True)
def get_quality_board(call: Call) -> Any:
    """Finished papers by their flaws, those of high impact first."""
    board = _board(call)

    def described(row: Row) -> dict[str, Any]:
        return vars(row) | {"high_impact": [each.code for each in row.high_impact], "in_recheck": row.in_recheck}

    rows = call.page(board.listed(call.query["q"], call.query["sort"]), lambda page: map(described, board.rows(page)))
    return rows | {"totals": vars(board.totals()) | {"left_out": access.left_out_count(call.member)}}


@routes.get("quality/trend/", Trend, query=TrendQuery, chair=True)
def get_trend(call: Call) -> Any:
    """The venue's flaws by year, with earlier editions' counts and the published baseline."""
    results, code = Results(call.member), call.query["criterion"]
    found = trend(results, view_from(call.request.query_params), code, [str(pk) for pk in call.query["without"]])
    codes = [criterion.code for criterion in found.criteria]
    if code and code not in codes:
        raise Refused(f"“{code}” is no criterion that counts flaws. Choose from: {', '.join(codes)}.")
    files = [{"id": file.id, "name": file.name, "usable": usable} for file, usable in found.files]
    return vars(found) | {"criteria": codes, "files": files, "left_out": results.left_out}


@routes.get("feedback/", page_of(Feedback), query=FeedbackQuery, chair=True)
def list_feedback(call: Call) -> Any:
    """The feedback on finished papers, by edition and submission id."""
    return call.page(_board(call).by_edition(), lambda page: feedback_of_papers(call.member, page))


@routes.get("feedback/download/", File(["application/zip"]), query=Filters, chair=True)
def download_feedback(call: Call) -> FileResponse:
    """The feedback on finished papers, as a text file for each."""
    content, name = archive(_board(call))
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=name, content_type="application/zip")


@routes.get("papers/<int:paper_id>/feedback/", Feedback, chair=True)
def get_feedback(call: Call, paper_id: int) -> Any:
    """One paper's feedback for its authors."""
    return feedback_of_paper(call.member, access.paper_or_404(call.member, paper_id))


@routes.put("papers/<int:paper_id>/feedback/", Feedback, body=FeedbackEdit, chair=True)
def edit_feedback(call: Call, paper_id: int) -> Any:
    """Store an edit of a paper's feedback.

    Storing an outdated text again says that it is still right.
    """
    committees.save_feedback(call.member, paper_id, **call.data)
    return get_feedback(call, paper_id)


@routes.delete("papers/<int:paper_id>/feedback/", None, query=Discarding, chair=True)
def discard_feedback(call: Call, paper_id: int) -> None:
    """Discard the edit, and go back to the generated text."""
    committees.discard_feedback(call.member, paper_id, **call.query)
