from typing import Any

from surveyapp import access, models
from surveyapp.actions import assignments
from surveyapp.actions import reviews as review_actions
from surveyapp.api.fields import Shape, choice, flag, list_of, moment, number, text
from surveyapp.api.routing import Call, Paging, Routes, page_of
from surveyapp.evidence.items import KINDS
from surveyapp.queries.reviews.pending import queue
from surveyapp.queries.reviews.sheets import review_sheet

routes = Routes("My reviews")


class Evidence(Shape):
    kind = choice(KINDS)
    page = number("Of a quote or a region.", required=False)
    box = list_of(number(), "A region's left, top, right and bottom, in points from the top left.", required=False)
    pdf = text("The SHA-256 of the PDF that a region is cut from.", required=False)
    text = text("For a region, its name, such as “Figure 5, page 9”.")


class Verdict(Shape):
    criterion = number(source="criterion.pk")
    code = text(source="criterion.code")
    revision = number("Of the criterion.", source="criterion.revision")
    label = text("Null while it is unanswered.", allow_null=True)
    note = text()
    evidence = Evidence(many=True)
    version = number("0 until it is first saved.")

    def to_representation(self, verdict: Any) -> Any:
        return super().to_representation(verdict) | {"label": verdict.label or None}


class Review(Shape):
    id = number()
    paper = number(source="paper_id")
    title = text("The paper's.", source="paper.title")
    seat = number(
        "1 or 2. Null in a calibration round, and until you submit where only some papers are read twice.",
        allow_null=True,
    )
    calibration = number(source="calibration_id", allow_null=True)
    submitted_at = moment(allow_null=True)


class ReviewDetail(Review):
    revealed = flag()
    recheck = flag("If so, `verdicts` holds only what is new, has changed its meaning or was opened by a gate.")
    verdicts = Verdict(many=True)
    asked = list_of(text(), "The codes of those that your own answers to their gates open. Submitting needs these.")


class ReviewQuery(Paging):
    unfinished = flag("Only those that wait for you, in working order.", default=False)
    paper = number(required=False)


class VerdictEdit(Shape):
    label = text("The answer, written as in a ratings cell, or null to save only a note.", allow_null=True)
    note = text(required=False)
    evidence = list_of(Evidence(), required=False)
    version = number("The `version` that you read, or 0 for a new verdict. If it has changed since, the answer is 409.")
    revision = number(
        "The `revision` that you answered. If the meaning has changed since, it is refused.", required=False
    )


class HandingBack(Shape):
    reason = text(required=False)


@routes.get("reviews/", page_of(Review), query=ReviewQuery)
def list_reviews(call: Call) -> Any:
    """Your own reviews."""
    reviews = queue(call.member) if call.query["unfinished"] else access.own_reviews(call.member).order_by("pk")
    return call.page(
        reviews.filter(**call.filters(paper="paper")).select_related("paper"), lambda rows: _described(call, rows)
    )


@routes.get("reviews/<int:review_id>/", ReviewDetail)
def get_review(call: Call, review_id: int) -> Any:
    """One of your reviews, with a verdict for each criterion that it must answer."""
    mine = review_sheet(call.member, review := access.own_review_or_404(call.member, review_id))
    state = {
        "revealed": mine.revealed,
        "recheck": mine.is_recheck,
        "asked": [row.criterion.code for row in mine.asked_rows],
    }
    return {**_described(call, [review])[0], **state, "verdicts": mine.rows}


@routes.put("reviews/<int:review_id>/verdicts/<int:criterion_id>/", Verdict, body=VerdictEdit)
def save_verdict(call: Call, review_id: int, criterion_id: int) -> Any:
    """Save a whole verdict.

    A note or evidence that you leave out is removed. Sending what is already stored succeeds, whatever its `version`.
    """
    access.one_or_404(access.criteria(call.member), pk=criterion_id)
    label = call.data.pop("label") or ""
    return review_actions.save_verdict(call.member, review_id, criterion_id, label=label, **call.data)


@routes.post("reviews/<int:review_id>/submit/", ReviewDetail)
def submit_review(call: Call, review_id: int) -> Any:
    """Submit a review.

    The paper's last submission is its reveal.
    """
    review_actions.submit(call.member, access.own_review_or_404(call.member, review_id))
    return get_review(call, review_id)


@routes.post("reviews/<int:review_id>/take-back/", ReviewDetail)
def take_review_back(call: Call, review_id: int) -> Any:
    """Take a submission back, before the reveal."""
    review_actions.take_back(call.member, access.own_review_or_404(call.member, review_id))
    return get_review(call, review_id)


@routes.post("reviews/<int:review_id>/hand-back/", None, body=HandingBack)
def hand_paper_back(call: Call, review_id: int) -> None:
    """Give up your seat, so that a chair can give it to someone else."""
    assignments.hand_back(call.member, access.own_review_or_404(call.member, review_id), **call.data)


def _described(call: Call, reviews: list[models.Review]) -> list[dict[str, Any]]:
    hidden = set(access.seats_hidden(call.member).values_list("pk", flat=True))
    return [
        vars(review) | {"paper": review.paper, "seat": None if review.paper_id in hidden else review.seat}
        for review in reviews
    ]
