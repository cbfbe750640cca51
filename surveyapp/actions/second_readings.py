"""A second reviewer for a paper that has one seat, before or after its reveal.

A revealed paper's outcomes are superseded, so that it is blind again everywhere, like any paper that waits for its
second submission. The first review stays as it was submitted.
"""

from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from surveyapp.actions import assignments, reviews, states
from surveyapp.actions.history import event
from surveyapp.actions.outcomes import gating, revealing
from surveyapp.db.locks import lock_paper
from surveyapp.errors import Refused
from surveyapp.models import Criterion, Event, Membership, Outcome, Paper, Review, Survey
from surveyapp.queries import second_readings
from surveyapp.queries.reviews.pending import asked_of


@transaction.atomic
def add(member: Membership, paper: Paper, reviewer: Membership) -> Review:
    """Adding the same reviewer again changes nothing."""
    paper = lock_paper(member, paper.pk)
    if added := Review.objects.seated().filter(paper=paper, seat=2, reviewer=reviewer).first():
        return added
    if obstacle := second_readings.obstacle(paper):
        raise Refused(obstacle)
    if paper.revealed:
        _hold_first_review(paper)
        gating.start_afresh(Outcome.objects.filter(paper=paper))
    Paper.objects.filter(pk=paper.pk).update(seats=2)
    Survey.objects.filter(pk=paper.survey_id).update(had_single_papers=True)
    text = "added {subject} as a second reviewer" + (", after the reveal" if paper.revealed else "")
    event(member, Event.Kind.SECOND_SEAT_ADDED, text, paper_id=paper.pk, subject=reviewer).save()
    return assignments.assign(member, paper, reviewer, seat=2)


@transaction.atomic
def call_off(member: Membership, paper: Paper) -> None:
    """Back to one seat, and to the outcomes that the paper had. The second reviewer's draft is kept."""
    paper = lock_paper(member, paper.pk)
    if paper.seats == 1:
        return
    if not second_readings.can_be_called_off(paper):
        raise Refused("Only a second reading that a chair added can be called off, and only until its reveal.")
    assignments.unseat(member, Review.objects.seated().filter(paper=paper, seat=2))
    Paper.objects.filter(pk=paper.pk).update(seats=1)
    event(member, Event.Kind.SECOND_SEAT_REMOVED, "called off the second reading", paper_id=paper.pk).save()
    _bring_back_outcomes(paper)
    states.refresh_one(paper.pk)
    paper.refresh_from_db()
    _resume_first_review(member, paper)


def _hold_first_review(paper: Paper) -> None:
    first = Review.objects.seated().get(paper=paper)
    criteria = list(Criterion.objects.active().filter(survey_id=paper.survey_id))
    first.revealed_alone = True
    if _has_answered(first, criteria):
        first.submitted_at = first.submitted_at or timezone.now()
    else:  # they corrected a gate after the reveal, and were never asked something behind their first answer
        first.submitted_at, first.sent_back = None, True
    first.save()


def _has_answered(review: Review, criteria: list[Criterion]) -> bool:
    (labels,) = revealing.submitted_labels([review], criteria)
    return all(criterion.pk in labels for criterion in asked_of(criteria, labels))


def _bring_back_outcomes(paper: Paper) -> None:
    """But not those whose criterion has changed its meaning since."""
    alone = Outcome.objects.filter(
        paper=paper, first_verdict__review__revealed_alone=True, revision=F("criterion__revision")
    )
    latest = alone.values("criterion").annotate(latest=Max("pk")).values_list("latest", flat=True)
    Outcome.objects.filter(pk__in=list(latest)).update(superseded_at=None, behind_gate=False)
    Review.objects.filter(paper=paper).update(revealed_alone=False)
    gating.follow_recheck(paper)


def _resume_first_review(member: Membership, paper: Paper) -> None:
    """What it has submitted and no outcome answers is revealed now. What it has not answered is asked."""
    first = Review.objects.seated().filter(paper=paper, submitted_at__isnull=False).first()
    answered = Outcome.objects.standing().filter(paper=paper).values("criterion")
    criteria = list(Criterion.objects.active().filter(survey_id=paper.survey_id).exclude(pk__in=answered))
    if first and criteria:
        if _has_answered(first, criteria):
            reviews.reveal(member, paper, [first], criteria)
        else:
            Review.objects.filter(pk=first.pk).update(submitted_at=None, sent_back=True)
