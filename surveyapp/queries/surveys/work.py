"""What awaits a member: reviews, rechecks, disputes and arbitrations."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, F, Q

from surveyapp import access
from surveyapp.models import Criterion, Membership, Outcome, Paper, Review
from surveyapp.models.reviews import ReviewQuerySet
from surveyapp.queries import eligibility, votes
from surveyapp.queries.outcomes.disputes import disputed_papers, reviewed_by, waiting_for_a_chair
from surveyapp.queries.reviews.drafts import answered_counts
from surveyapp.queries.reviews.gates import in_second_phase
from surveyapp.queries.reviews.pending import counted, queue
from surveyapp.text import listing, plural

SHOWN = 100
# The kinds of task other than a plain review, and what one and several of them are called.
_UNUSUAL = {
    "Recheck": ("recheck", "rechecks"),
    "Calibration": ("calibration", "calibrations"),
    "Further questions": ("set of further questions", "sets of further questions"),
}


@dataclass(frozen=True)
class Task:
    review: Review
    kind: str
    answered: int
    to_answer: int


@dataclass(frozen=True)
class Work:
    member: Membership
    tasks: list[Task]  # the first `SHOWN`
    reviews: int
    disputes: int  # those where it is the member's move
    arbitrations: int
    for_chair: int  # papers that need an arbiter or a chair's decision
    candidates: int  # papers to screen
    differences: int = 0  # in screening
    ineligible: int = 0  # papers that wait for the member to confirm it

    @property
    def kinds(self) -> str:
        """Such as "2 rechecks and 1 calibration", for the tasks that are not plain reviews."""
        counts = Counter(task.kind for task in self.tasks if task.kind in _UNUSUAL)
        return listing([plural(count, *_UNUSUAL[kind]) for kind, count in counts.items()])

    @property
    def total(self) -> int:
        choosing = self.candidates + self.differences + self.ineligible
        return self.reviews + self.disputes + self.arbitrations + self.for_chair + choosing


def work_of(member: Membership) -> Work:
    if member.survey.closed_at:
        return Work(member, [], 0, 0, 0, 0, 0)
    has_reviews = member.reviews.exists()  # many chairs have none
    first = list(queue(member).select_related("paper").defer("paper__abstract")[:SHOWN]) if has_reviews else []
    moves = []
    if has_reviews or member.arbitrated.exists():
        mine = disputed_papers(member).filter(reviewed_by(member.pk) | Q(arbiter=member))  # never both
        moves = list(mine.order_by().values_list("arbiter", "my_move", "called"))  # type: ignore[misc]
    has_candidates = member.survey.papers.filter(status=Paper.Status.CANDIDATE).exists()
    return Work(
        member,
        tasks=_tasks(member, first) if first else [],
        reviews=queue(member).count() if len(first) == SHOWN else len(first),
        disputes=sum(my_move for arbiter, my_move, _ in moves if arbiter != member.pk),
        arbitrations=sum(called for arbiter, _, called in moves if arbiter == member.pk),
        for_chair=waiting_for_a_chair(member) if member.is_chair else 0,
        candidates=votes.to_screen(member).count() if has_candidates else 0,
        differences=votes.to_settle(member).count() if has_candidates else 0,
        ineligible=eligibility.to_confirm(member).count(),
    )


def submitted_reviews(member: Membership) -> ReviewQuerySet:
    """The member's reviews that ask no more answers of them, latest first."""
    done = counted(access.own_reviews(member)).exclude(pk__in=queue(member).values("pk"))
    return done.select_related("paper").order_by(F("submitted_at").desc(nulls_last=True), "pk")


def _tasks(member: Membership, reviews: list[Review]) -> list[Task]:
    criteria = Criterion.objects.active().filter(survey_id=member.survey_id).count()
    answered = answered_counts(reviews, open_only=True)
    outcomes = Outcome.objects.current().filter(paper__in=[review.paper_id for review in reviews])
    revealed = dict(outcomes.values_list("paper").annotate(Count("pk")))
    opened = in_second_phase(revealed)
    tasks = []
    for review in reviews:
        closed = 0 if review.calibration_id else revealed.get(review.paper_id, 0)
        if closed:
            kind = "Further questions" if review.paper_id in opened else "Recheck"
        else:
            kind = "Calibration" if review.calibration_id else "Review"
        tasks.append(Task(review, kind, answered.get(review.pk, 0), criteria - closed))
    return tasks
