from typing import Any

from django.http import HttpResponse

from surveyapp import access, models
from surveyapp.actions import screening
from surveyapp.actions import votes as vote_actions
from surveyapp.api.fields import Shape, choice, flag, fraction, list_of, number, text, version
from surveyapp.api.routing import Call, File, Paging, Routes, page_of
from surveyapp.queries import votes
from surveyapp.queries.papers.listing import PaperFilter, search
from surveyapp.queries.results.flow_diagram import diagram
from surveyapp.queries.screening import exclusion_reasons, flow
from surveyapp.reports.drawing import MEDIA_TYPES

routes = Routes("Screening")
CHOICES = models.Vote.Choice.values

_INCLUDES = {"include": True, "exclude": False, "unsure": None}
_HIDDEN = "Null for reviewers if the survey hides authors."


class ScreeningSetUp(Shape):
    screening = flag("Whether new papers start as candidates.")
    screeners = number("For each candidate: 1, or 2 who are blind to each other.")
    inclusion_criteria = text()
    reasons = list_of(text(), "For exclusion. Of two screeners' reasons, the earlier one here counts.")
    keywords = list_of(text(), "Highlighted on the screening page.")
    version = number()


class ScreeningEdit(Shape):
    screening = flag(required=False)
    screeners = number(required=False)
    inclusion_criteria = text(required=False)
    reasons = list_of(text(), required=False)
    keywords = list_of(text(), required=False)
    version = version()


class Candidate(Shape):
    id = number()
    title = text()
    authors = list_of(text(), _HIDDEN, allow_null=True)
    year = number(allow_null=True)
    venue = text()
    doi = text(_HIDDEN, allow_null=True)
    url = text(_HIDDEN, allow_null=True)
    abstract = text()


class CandidateQuery(Paging):
    q = text("Words to search for.", required=False)


class NewVote(Shape):
    vote = choice(CHOICES, "`unsure` needs two screeners.")
    reason = text("Needed to exclude.", required=False)


class OwnVote(Shape):
    paper = number(source="paper_id")
    vote = choice(CHOICES, source="choice")
    reason = text()


class Screened(Shape):
    paper = number(source="pk")
    status = choice(models.Paper.Status.values, "Still `candidate` while a vote or a difference waits.")
    exclusion_reason = text()


class RevealedVote(Shape):
    screener = text(source="screener.name")
    vote = choice(CHOICES, source="choice")
    reason = text()
    position = text("What the screener says now: one of the same three.")
    position_reason = text()


class Difference(Shape):
    paper = Candidate()
    votes = RevealedVote(many=True, source="sides", help_text="Empty if nobody is left to give the second vote.")
    you_decide = flag("Otherwise both screeners must say the same.", source="member_decides")


class Settlement(Shape):
    include = flag()
    reason = text("Needed to exclude.", required=False)


class FlowSource(Shape):
    name = text()
    records = number()


class FlowExclusion(Shape):
    reason = text()
    papers = number()


class ScreeningAgreement(Shape):
    papers = number()
    agreed = number()
    cohen_kappa = fraction(allow_null=True)
    cohen_kappa_reason = text("Why it is null.", allow_null=True)


class Flow(Shape):
    imported = number("The sum of `duplicates`, `excluded`, `not_drawn`, `candidates` and `included`.")
    sources = FlowSource(many=True)
    duplicates = number()
    excluded = number("The sum of the next three.")
    screening_reasons = FlowExclusion(many=True)
    not_retrieved = number()
    eligibility_reasons = FlowExclusion(many=True)
    not_drawn = number()
    replaced = number("Papers drawn in place of ineligible ones.")
    candidates = number()
    included = number()
    left_out = number("Papers on which you have a conflict.")
    screened_twice = ScreeningAgreement(allow_null=True)


class DiagramQuery(Shape):
    format = choice(MEDIA_TYPES, default="svg")


@routes.get("screening/", ScreeningSetUp)
def get_screening(call: Call) -> Any:
    """How candidates are screened."""
    member = access.screener_or_404(call.user, call.member.survey.slug)
    return vars(member.survey) | {"reasons": exclusion_reasons(member)}


@routes.patch("screening/", ScreeningSetUp, body=ScreeningEdit, chair=True)
def set_up_screening(call: Call) -> Any:
    """Change how candidates are screened."""
    stored = get_screening(call)
    kept = {name: stored[name] for name in ("screening", "inclusion_criteria", "reasons")}
    screening.set_up_screening(call.member, **kept | call.data)
    return get_screening(call)


@routes.get("candidates/", page_of(Candidate), query=CandidateQuery)
def list_candidates(call: Call) -> Any:
    """The candidates that you have yet to screen.

    A candidate's PDF is at `papers/ID/document/`.
    """
    papers = votes.to_screen(call.member)
    if words := PaperFilter.from_query(call.query).q:
        papers = search(call.member, papers, words)
    return call.page(papers.order_by("pk"), lambda rows: [_described(call, paper) for paper in rows])


@routes.put("candidates/<int:paper_id>/vote/", Screened, body=NewVote)
def screen_candidate(call: Call, paper_id: int) -> Any:
    """Vote on a candidate.

    With one screener this decides. With two, it is secret until the other has voted, and decides if you agree.
    """
    return screening.screen(
        call.member, paper_id, include=_INCLUDES[call.data["vote"]], reason=call.data.get("reason", "")
    )


@routes.delete("candidates/<int:paper_id>/vote/", None)
def take_vote_back(call: Call, paper_id: int) -> None:
    """Take your vote or decision back.

    A paper that two votes decided becomes a difference.
    """
    screening.unscreen(call.member, paper_id)


@routes.get("votes/", page_of(OwnVote), query=Paging)
def list_votes(call: Call) -> Any:
    """Your votes that wait for a second."""
    return call.page(access.own_votes(call.member).order_by("paper"))


@routes.get("differences/", page_of(Difference), query=Paging)
def list_differences(call: Call) -> Any:
    """The candidates that their votes did not decide.

    Screeners see their own, and chairs all.
    """

    def describe(papers: list[models.Paper]) -> list[dict[str, Any]]:
        return [vars(each) | {"paper": _described(call, each.paper)} for each in votes.differences(call.member, papers)]

    return call.page(votes.to_settle(call.member).order_by("pk"), describe)


@routes.post("differences/<int:paper_id>/settle/", Screened, body=Settlement)
def settle_difference(call: Call, paper_id: int) -> Any:
    """Settle a difference.

    A chair decides. A screener says what they now think, which decides once both say the same.
    """
    return vote_actions.settle(call.member, paper_id, **call.data)


@routes.get("flow/", Flow, chair=True)
def get_flow(call: Call) -> Any:
    """How the papers were chosen, and how well two screeners agreed."""
    return flow(call.member)


@routes.get("flow/diagram/", File(list(MEDIA_TYPES.values())), query=DiagramQuery, chair=True)
def download_flow_diagram(call: Call) -> HttpResponse:
    """The flow as a PRISMA 2020 diagram."""
    kind = call.query["format"]
    disposition = f'attachment; filename="prisma.{kind}"'
    return HttpResponse(diagram(call.member, kind), MEDIA_TYPES[kind], headers={"Content-Disposition": disposition})


def _described(call: Call, paper: models.Paper) -> dict[str, Any]:
    return vars(paper) | dict.fromkeys(access.hidden_fields(call.member))
