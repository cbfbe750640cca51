from typing import Any

from surveyapp.actions.papers import duplicates
from surveyapp.api.fields import Shape, number, text
from surveyapp.api.papers import Paper, get_paper
from surveyapp.api.routing import Call, Paging, Routes, page_of
from surveyapp.queries.papers.likely_pairs import likely_pairs

routes = Routes("Duplicates")


class LikelyDuplicates(Shape):
    first = number("A paper's id, as is `second`.", source="first_id")
    second = number(source="second_id")
    reason = text()


class Merge(Shape):
    keep = number("The paper whose description stays.")
    other = number()
    reviews_of = number("If both have verdicts: the paper whose reviews count.", required=False)


class DistinctPapers(Shape):
    first = number()
    second = number()


@routes.get("duplicates/", page_of(LikelyDuplicates), query=Paging, chair=True)
def list_duplicates(call: Call) -> Any:
    """Pairs of papers that look alike, and that nobody has decided on."""
    return call.page(likely_pairs(call.member))


@routes.post("duplicates/merge/", Paper, body=Merge, chair=True)
def merge_duplicates(call: Call) -> Any:
    """Merge two papers.

    The answer is the paper that remains, which may have either id. The other is excluded as a duplicate.
    """
    paper = duplicates.merge(call.member, call.data["keep"], call.data["other"], reviews_of=call.data.get("reviews_of"))
    return get_paper(call, paper.pk)


@routes.post("duplicates/distinct/", None, body=DistinctPapers, chair=True)
def mark_distinct(call: Call) -> None:
    """Say that two papers are different."""
    duplicates.mark_distinct(call.member, call.data["first"], call.data["second"])
