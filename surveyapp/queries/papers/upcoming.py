"""Which PDFs will be opened soon."""

from collections import Counter
from typing import NamedTuple

from surveyapp.models import Document, Membership, Paper, Review
from surveyapp.queries.reviews.pending import WORKING_ORDER, queue, unfinished

MOST = 1500  # so that their first pages fit into their folder


class DocumentsToRead(NamedTuple):
    next_up: list[int]  # at the head of somebody's queue
    later: list[int]  # by their place in a queue, and then those that wait for reviewers


def documents_to_read() -> DocumentsToRead:
    """The ids, over all open surveys. They are for preparing pages, and are shown to nobody."""
    included = {"paper__status": Paper.Status.INCLUDED, "paper__survey__closed_at": None}
    reviews = unfinished(Review.objects.filter(**included)).order_by(*WORKING_ORDER)
    ahead, places = Counter[int](), dict[int, int]()
    for reviewer, document in reviews.values_list("reviewer", "paper__document"):
        if document:
            places[document] = min(ahead[reviewer], places.get(document, MOST))
        ahead[reviewer] += 1
    unassigned = Document.objects.filter(**included, paper__state=Paper.State.UNASSIGNED).order_by("pk")
    for document in unassigned.values_list("pk", flat=True)[:MOST]:
        places.setdefault(document, MOST)
    soonest = sorted(places, key=places.__getitem__)[:MOST]
    return DocumentsToRead([pk for pk in soonest if not places[pk]], [pk for pk in soonest if places[pk]])


def paper_with_pdf_after(member: Membership, review: Review) -> int | None:
    """The paper that submitting this review leads to, if it has a PDF."""
    return queue(member).exclude(pk=review.pk).values_list("paper__document__paper", flat=True).first()
