"""What a ratings import would change: the result of `plan`, which `store` carries out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from surveyapp.actions.outcomes.revealing import PlannedOutcome
from surveyapp.formats.ratings.messages import Place
from surveyapp.imports.ratings.joining import RatedPaper
from surveyapp.models import Criterion, Membership, Outcome, Review

TOTALS = {
    "papers": "Papers in the file",
    "papers_added": "Papers added",
    "papers_unchanged": "Papers unchanged",
    "reviewers_added": "Reviewers added",
    "reviews_submitted": "Submitted reviews",
    "reviews_drafted": "Drafts",
    "verdicts": "Verdicts",
    "agreed": "Pairs agreed",
    "final_labels": "Other final labels",
    "disputes": "Disputes",
}


@dataclass(eq=False)
class Seat:
    """A review as the import leaves it. Dictionaries here and below are by criterion id."""

    review: Review  # unsaved if it is new
    labels: dict[int, str]
    new: dict[int, tuple[str, str]] = field(default_factory=dict)  # label and note
    filled: dict[int, str] = field(default_factory=dict)  # verdict id -> label, where only a note was stored
    complete: bool = False
    is_asked_more: bool = False  # by a gate that ended open

    @property
    def changes(self) -> bool:
        return bool(self.new or self.filled or self.review.pk is None)


@dataclass
class PaperPlan:
    rated: RatedPaper
    seats: list[Seat] = field(default_factory=list)
    was_revealed: bool = False
    reveals: dict[int, PlannedOutcome] = field(default_factory=dict)
    settles: dict[int, tuple[str, str]] = field(default_factory=dict)  # outcome id -> final label and reason
    seat_count: int = len(Review.SEATS)
    gets_second_seat: bool = False
    superseded: list[int] = field(default_factory=list)  # a single reviewer's outcomes, now that there is a pair
    outdated_placeholders: list[int] = field(default_factory=list)

    @property
    def changed_seats(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.changes]

    @property
    def changes(self) -> bool:
        return bool(self.rated.id is None or self.changed_seats or self.reveals or self.settles)


@dataclass
class Plan:
    criteria: Sequence[Criterion]
    papers: list[PaperPlan]
    new_members: list[Membership]
    warnings: list[str]
    reviewers: dict[str, Membership] = field(default_factory=dict)  # by casefolded name in the file

    @property
    def rated(self) -> list[RatedPaper]:
        return [paper.rated for paper in self.papers]

    def summary(self) -> dict[str, int]:
        seats = [seat for paper in self.papers for seat in paper.changed_seats]
        outcomes = Counter(planned.how for paper in self.papers for planned in paper.reveals.values())
        other_finals = sum(outcomes[how] for how in (Outcome.How.IMPORTED, Outcome.How.SINGLE, Outcome.How.KEPT))
        submitted = sum(seat.complete for seat in seats)
        return {
            "papers": len(self.papers),
            "papers_added": sum(paper.rated.id is None for paper in self.papers),
            "papers_unchanged": sum(not paper.changes for paper in self.papers),
            "reviewers_added": len(self.new_members),
            "reviews_submitted": submitted,
            "reviews_drafted": len(seats) - submitted,
            "verdicts": sum(len(seat.filled) + sum(bool(label) for label, _ in seat.new.values()) for seat in seats),
            "agreed": outcomes[Outcome.How.AGREED],
            "final_labels": other_finals + sum(len(paper.settles) for paper in self.papers),
            "disputes": outcomes[PlannedOutcome.dispute().how],
        }

    def foreseen(self) -> dict[str, int]:
        """The summary for a preview. How a row compares with a stored review is secret until the reveal."""
        blind = any(
            criterion not in seat.new
            for paper in self.papers
            for seat in paper.seats
            for criterion in paper.reveals.keys() & seat.labels.keys()
        )
        hidden = ("agreed", "final_labels", "disputes") if blind else ()
        return {key: count for key, count in self.summary().items() if key not in hidden}


class RowRefused(Exception):
    def __init__(self, place: Place, message: str) -> None:
        self.problem = place.problem(message)
