"""How many seats a survey's design gives each of its papers."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from django.db.models import Exists, OuterRef, Q, QuerySet

from surveyapp.errors import Refused
from surveyapp.models import Paper, Review, Survey
from surveyapp.planning.sampling import Unit
from surveyapp.planning.second_share import choose
from surveyapp.text import storable

MAX_SEED = 100


@dataclass(frozen=True)
class Design:
    """Two reviewers for each paper, or one with a share of the papers read twice."""

    reviewers: int = 2
    second_share: float = 0
    share_seed: str = ""

    def __post_init__(self) -> None:
        if self.reviewers not in Review.SEATS:
            raise Refused("A paper has 1 or 2 reviewers. A third opinion is the arbiter’s.")
        if not 0 <= self.second_share <= 1:
            raise Refused("The share that is read twice must be from 0 to 100%. As a number, 10% is 0.1.")
        if self.reviewers == 2 and self.second_share:
            raise Refused("With two reviewers every paper is read twice. Choose one reviewer, or leave out the share.")
        if len(self.share_seed) > MAX_SEED or storable(self.share_seed) != self.share_seed:
            raise Refused(f"A seed is plain text of at most {MAX_SEED} characters.")

    def __str__(self) -> str:
        if self.reviewers == 2:
            return "two reviewers for each paper"
        return f"one reviewer for each paper, with {self.second_share * 100:g}% read twice"

    @classmethod
    def of(cls, survey: Survey) -> Self:
        return cls(survey.reviewers, survey.second_share, survey.share_seed)


class Allotment(NamedTuple):
    """The fields of a paper that the design decides."""

    seats: int
    in_share: bool | None


def never_assigned() -> Q:
    return Q(~Exists(Review.objects.ever_seated().filter(paper=OuterRef("pk"))), revealed=False)


def allot(design: Design, free: QuerySet[Paper], decided: QuerySet[Paper]) -> dict[int, Allotment]:
    """Paper id -> what the design gives each `free` paper, so that with the `decided` ones the share is met.

    Final versions have a draw of their own: their reviewers know how the submitted version was read.
    """
    allotted = dict.fromkeys(free.values_list("pk", flat=True), Allotment(design.reviewers, None))
    if design.reviewers == 2:
        return allotted
    for version, which in (("submitted", Q(follows=None)), ("final", ~Q(follows=None))):
        included = which & Q(status=Paper.Status.INCLUDED)
        units = [
            Unit(pk, f"{key}:{year or ''}:{version}", (str(year),))
            for pk, key, year in free.filter(included).values_list("pk", "title_key", "year")
        ]
        earlier = decided.filter(included, in_share__isnull=False).values_list("year", "in_share")
        strata = [((str(year),), bool(in_share)) for year, in_share in earlier]
        chosen = choose(units, strata, design.second_share, design.share_seed)
        allotted |= {unit.id: Allotment(2, True) if unit.id in chosen else Allotment(1, False) for unit in units}
    return allotted
