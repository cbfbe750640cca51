from typing import Any

from surveyapp import access
from surveyapp.actions import assignments, second_readings
from surveyapp.api.fields import Shape, list_of, moment, number, text
from surveyapp.api.routing import Call, Paging, Routes, page_of
from surveyapp.api.team.members import member_or_404
from surveyapp.models import Review
from surveyapp.models.reviews import ReviewQuerySet
from surveyapp.queries import assignments as assignment_queries
from surveyapp.queries.reviews.drafts import answered_counts

routes = Routes("Assignments")
MAX_PAPERS = 10_000


class Assignment(Shape):
    id = number("Also the id of the review, for its reviewer.")
    paper = number(source="paper_id")
    seat = number("1 or 2.")
    member = number("Null on a paper that you arbitrate.", allow_null=True)
    answered = number("How many criteria have a label.")
    submitted_at = moment(allow_null=True)


class AssignmentQuery(Paging):
    paper = number(required=False)
    member = number(required=False)


class NewAssignment(Shape):
    paper = number()
    member = number()
    seat = number("The default is the first that they may take.", required=False)


class Successor(Shape):
    member = number()


class SecondReviewer(Shape):
    member = number()


class PlanScope(Shape):
    papers = list_of(number(), "The default is all that have a vacant seat.", max_length=MAX_PAPERS, required=False)


class PlanOrder(PlanScope):
    fingerprint = text("From a preview: carry out that plan, or answer 409.", required=False)


class PlannedSeat(Shape):
    paper = number(source="paper_id")
    seat = number()
    member = number(source="reviewer_id")


class Unstaffed(Shape):
    paper = number()
    reason = text()


class Plan(Shape):
    seats = PlannedSeat(many=True)
    unstaffed = Unstaffed(many=True)
    fingerprint = text()


@routes.get("assignments/", page_of(Assignment), query=AssignmentQuery, chair=True)
def list_assignments(call: Call) -> Any:
    """Who holds which seat, and how far they are."""
    seats = _seats(call).filter(**call.filters(paper="paper", member="reviewer"))
    if "member" in call.query:
        seats = seats.exclude(paper__arbiter=call.member)
    return call.page(seats.order_by("paper", "seat"), lambda rows: _described(call, rows))


@routes.post("assignments/", Assignment, body=NewAssignment, status=201, chair=True)
def assign(call: Call) -> Any:
    """Put a member in a vacant seat."""
    paper, reviewer = access.paper_or_404(call.member, call.data["paper"]), member_or_404(call, call.data["member"])
    return _described(call, [assignments.assign(call.member, paper, reviewer, call.data.get("seat"))])[0]


@routes.get("assignments/automatic/", Plan, query=PlanScope, chair=True)
def preview_automatic_assignment(call: Call) -> Any:
    """What automatic assignment would do now."""
    return _plan(assignment_queries.plan(call.member, call.query.get("papers")))


@routes.post("assignments/automatic/", Plan, body=PlanOrder, chair=True)
def assign_automatically(call: Call) -> Any:
    """Fill the vacant seats.

    It respects conflicts and caps, evens the load and keeps existing work.
    """
    return _plan(assignments.assign_automatically(call.member, call.data.pop("papers", None), **call.data))


@routes.delete("assignments/<int:review_id>/", None, chair=True)
def unassign(call: Call, review_id: int) -> None:
    """Take a reviewer off a paper.

    Revealed verdicts stand. Unrevealed work stays stored, and is not counted.
    """
    assignments.replace(call.member, access.one_or_404(_seats(call), pk=review_id), None)


@routes.post("assignments/<int:review_id>/replace/", Assignment, body=Successor, chair=True)
def replace_reviewer(call: Call, review_id: int) -> Any:
    """Give a seat to another member.

    The successor's assignment has an id of its own.
    """
    review, successor = access.one_or_404(_seats(call), pk=review_id), member_or_404(call, call.data["member"])
    return _described(call, [assignments.replace(call.member, review, successor) or review])[0]


@routes.post("papers/<int:paper_id>/second-reviewer/", Assignment, body=SecondReviewer, status=201, chair=True)
def add_second_reviewer(call: Call, paper_id: int) -> Any:
    """Have a paper with one seat read twice.

    A revealed paper leaves the results until the second reviewer has submitted. The first one's verdicts cannot change.
    """
    paper, reviewer = access.paper_or_404(call.member, paper_id), member_or_404(call, call.data["member"])
    return _described(call, [second_readings.add(call.member, paper, reviewer)])[0]


@routes.delete("papers/<int:paper_id>/second-reviewer/", None, chair=True)
def call_off_second_reading(call: Call, paper_id: int) -> None:
    """Take back a second seat that a chair added, before its reveal."""
    second_readings.call_off(call.member, access.paper_or_404(call.member, paper_id))


def _seats(call: Call) -> ReviewQuerySet:
    return Review.objects.seated().filter(paper__in=access.judged_papers(call.member))


def _described(call: Call, reviews: list[Review]) -> list[dict[str, Any]]:
    answered = answered_counts(reviews)
    arbitrated = set(call.member.arbitrated.values_list("pk", flat=True))
    return [
        vars(review)
        | {"member": None if review.paper_id in arbitrated else review.reviewer_id}
        | {"answered": answered.get(review.pk, 0)}
        for review in reviews
    ]


def _plan(plan: assignment_queries.Plan) -> dict[str, Any]:
    unstaffed = [{"paper": paper, "reason": reason} for paper, reason in plan.unstaffed.items()]
    return {"seats": plan.seats, "unstaffed": unstaffed, "fingerprint": plan.fingerprint}
