from typing import Any

from surveyapp.actions import eligibility as eligibility_actions
from surveyapp.api.fields import Shape, choice, flag, number, text
from surveyapp.api.routing import Call, Paging, Routes, page_of
from surveyapp.queries import eligibility

routes = Routes("Eligibility")


class Ineligibility(Shape):
    paper = number(source="paper_id")
    reason = text()
    yours = flag()


class NewIneligibility(Shape):
    reason = text()


class EligibilityStep(Shape):
    effect = choice(
        eligibility_actions.Result,
        "`replaced`: excluded, and the sample drew another paper. `none_left`: excluded, and its stratum has no other.",
    )


@routes.get("ineligible/", page_of(Ineligibility), query=Paging)
def list_ineligibilities(call: Call) -> Any:
    """Papers that were found ineligible on reading, and wait for confirmation."""
    return call.page(
        eligibility.waiting(call.member),
        lambda rows: [vars(row) | {"yours": row.raised_by_id == call.member.pk} for row in rows],
    )


@routes.put("papers/<int:paper_id>/ineligible/", EligibilityStep, body=NewIneligibility)
def report_ineligible(call: Call, paper_id: int) -> Any:
    """Say that a paper is ineligible.

    If somebody else has said so already, this confirms it.
    """
    return {"effect": eligibility_actions.report(call.member, paper_id, call.data["reason"])}


@routes.delete("papers/<int:paper_id>/ineligible/", None)
def drop_ineligibility(call: Call, paper_id: int) -> None:
    """Keep a paper that was found ineligible."""
    eligibility_actions.drop(call.member, paper_id)


@routes.post("papers/<int:paper_id>/ineligible/confirm/", EligibilityStep)
def confirm_ineligible(call: Call, paper_id: int) -> Any:
    """Confirm that a paper is ineligible.

    The other reviewer or a chair does. The paper is excluded, and its work is kept.
    """
    return {"effect": eligibility_actions.confirm(call.member, paper_id)}
