from typing import Any

from surveyapp import access, models
from surveyapp.actions.team import conflicts
from surveyapp.api.fields import Shape, flag, moment, number, text
from surveyapp.api.routing import Call, Paging, Routes, page_of
from surveyapp.api.team.members import member_or_404

routes = Routes("Conflicts")


class Conflict(Shape):
    id = number()
    member = number(source="member_id")
    paper = number(source="paper_id")
    title = text("The paper's.")
    flagged = flag(
        "The member's verdicts were already revealed, so a chair should look. Null on your own.", allow_null=True
    )
    created_at = moment()


class ConflictQuery(Paging):
    member = number(required=False)
    paper = number(required=False)


class NewConflict(Shape):
    paper = number()
    member = number("The default is you. Only chairs can name another.", required=False)
    reason = text(required=False)


@routes.get("conflicts/", page_of(Conflict), query=ConflictQuery)
def list_conflicts(call: Call) -> Any:
    """Your conflicts of interest and, for a chair, everyone's on the papers that you may see."""
    rows = access.conflicts(call.member).filter(**call.filters(member="member", paper="paper"))
    return call.page(rows.select_related("paper").order_by("pk"), lambda page: [_described(call, row) for row in page])


@routes.post("conflicts/", None, body=NewConflict)
def add_conflict(call: Call) -> None:
    """Record a conflict.

    It ends the member's part in the paper at once.
    """
    paper_id, reason = call.data["paper"], call.data.get("reason", "")
    if (member_id := call.data.get("member", call.member.pk)) == call.member.pk:
        conflicts.declare(call.member, access.one_or_404(call.member.survey.papers.all(), pk=paper_id), reason)
    else:
        conflicts.add(call.member, member_or_404(call, member_id), access.paper_or_404(call.member, paper_id), reason)


@routes.delete("conflicts/<int:conflict_id>/", None)
def lift_conflict(call: Call, conflict_id: int) -> None:
    """Lift a conflict."""
    conflicts.lift(call.member, access.one_or_404(access.conflicts(call.member), pk=conflict_id))


@routes.post("conflicts/<int:conflict_id>/let-stand/", None)
def let_verdicts_stand(call: Call, conflict_id: int) -> None:
    """Clear a conflict's flag, so that the revealed verdicts stand."""
    conflicts.let_stand(call.member, access.one_or_404(access.conflicts(call.member), pk=conflict_id))


def _described(call: Call, conflict: models.Conflict) -> dict[str, Any]:
    own = conflict.member_id == call.member.pk
    return {**vars(conflict), "title": conflict.paper.title, "flagged": None if own else conflict.flagged}
