"""A paper's state, derived in one place from its reviews and outcomes."""

import uuid
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Case, Exists, F, OuterRef, QuerySet, Subquery, Value, When
from django.utils import timezone

from surveyapp.db.expressions import count_of
from surveyapp.models import Criterion, Outcome, Paper, Review, Verdict
from surveyapp.models.outcomes import PLACEHOLDERS
from surveyapp.queries.assignments import has_vacancy
from surveyapp.queries.outcomes.flaws import counted_as_flaw


def refresh(papers: QuerySet[Paper]) -> None:
    """Stores the derived fields. Needed after any change to these papers' seats, outcomes or checklist."""
    papers.update(**derived(papers), outcomes_stamp=uuid.uuid4())


def derived(papers: QuerySet[Paper]) -> dict[str, Any]:
    """What each derived field of these papers should hold."""
    checklist = list(Criterion.objects.active().filter(survey__in=papers.values("survey")))
    outcomes = Outcome.objects.current().filter(paper=OuterRef("pk"))
    disputes = outcomes.disputes()
    answered = Outcome.objects.standing().filter(paper=OuterRef(OuterRef("pk")), criterion=OuterRef("pk"))
    revealed = Exists(outcomes)
    awaits_verdicts = Exists(Criterion.objects.active().filter(~Exists(answered), survey=OuterRef("survey")))
    high_impact = [criterion for criterion in checklist if criterion.high_impact]
    return {
        "flawed": _flaws(checklist, flawed_only=True),
        "affected": _flaws(checklist, flawed_only=False),
        "high_impact_flawed": _flaws(high_impact, flawed_only=True),
        "high_impact_affected": _flaws(high_impact, flawed_only=False),
        "revealed": revealed,
        "awaits_verdicts": awaits_verdicts,
        "in_results": revealed & ~Exists(disputes.filter(recheck=False)),
        "state": Case(
            When(Exists(disputes), then=Value(Paper.State.RECONCILING)),
            When(revealed & ~awaits_verdicts, then=Value(Paper.State.FINAL)),
            When(has_vacancy(), then=Value(Paper.State.UNASSIGNED)),
            When(revealed, then=Value(Paper.State.RECHECKING)),
            default=Value(Paper.State.REVIEWING),
        ),
    }


def _flaws(criteria: Iterable[Criterion], flawed_only: bool) -> Subquery | Value:
    flaw = counted_as_flaw(criteria, flawed_only)
    return count_of(Outcome.objects.filter(flaw, paper=OuterRef("pk"))) if flaw else Value(0)


def refresh_one(paper_id: int) -> None:
    refresh(Paper.objects.filter(pk=paper_id))


def send_back(criterion: Criterion) -> None:
    """Ask for this criterion again, blind, after it was added, restored or changed its meaning.

    The caller has locked the survey's papers, and refreshes them afterwards.
    """
    supersede_outdated([criterion])
    submitted = Review.objects.filter(paper__survey_id=criterion.survey_id, submitted_at__isnull=False)
    answered = Outcome.objects.standing().filter(criterion=criterion).values("paper")
    submitted.seated().exclude(paper__in=answered).update(submitted_at=None, sent_back=True)

    in_open_rounds = submitted.filter(calibration__isnull=False, calibration__closed_at=None)  # a leaver's may resume
    given = Verdict.objects.filter(review__in=in_open_rounds, revision=F("criterion__revision"))
    given.filter(criterion__retired_at=None).exclude(criterion=criterion).update(stands=True)
    in_open_rounds.update(submitted_at=None, sent_back=True)


def supersede_outdated(criteria: Sequence[Criterion]) -> None:
    outdated = Outcome.objects.standing().filter(criterion__in=criteria).exclude(revision=F("criterion__revision"))
    outdated.filter(how__in=PLACEHOLDERS).delete()
    outdated.update(superseded_at=timezone.now())
