"""Giving verdicts, submitting, and the reveal."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from surveyapp import access
from surveyapp.actions import states
from surveyapp.actions.history import event
from surveyapp.actions.outcomes import gating, revealing
from surveyapp.db.locks import lock_paper, lock_paper_of, require_open
from surveyapp.errors import Refused, Stale
from surveyapp.evidence.items import checked_evidence
from surveyapp.models import Criterion, Event, Membership, Outcome, Paper, Review, Verdict
from surveyapp.models.reviews import MAX_NOTE
from surveyapp.queries.reviews.gates import opened_by_settling
from surveyapp.queries.reviews.pending import asked_of, open_criteria
from surveyapp.text import storable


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
    lock_paper_of(review_id)
    review = _editable(member, review_id)
    asked = open_criteria(member, review).order_by()
    criterion = next(iter(asked.filter(pk=criterion_id)), None)
    if criterion is None:
        raise Refused("This criterion can no longer be answered: it is revealed or retired. Reload the page.")
    if revision not in (None, criterion.revision):
        raise Refused(f"The meaning of {criterion.code} has changed. Reload the page and answer it again.")
    label = criterion.answers.parse(label) if label.strip() else ""
    if len(note) > MAX_NOTE:
        raise Refused(f"A note can have at most {MAX_NOTE:,} characters; this one has {len(note):,}.")
    content = {"label": label, "note": storable(note), "evidence": checked_evidence(evidence or [])}

    pair: dict[str, Any] = {"review": review, "criterion": criterion, "revision": criterion.revision}
    verdict = next(iter(Verdict.objects.filter(**pair)), None) or Verdict(**pair, version=0)
    stored = {key: getattr(verdict, key) for key in content}
    if stored == content:  # also a retry whose first answer was lost on the way back
        return verdict
    if review.revealed_alone and verdict.pk and Outcome.objects.filter(first_verdict=verdict).exists():
        raise Refused(f"Your verdict on {criterion.code} has been revealed, so it cannot change.")
    if verdict.version != version:
        raise Stale(f"Your verdict on {criterion.code} was changed elsewhere.", {**stored, "version": verdict.version})
    for key, value in content.items():
        setattr(verdict, key, value)
    verdict.version += 1
    verdict.stands = False
    verdict.save()
    text = f"saved a verdict on {criterion.code}"
    event(member, Event.Kind.VERDICT_SAVED, text, paper_id=review.paper_id, audience=Event.Audience.ACTOR).save()
    return verdict


@transaction.atomic
def submit(member: Membership, review: Review) -> bool:
    """Returns whether this was the last submission, and so the reveal. Submitting twice changes nothing."""
    paper = lock_paper(member, review.paper_id, chair=False)
    review = access.own_review_or_404(member, review.pk)
    criteria = list(open_criteria(member, review))
    if review.submitted_at or not criteria:
        return False
    _editable(member, review.pk)
    mine = {verdict.criterion_id: verdict for verdict in access.own_verdicts(member, review).exclude(label="")}
    asked = asked_of(criteria, {pk: verdict.label for pk, verdict in mine.items()})
    if missing := [criterion.code for criterion in asked if criterion.pk not in mine]:
        raise Refused(f"Answer {', '.join(missing)} before you submit.")
    if member.survey.require_reason and (bare := [c.code for c in asked if _lacks_reason(c, mine[c.pk])]):
        raise Refused(f"This survey asks for a note or a quote on {', '.join(bare)}. Add one before you submit.")

    _mark_hidden([mine[each.pk] for each in criteria if each.pk in mine], {each.pk for each in asked})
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


def _mark_hidden(verdicts: list[Verdict], asked_ids: set[int]) -> None:
    """An answer that a changed gate hides stays in the draft, and is never revealed."""
    wrong = [verdict for verdict in verdicts if verdict.hidden == (verdict.criterion_id in asked_ids)]
    for verdict in wrong:
        verdict.hidden = not verdict.hidden
    Verdict.objects.bulk_update(wrong, ["hidden"])


def _editable(member: Membership, review_id: int) -> Review:
    """The review as it is under the lock, if its verdicts may still change."""
    reviews = access.own_reviews(member).select_related("paper__survey")
    needed = "calibration", "submitted_at", "revealed_alone", "paper__survey__closed_at"
    review = access.one_or_404(reviews.only(*needed), pk=review_id)
    require_open(review.paper.survey)
    if review.calibration and review.calibration.closed_at:
        raise Refused("This calibration round is closed.")
    if review.submitted_at:
        raise Refused("You have submitted this review. Until the reveal, you can take it back to change it.")
    return review


def _lacks_reason(criterion: Criterion, verdict: Verdict) -> bool:
    return criterion.answers.show(verdict.label).affected and not (verdict.note.strip() or verdict.evidence)


def _record_event(member: Membership, paper: Paper, kind: Event.Kind, text: str) -> None:
    event(member, kind, text, paper_id=paper.pk, audience=Event.Audience.PAPER).save()
