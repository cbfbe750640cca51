"""Giving verdicts, submitting, and the reveal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone

from surveyapp import access
from surveyapp.actions import states
from surveyapp.actions.drafts import Change, Draft, Saved
from surveyapp.actions.history import event
from surveyapp.actions.outcomes import gating, revealing
from surveyapp.db.locks import lock_paper, lock_paper_of, lock_survey, require_open
from surveyapp.errors import Refused
from surveyapp.models import Criterion, Event, Membership, Paper, Review, Verdict
from surveyapp.queries.reviews.gates import opened_by_settling

CHECKLIST_CHANGED = "The checklist has changed while you were working. Reload the page to see what is left."


@dataclass(frozen=True)
class Submission:
    review: Review
    saves: list[Saved | Refused]  # what became of each change
    refusal: Refused | None = None  # why the review was not submitted
    revealed: bool = False


@transaction.atomic
def save_verdict(
    member: Membership,
    review_id: int,
    criterion_id: int,
    *,
    label: str,
    note: str = "",
    evidence: Any = None,
    version: int,
    revision: int | None = None,
) -> Verdict:
    """Store a whole verdict. `version` is the one that was edited, 0 for none; `revision` is the wording answered."""
    draft = _draft_to_save(member, review_id, [criterion_id])
    verdict = draft.apply(Change(criterion_id, revision, version, label, note, evidence or []))
    draft.store()
    return verdict


@transaction.atomic
def save_verdicts(member: Membership, review_id: int, changes: Sequence[Change]) -> list[Saved | Refused]:
    """Stores the changes in their order, and says what became of each. One that is refused holds up no other."""
    return _draft_to_save(member, review_id, [change.criterion_id for change in changes]).save(changes)


@transaction.atomic
def save_and_submit(
    member: Membership, review_id: int, changes: Sequence[Change], *, are_all_rows: bool = False
) -> Submission:
    """Like `save_verdicts`, and submits if none was refused. What was saved stays, even if the submission is refused.

    `are_all_rows` says that the changes are all that the reviewer's page shows: no other answer may be submitted.
    """
    draft = _draft_to_submit(member, review_id)
    review, saves = draft.review, draft.save(changes)
    if refusal := next((save for save in saves if isinstance(save, Refused)), None):
        return Submission(review, saves, refusal)
    if _is_handed_in(draft):
        return Submission(review, saves)
    shown = {(change.criterion_id, change.revision) for change in changes}
    if are_all_rows and any((each.pk, each.revision) not in shown for each in draft.criteria.values()):
        return Submission(review, saves, Refused(CHECKLIST_CHANGED))
    try:
        draft.hand_in()
    except Refused as incomplete:
        return Submission(review, saves, incomplete)
    return Submission(review, saves, revealed=_record_submission(member, draft))


@transaction.atomic
def submit(member: Membership, review: Review) -> bool:
    """Returns whether this was the last submission, and so the reveal. Submitting twice changes nothing."""
    draft = _draft_to_submit(member, review.pk)
    if _is_handed_in(draft):
        return False
    draft.hand_in()
    return _record_submission(member, draft)


@transaction.atomic
def take_back(member: Membership, review: Review) -> None:
    paper = lock_paper(member, review.paper_id, chair=False)
    review = access.own_review_or_404(member, review.pk)
    is_over = bool(review.calibration.closed_at) if review.calibration else not paper.awaits_verdicts
    if is_over:
        raise Refused("This review is revealed, so it cannot be taken back. You can reopen a final label instead.")
    if review.awaits_second_reading:
        raise Refused("This review has been revealed, so it cannot be taken back while a second reviewer reads.")
    if review.calibration_id or not paper.revealed:  # the whole review, not only its recheck
        Review.objects.filter(pk=review.pk).update(sent_back=False)
        Verdict.objects.filter(review=review, stands=True).update(stands=False)
    if review.submitted_at:
        Review.objects.filter(pk=review.pk).update(submitted_at=None)
        if review.calibration_id:
            event(member, Event.Kind.TAKEN_BACK, "took a calibration review back", paper_id=paper.pk).save()
        else:
            _record_event(member, paper, Event.Kind.TAKEN_BACK, "took a submission back")


def reveal(member: Membership, paper: Paper, reviews: list[Review], criteria: list[Criterion]) -> None:
    """A step of actions that hold the paper's lock, once each of its seats has answered these criteria."""
    outcomes = revealing.reveal_submitted(reviews, criteria, recheck=paper.revealed).outcomes
    if paper.revealed:
        gating.follow_recheck(paper)
    states.refresh_one(paper.pk)
    what = "the review" if paper.seats == 1 else "the pair"
    _record_event(member, paper, Event.Kind.REVEALED, f"completed {what}: {revealing.tally(outcomes.values())}")


def _what_is_submitted(paper: Paper, criteria: list[Criterion]) -> str:
    if not paper.revealed:
        return "a review"
    return "the answers that a gate opened" if opened_by_settling(paper, criteria) else "a recheck"


def _draft_to_save(member: Membership, review_id: int, criterion_ids: list[int]) -> Draft:
    lock_paper_of(review_id)
    reviews = access.own_reviews(member).select_related("paper__survey")
    needed = "calibration", "submitted_at", "revealed_alone", "paper__revealed", "paper__survey__closed_at"
    review = access.one_or_404(reviews.only(*needed), pk=review_id)
    require_open(review.paper.survey)
    return Draft(member, review, only=criterion_ids)


def _draft_to_submit(member: Membership, review_id: int) -> Draft:
    lock_survey(member, chair=False)
    lock_paper_of(review_id)
    return Draft(member, access.own_review_or_404(member, review_id))


def _is_handed_in(draft: Draft) -> bool:
    return bool(draft.review.submitted_at or not draft.criteria)


def _record_submission(member: Membership, draft: Draft) -> bool:
    """Reveals the paper if this was its last, and says whether it did."""
    review, paper, criteria = draft.review, draft.review.paper, list(draft.criteria.values())
    review.submitted_at = timezone.now()
    review.saw_pointers |= member.survey.evidence_finder
    review.save(update_fields=["submitted_at", "saw_pointers"])
    if review.calibration_id:
        event(member, Event.Kind.SUBMITTED, "submitted a calibration review", paper_id=paper.pk).save()
        return False
    _record_event(member, paper, Event.Kind.SUBMITTED, f"submitted {_what_is_submitted(paper, criteria)}")
    submitted = list(Review.objects.seated().filter(paper=paper, submitted_at__isnull=False).order_by("seat"))
    if len(submitted) < paper.seats:
        return False
    reveal(member, paper, submitted, criteria)
    return True


def _record_event(member: Membership, paper: Paper, kind: Event.Kind, text: str) -> None:
    event(member, kind, text, paper_id=paper.pk, audience=Event.Audience.PAPER).save()
