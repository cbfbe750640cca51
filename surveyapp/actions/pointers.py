"""Fixing a paper's pointers when it is first opened, with all that the finder may have learned by then."""

import json
import threading
from collections import defaultdict
from contextlib import suppress

from django.db import transaction

from surveyapp.db.locks import lock_paper_of
from surveyapp.errors import Refused
from surveyapp.evidence import finder, learning
from surveyapp.evidence.learning import Example, Lesson, Place, text_digest
from surveyapp.models import Criterion, Document, Paper, Pointers, Review
from surveyapp.queries import quotes
from surveyapp.queries.evidence import Fixed, basis, fixed_for, searched
from surveyapp.queries.papers.documents import page_texts_json
from surveyapp.queries.quotes import RevealedQuote

MAX_QUOTES = 100  # that one criterion learns from
MAX_READ = 3  # other PDFs read at one opening, to place their quotes; the rest follow at later ones

# A search computes for about half a second. Several at once would end no sooner, and would hold up every page.
_searching = threading.Lock()


def open_for(review: Review) -> bool:
    """Fixes the pointers that this paper still lacks, and records for the methods paragraph whether they learned.

    False means that another paper is being searched, and that this one must be opened again.
    """
    criteria = list(Criterion.objects.active().filter(survey_id=review.paper.survey_id))
    found = searched(review.paper, criteria) if review.paper.survey.evidence_finder else None
    if found is None or found.error or not found.content["has_text"]:
        return True
    if lacking := [criterion for criterion in criteria if not fixed_for(found, criterion)]:
        if not _searching.acquire(blocking=False):
            return False
        try:
            with suppress(Refused):  # the PDF was lost since its job read it, and that job's pointers stand in
                found.fixed = _fix(review, found, _search(found.document, review.paper, lacking))
        finally:
            _searching.release()
    if not (review.pointers_learned or review.submitted_at) and any(each["learned"] for each in found.fixed.values()):
        Review.objects.filter(pk=review.pk).update(pointers_learned=True)
    return True


@transaction.atomic
def _fix(review: Review, found: Pointers, new: dict[Criterion, Fixed]) -> dict[str, Fixed]:
    """If both reviewers open a paper at once, the first to get here decides."""
    lock_paper_of(review.pk)
    if (now := Pointers.objects.filter(pk=found.pk).first()) is None:
        return {}
    now.fixed |= {str(criterion.pk): fixed for criterion, fixed in new.items() if not fixed_for(now, criterion)}
    now.save(update_fields=["fixed"])
    return dict(now.fixed)


def _search(document: Document, paper: Paper, criteria: list[Criterion]) -> dict[Criterion, Fixed]:
    lessons = _lessons(paper, criteria)
    found = finder.find(_pages(document), {criterion.code: criterion.cues for criterion in criteria}, lessons)
    return {
        each: Fixed(basis=basis(each), pointers=found["criteria"][each.code], learned=bool(lessons[each.code].examples))
        for each in criteria
    }


def _lessons(paper: Paper, criteria: list[Criterion]) -> dict[str, Lesson]:
    revealed, own = quotes.teaching(paper), quotes.quoted_from(paper)
    places = _places(revealed)
    taught: dict[int, list[Example]] = defaultdict(list)
    for quote in revealed:
        taught[quote.criterion_id].append(Example(quote.text, places.get(quote)))

    def lesson(criterion: Criterion) -> Lesson:
        listed = [Example(text) for text in criterion.examples if text_digest(text) not in own]
        once = {text_digest(example.text): example for example in [*listed, *taught[criterion.pk][:MAX_QUOTES]]}
        return Lesson(learning.wording_of(criterion.spec()), list(once.values()))

    return {criterion.code: lesson(criterion) for criterion in criteria}


def _places(revealed: list[RevealedQuote]) -> dict[RevealedQuote, Place]:
    """Where each quote stands in its own paper. That is kept with the paper's pointers, and so goes with its PDF."""
    by_paper: dict[int, dict[RevealedQuote, str]] = defaultdict(dict)
    for quote in revealed:
        by_paper[quote.paper_id][quote] = text_digest(quote.text)
    sources = Pointers.objects.filter(document__paper__in=list(by_paper)).select_related("document")
    places: dict[RevealedQuote, Place] = {}
    read = 0
    for source in sources.defer("content", "fixed").order_by("-pk"):
        keys = by_paper[source.document.paper_id]
        if read < MAX_READ and (new := [quote for quote, key in keys.items() if key not in source.places]):
            read += 1
            source.places |= dict(zip([keys[quote] for quote in new], _locate(source.document, new), strict=True))
            Pointers.objects.filter(pk=source.pk).update(places=source.places)
        places |= {quote: Place(*place) for quote, key in keys.items() if (place := source.places.get(key))}
    return places


def _locate(document: Document, revealed: list[RevealedQuote]) -> list[Place | None]:
    try:
        return learning.locate(_pages(document), [(quote.page, quote.text) for quote in revealed])
    except Refused:  # its PDF is lost, but its words still teach
        return [None] * len(revealed)


def _pages(document: Document) -> list[str]:
    return list(json.loads(page_texts_json(document))["pages"])
