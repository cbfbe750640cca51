"""The quotes of revealed reviews: what the evidence finder learns from, and what a chair may copy into examples."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import F, Q, QuerySet

from surveyapp import access
from surveyapp.evidence.items import Evidence
from surveyapp.evidence.learning import overlap, text_digest
from surveyapp.models import Conflict, Criterion, Document, Event, Membership, Outcome, Paper, Pointers, Review

NEWEST = 2000  # verdicts with evidence in each seat; more would teach little and slow the search


class RevealedQuote(NamedTuple):
    """It has no label, so none can be learned."""

    paper_id: int
    criterion_id: int
    page: int
    text: str


@dataclass(frozen=True)
class OfferedQuote:
    key: str
    text: str
    page: int
    paper: Paper
    is_example: bool


@dataclass
class Tally:
    quotes: int = 0
    pointed_to: int = 0


def teaching(paper: Paper) -> list[RevealedQuote]:
    """What the finder may learn from for this paper, the newest first."""
    operator = Membership.objects.get(survey_id=paper.survey_id, is_operator=True)
    readers = Review.objects.ongoing().filter(paper=paper).values("reviewer")
    sources = access.result_papers(operator).exclude(pk__in=_versions(paper))
    sources = sources.exclude(pk__in=_bound_by(Conflict.objects.filter(member__in=readers)))
    if Event.objects.filter(survey_id=paper.survey_id, kind=Event.Kind.SURVEY_PURGED).exists():
        sources = sources.filter(document__isnull=False)
    quotes = [*_of_outcomes(access.outcomes(operator).filter(paper__in=sources)), *_of_rounds(operator, sources)]
    return list(dict.fromkeys(quotes))


def quoted_from(paper: Paper) -> set[str]:
    """The `text_digest` of all that was ever revealed from a version of this paper. Examples may be copies of it."""
    return {text_digest(quote.text) for quote in _of_outcomes(Outcome.objects.filter(paper__in=_versions(paper)))}


def offered(member: Membership, criterion: Criterion) -> list[OfferedQuote]:
    """The whole team reads the checklist, so a paper on which anybody has a conflict gives no examples."""
    conflicted = _bound_by(Conflict.objects.filter(member__survey_id=member.survey_id))
    outcomes = _seen_by(member).filter(criterion=criterion, paper__revealed=True).exclude(paper__in=conflicted)
    quotes = {text_digest(quote.text): quote for quote in _of_outcomes(outcomes)}
    papers = Paper.objects.only("title").in_bulk({quote.paper_id for quote in quotes.values()})
    examples = set(map(text_digest, criterion.examples))
    return [
        OfferedQuote(key, " ".join(quote.text.split()), quote.page, papers[quote.paper_id], key in examples)
        for key, quote in quotes.items()
    ]


def pointed_to(member: Membership) -> dict[int, Tally]:
    """By criterion id: the revealed quotes whose reviewers had pointers, and how many of them were among those."""
    quotes = set(_of_outcomes(_seen_by(member), newest=None))
    stored = Pointers.objects.filter(document__paper__survey_id=member.survey_id).exclude(fixed={})
    shown = dict(stored.values_list("document__paper", "fixed"))
    tallies: dict[int, Tally] = defaultdict(Tally)
    for quote in quotes:
        if fixed := shown.get(quote.paper_id, {}).get(str(quote.criterion_id)):
            tallies[quote.criterion_id].quotes += 1
            tallies[quote.criterion_id].pointed_to += any(
                overlap(quote.text, pointer["text"]) for pointer in fixed["pointers"]
            )
    return dict(tallies)


def _seen_by(member: Membership) -> QuerySet[Outcome]:
    return access.outcomes_ever(member).current().filter(paper__in=access.result_papers(member))


def _bound_by(conflicts: QuerySet[Conflict]) -> set[int]:
    return {paper_id for _, paper_id in access.conflict_pairs(conflicts)}


def _versions(paper: Paper) -> Collection[int]:
    """With its duplicates, and any paper that has the same PDF."""
    main = paper.merged_into_id or paper.follows_id or paper.pk
    same_pdf = Q(document__sha256__in=Document.objects.filter(paper=paper).values("sha256"))
    related = Q(pk=main) | Q(follows=main) | Q(merged_into=main) | same_pdf
    return list(Paper.objects.filter(related, survey_id=paper.survey_id).values_list("pk", flat=True))


def _of_outcomes(outcomes: QuerySet[Outcome], newest: int | None = NEWEST) -> Iterator[RevealedQuote]:
    rows: list[tuple[int, int, int, Evidence]] = []
    for evidence in ("first_verdict__evidence", "second_verdict__evidence"):
        with_evidence = outcomes.filter(**{f"{evidence}__0__isnull": False}).order_by("-pk")
        rows += with_evidence.values_list("pk", "paper", "criterion", evidence)[:newest]
    for _, paper_id, criterion_id, items in sorted(rows, key=lambda row: -row[0]):
        yield from _quotes(paper_id, criterion_id, items)


def _of_rounds(operator: Membership, papers: QuerySet[Paper]) -> Iterator[RevealedQuote]:
    for calibration in access.calibrations(operator).exclude(closed_at=None).order_by("-pk"):
        verdicts = access.calibration_verdicts(operator, calibration)
        current = verdicts.filter(review__paper__in=papers, revision=F("criterion__revision")).order_by("pk")
        for row in current.values_list("review__paper", "criterion", "evidence"):
            yield from _quotes(*row)


def _quotes(paper_id: int, criterion_id: int, items: Evidence) -> list[RevealedQuote]:
    return [RevealedQuote(paper_id, criterion_id, i["page"], i["text"]) for i in items if i["kind"] == "quote"]
