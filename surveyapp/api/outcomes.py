from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet

from surveyapp import access, models
from surveyapp.actions.outcomes import reconciling
from surveyapp.api.fields import Shape, choice, flag, moment, number, text, version
from surveyapp.api.reviews import Evidence
from surveyapp.api.routing import Call, Paging, Routes, page_of
from surveyapp.models.outcomes import PLACEHOLDERS
from surveyapp.queries.outcomes.display import cards
from surveyapp.queries.outcomes.disputes import disputed_papers
from surveyapp.queries.outcomes.roles import paper_role

routes = Routes("Outcomes and disputes")

_NULL_IF_EMPTY = ("first_label", "second_label", "final_label", "how", "proposed_label")


class Outcome(Shape):
    id = number()
    paper = number(source="paper_id")
    criterion = number(source="criterion_id")
    code = text()
    revision = number("Of the criterion.")
    first_label = text("Null if that seat gave none, as where only a final label was imported.", allow_null=True)
    second_label = text(allow_null=True)
    final_label = text("Null in a dispute, and for a criterion that its gate holds back.", allow_null=True)
    how = choice(models.Outcome.How.values, "How the final label was reached.", allow_null=True)
    proposed_label = text("The proposal on the table.", allow_null=True)
    reason = text("For the proposal, or for the final label.")
    arbiter_called = flag()
    version = number()


class RevealedVerdict(Shape):
    reviewer = text("A name. For the paper's arbiter, an alias.", source="name")
    mine = flag()
    label = text(source="label.label")
    note = text()
    evidence = Evidence(many=True)


class ThreadLine(Shape):
    sentence = text()
    note = text("The person's own words.")
    created_at = moment(source="at")


class OutcomeDetail(Outcome):
    verdicts = RevealedVerdict(many=True, help_text="The first seat's, then the second's.")
    thread = ThreadLine(many=True)
    can_propose = flag()
    can_accept = flag()
    can_call_arbiter = flag()
    can_decide = flag()


class OutcomeQuery(Paging):
    paper = number(required=False)
    criterion = number(required=False)
    code = text(required=False)
    final_label = text(required=False)
    arbiter_called = flag(required=False)
    held_back = flag("List instead the criteria that a gate holds back: `not_asked` or `waiting`.", default=False)


class Move(Shape):
    reason = text(required=False)
    version = version()


class Proposal(Move):
    label = text()


class Reopening(Move):
    reason = text()


class Decision(Reopening):
    label = text()


class Comment(Shape):
    text = text()


@routes.get("outcomes/", page_of(Outcome), query=OutcomeQuery)
def list_outcomes(call: Call) -> Any:
    """The revealed pairs of the papers that you review, arbitrate or chair."""
    outcomes = access.outcomes(call.member)
    return _page(call, outcomes.filter(how__in=PLACEHOLDERS) if call.query["held_back"] else outcomes.asked())


@routes.get("disputes/", page_of(Outcome), query=OutcomeQuery)
def list_disputes(call: Call) -> Any:
    """The outcomes that wait for a final label."""
    return _page(call, access.outcomes(call.member).disputes().filter(paper__in=disputed_papers(call.member)))


@routes.get("outcomes/<int:outcome_id>/", OutcomeDetail)
def get_outcome(call: Call, outcome_id: int) -> Any:
    """One outcome, with both verdicts and its thread."""
    outcome = access.one_or_404(access.outcomes(call.member).asked().select_related("paper"), pk=outcome_id)
    (card,) = cards(paper_role(call.member, outcome.paper), [outcome_id])
    rights = {"can_call_arbiter": card.can_call, "can_decide": bool(card.decides_as)}
    return {**vars(card), **_described(card.outcome), **rights, "verdicts": card.sides}


@routes.post("outcomes/<int:outcome_id>/propose/", OutcomeDetail, body=Proposal)
def propose_label(call: Call, outcome_id: int) -> Any:
    """Propose a final label, as one of the two reviewers.

    Proposing what your partner proposed accepts it. A single reviewer's proposal is final.
    """
    return _move(call, outcome_id, reconciling.propose, **call.data)


@routes.post("outcomes/<int:outcome_id>/accept/", OutcomeDetail, body=Move)
def accept_proposal(call: Call, outcome_id: int) -> Any:
    """Accept your partner's proposal."""
    return _move(call, outcome_id, reconciling.accept, remark=call.data.pop("reason", ""), **call.data)


@routes.post("outcomes/<int:outcome_id>/call-arbiter/", OutcomeDetail, body=Move)
def call_arbiter(call: Call, outcome_id: int) -> Any:
    """Call for an arbiter, whom a chair then appoints."""
    return _move(call, outcome_id, reconciling.call_arbiter, **call.data)


@routes.post("outcomes/<int:outcome_id>/decide/", OutcomeDetail, body=Decision)
def decide_dispute(call: Call, outcome_id: int) -> Any:
    """Decide a dispute, as its arbiter.

    A chair decides if nobody can arbitrate, or if the reviewers cannot sign in.
    """
    return _move(call, outcome_id, reconciling.decide, **call.data)


@routes.post("outcomes/<int:outcome_id>/reopen/", OutcomeDetail, body=Reopening)
def reopen_outcome(call: Call, outcome_id: int) -> Any:
    """Turn a final label back into a dispute."""
    return _move(call, outcome_id, reconciling.reopen, **call.data)


@routes.post("outcomes/<int:outcome_id>/comment/", OutcomeDetail, body=Comment)
def comment_on_outcome(call: Call, outcome_id: int) -> Any:
    """Add a comment to the thread."""
    return _move(call, outcome_id, reconciling.comment, **call.data)


def _move(call: Call, outcome_id: int, action: Callable[..., object], **values: Any) -> Any:
    action(call.member, access.outcome_or_404(call.member, outcome_id), **values)
    return get_outcome(call, outcome_id)


def _page(call: Call, outcomes: QuerySet[models.Outcome]) -> Any:
    same = {name: name for name in ("paper", "criterion", "final_label", "arbiter_called")}
    outcomes = outcomes.filter(**call.filters(code="criterion__code", **same)).order_by("pk")
    return call.page(outcomes.prefetch_related("criterion"), lambda rows: map(_described, rows))


def _described(outcome: models.Outcome) -> dict[str, Any]:
    emptied = {name: getattr(outcome, name) or None for name in _NULL_IF_EMPTY}
    return {**vars(outcome), **emptied, "code": outcome.criterion.code}
