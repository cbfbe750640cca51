"""What a survey already holds, as a ratings import needs to know it."""

from collections import defaultdict
from typing import NamedTuple

from surveyapp import access
from surveyapp.models import Conflict, Event, Membership, Outcome, Paper, Review, VenueSpelling
from surveyapp.models.outcomes import PLACEHOLDERS
from surveyapp.paper.record import Record
from surveyapp.queries.papers.import_plan import COMPARED, record_from


class StoredVerdict(NamedTuple):
    pk: int
    label: str
    note: str


class StoredOutcome(NamedTuple):
    pk: int
    final_label: str
    how: str
    first_label: str

    @property
    def is_placeholder(self) -> bool:
        return self.how in PLACEHOLDERS


def papers_to_join(member: Membership) -> list[tuple[int, Record]]:
    """A merged duplicate stands for its twin.

    A conflicted paper is there so that its rows are refused, not added. It has only its title, or a refusal would
    tell the member more about it.
    """
    papers = Paper.objects.filter(survey_id=member.survey_id, follows=None).order_by("pk")
    rows = list(papers.values("pk", "title_key", "status", "merged_into", *COMPARED))
    hidden = access.conflicted_ids(member)
    kept = [row for row in rows if row["status"] != Paper.Status.EXCLUDED and row["pk"] not in hidden]
    titles, dois = {(row["title_key"], row["year"]) for row in kept}, {row["doi"] for row in kept if row["doi"]}
    return [
        (row["merged_into"] or row["pk"], Record(row["title"]) if row["pk"] in hidden else record_from(row))
        for row in sorted(rows, key=lambda row: row["merged_into"] is not None)
        # A paper that was excluded by hand for being there twice must not make its twin ambiguous.
        if row["status"] != Paper.Status.EXCLUDED
        or row["merged_into"]
        or row["pk"] in hidden
        or not ((row["title_key"], row["year"]) in titles or row["doi"] in dois)
    ]


def merged_venues(member: Membership) -> dict[str, str]:
    return dict(VenueSpelling.objects.filter(survey_id=member.survey_id).values_list("spelling", "venue"))


class Stored:
    def __init__(self, member: Membership) -> None:
        survey = member.survey
        self.members = list(survey.members.filter(is_operator=False).select_related("merged_into"))
        self.conflicts = set(access.conflict_pairs(Conflict.objects.filter(member__survey=survey)))
        self.not_included = set(survey.papers.exclude(status=Paper.Status.INCLUDED).values_list("pk", flat=True))

        self.seats = dict(survey.papers.values_list("pk", "seats"))

        self.reviews: defaultdict[int | None, list[Review]] = defaultdict(list)  # by paper, the newest first
        for review in Review.objects.ever_seated().filter(paper__survey=survey).order_by("-pk"):
            self.reviews[review.paper_id].append(review)

        self.verdicts: defaultdict[int | None, dict[int, StoredVerdict]] = defaultdict(dict)  # by review, criterion
        verdicts = access.verdicts_to_import_against(member).values_list("review", "criterion", "pk", "label", "note")
        for review_id, criterion_id, *verdict in verdicts.iterator():
            self.verdicts[review_id][criterion_id] = StoredVerdict._make(verdict)

        self.outcomes: defaultdict[int | None, dict[int, StoredOutcome]] = defaultdict(dict)  # by paper, criterion
        outcomes = access.outcomes(member).values_list("paper", "criterion", *StoredOutcome._fields)
        for paper_id, criterion_id, *outcome in outcomes.iterator():
            self.outcomes[paper_id][criterion_id] = StoredOutcome._make(outcome)

        events = Event.objects.filter(survey=survey).order_by().distinct()
        self._saved = set(events.filter(kind=Event.Kind.VERDICT_SAVED).values_list("paper", "actor"))
        self.reopened = set(events.filter(kind=Event.Kind.REOPENED).values_list("outcome", flat=True))
        self.sent_to_fresh_review = set(events.filter(kind=Event.Kind.FRESH_REVIEW).values_list("paper", flat=True))
        self.with_imported_finals = set(events.filter(kind=Event.Kind.FINALS_IMPORTED).values_list("paper", flat=True))

    def seated(self, paper_id: int | None) -> list[Review]:
        return [review for review in self.reviews[paper_id] if review.ended_at is None]

    def only_imported(self, review: Review) -> bool:
        """An imported reviewer may since have joined, and gone on in the product."""
        return review.imported and (review.paper_id, review.reviewer_id) not in self._saved

    def has_blind_work(self, paper_id: int | None) -> bool:
        """Answers under a gate that ended closed do not count: an import never looks at them."""
        revealed = {pk for pk, outcome in self.outcomes[paper_id].items() if outcome.how != Outcome.How.WAITING}
        return any(
            self.verdicts[review.pk].keys() - revealed and not self.only_imported(review)
            for review in self.seated(paper_id)
        )
