"""The list of papers: filtered, searched and sorted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.db.models import Case, CharField, Count, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Lower

from surveyapp import access
from surveyapp.models import Document, Membership, Paper, Review, Tag
from surveyapp.paper.matching import fold, title_key
from surveyapp.text import tidy

NONE = "-"  # filters for papers without a year, venue, decision or tag
SORTS: dict[str, F | Lower] = {
    "title": F("title_key"),
    "year": F("year"),
    "venue": Lower("venue"),
    "state": F("known_state"),
}
LISTED = (
    "title",
    "authors",
    "year",
    "venue",
    "submission_id",
    "decision",
    "follows",
    "status",
    "exclusion_reason",
)

MOST_WORDS = 8
_MOST_AUTHOR_HITS = 3000  # each is a parameter of the query


@dataclass(frozen=True)
class PaperFilter:
    """Values as they stand in a URL. An empty `status` means all but the excluded papers."""

    q: str = ""
    status: str = ""
    state: str = ""
    year: str = ""
    venue: str = ""
    decision: str = ""
    tag: str = ""
    pdf: str = ""
    reviewer: str = ""
    sort: str = ""

    @classmethod
    def from_query(cls, query: Mapping[str, Any]) -> "PaperFilter":
        return cls(**{field.name: tidy(str(query.get(field.name, "")))[:300] for field in fields(cls)})

    @property
    def narrows(self) -> bool:
        return self != PaperFilter(sort=self.sort)


def filtered(member: Membership, wanted: PaperFilter) -> QuerySet[Paper]:
    """The member's papers that pass the filters, in order. Only chairs filter by decision, tag or reviewer."""
    papers: QuerySet[Paper] = access.papers(member).annotate(known_state=_known_state(member))
    if wanted.state:
        papers = papers.filter(Q(known_state=wanted.state), status=wanted.status or Paper.Status.INCLUDED)
    elif not wanted.status:
        papers = papers.exclude(status=Paper.Status.EXCLUDED)
    if wanted.status not in ("", "all"):
        papers = papers.filter(status=wanted.status)
    if wanted.year:
        papers = papers.filter(year=None if wanted.year == NONE else _number(wanted.year))
    if wanted.venue:
        papers = papers.filter(venue="" if wanted.venue == NONE else wanted.venue)
    if wanted.pdf:
        papers = papers.filter(document__isnull=wanted.pdf == "no")
    if member.is_chair:
        papers = _for_chairs(member, papers, wanted)
    if wanted.q:
        papers = search(member, papers, wanted.q)
    column = SORTS.get(wanted.sort.removeprefix("-"), SORTS["title"])
    order = column.desc(nulls_last=True) if wanted.sort.startswith("-") else column.asc(nulls_last=True)
    return papers.order_by(order, "title_key", "pk")


def rows(member: Membership, papers: Iterable[Any]) -> list[dict[str, Any]]:
    """What the list shows of one page of `filtered` papers."""
    states = dict(Paper.State.choices)
    shown: dict[int, dict[str, Any]] = {
        paper.pk: {
            "paper": paper,
            "key": [paper.known_state, *map(paper.serializable_value, LISTED)],  # of what is rendered from `paper`
            "id": str(paper.pk),  # a template formats numbers slowly
            "year": str(paper.year or ""),
            "state": states.get(paper.known_state, "Calibration"),
            "authors": "" if "authors" in access.hidden_fields(member) else short_authors(paper.authors),
            "tags": [],
            "reviewers": [],
        }
        for paper in papers
    }
    for paper_id in Document.objects.filter(paper__in=shown).values_list("paper", flat=True):
        shown[paper_id]["has_pdf"] = True
    if member.is_chair:
        for paper_id, name in Tag.objects.filter(paper__in=shown).values_list("paper", "name"):
            shown[paper_id]["tags"].append(name)
        seats = _known_seats(member).filter(paper__in=shown).order_by("seat")
        for paper_id, name in seats.values_list("paper", "reviewer__name"):
            shown[paper_id]["reviewers"].append(name)
    return list(shown.values())


def short_authors(authors: Iterable[str]) -> str:
    names = list(authors)
    return ", ".join(names if len(names) <= 4 else [*names[:3], f"and {len(names) - 3} more"])


def choices(member: Membership) -> dict[str, list[Any]]:
    """The values that the filters offer, from the papers that the member may see. Kept until the stamp is renewed."""
    return _choices(member, member.survey.stamp)


@lru_cache(maxsize=32)
def _choices(member: Membership, stamp: UUID) -> dict[str, list[Any]]:
    papers = access.papers(member)
    found = set(papers.values_list("year", "venue", "decision").distinct())
    offered: dict[str, list[Any]] = {
        name: sorted({row[at] for row in found if row[at]}, key=lambda value: fold(str(value)))
        for at, name in enumerate(("year", "venue", "decision"))
    }
    if not member.is_chair:
        return offered | {"decision": [], "tag": []}
    return offered | {"tag": list(Tag.objects.filter(paper__in=papers).values_list("name", flat=True).distinct())}


def status_counts(member: Membership) -> dict[str, int]:
    return dict(access.papers(member).values_list("status").annotate(Count("pk")))


def _known_state(member: Membership) -> Case:
    """A state tells of outcomes, which someone who has the paper only for calibration may not see.

    “Needs reviewers” would tell a reviewer of a second seat.
    """
    hidden = When(pk__in=access.seats_hidden(member).values("pk"), then=Value(Paper.State.REVIEWING))
    if member.is_chair:
        return Case(hidden, default=F("state"), output_field=CharField())
    return Case(
        hidden,
        When(pk__in=access.judged_papers(member).values("pk"), then=F("state")),
        default=Value(""),
        output_field=CharField(),
    )


def _known_seats(member: Membership) -> QuerySet[Review]:
    return Review.objects.seated().filter(Q(reviewer=member) | ~Q(paper__in=access.seats_hidden(member)))


def _for_chairs(member: Membership, papers: QuerySet[Paper], wanted: PaperFilter) -> QuerySet[Paper]:
    if wanted.decision:
        papers = papers.filter(decision="" if wanted.decision == NONE else wanted.decision)
    if wanted.tag:
        tags = Tag.objects.filter(paper=OuterRef("pk"))
        papers = papers.filter(~Exists(tags) if wanted.tag == NONE else Exists(tags.filter(name=wanted.tag)))
    if wanted.reviewer:
        papers = papers.filter(pk__in=_known_seats(member).filter(reviewer=_number(wanted.reviewer)).values("paper"))
    return papers


def in_title(word: str) -> Q:
    """Whatever the title's case, accents, spacing and punctuation."""
    return Q(title_key__contains=title_key(word)) | Q(title__icontains=word)


def search(member: Membership, papers: QuerySet[Paper], text: str) -> QuerySet[Paper]:
    """Every word must be found somewhere. Accents do not matter in titles and names."""
    may_see_authors = "authors" not in access.hidden_fields(member)
    authors = []
    if may_see_authors:  # databases cannot look into a JSON list without regard to accents
        authors = [(pk, fold(" ".join(names))) for pk, names in papers.values_list("pk", "authors")]
    for word in text.split()[:MOST_WORDS]:
        found = in_title(word) | Q(venue__icontains=word)
        found |= Q(abstract__icontains=word) | Q(submission_id=word.removeprefix("#")) & ~Q(submission_id="")
        found |= Q(year=_number(word))
        if may_see_authors:
            name = fold(word)
            found |= Q(doi__icontains=word.rpartition("doi.org/")[2]) if "/" in word else Q()
            found |= Q(pk__in=[pk for pk, names in authors if name in names][:_MOST_AUTHOR_HITS])
        if member.is_chair:
            found |= Q(Exists(Tag.objects.filter(paper=OuterRef("pk"), name__icontains=word)))
        papers = papers.filter(found)
    return papers


def _number(text: str) -> int:
    """Zero, which no row has, for anything but a number."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else 0
