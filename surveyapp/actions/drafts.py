"""Changing a review's verdicts: a step of the actions in `reviews`, which hold the paper's lock."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from surveyapp import access
from surveyapp.actions.history import event
from surveyapp.errors import Refused, Stale
from surveyapp.evidence.items import checked_evidence
from surveyapp.models import Criterion, Event, Membership, Outcome, Review, Verdict
from surveyapp.models.reviews import MAX_NOTE
from surveyapp.queries.reviews.pending import asked_of, open_criteria
from surveyapp.text import storable

CONTENT = ("label", "note", "evidence")


class NotEditable(Refused):
    """It is about the whole review, and so holds for every change."""


class Change(NamedTuple):
    """A whole verdict, to take the place of the stored one."""

    criterion_id: int
    revision: int | None  # the wording that was answered; None for today's
    version: int  # the one that was edited; 0 for none
    label: str
    note: str
    evidence: Any = None  # None keeps what is stored


class Saved(NamedTuple):
    version: int
    label: str  # as it is stored


class Draft:
    """A member's own review, read once. Changes are checked one by one, and stored together."""

    def __init__(self, member: Membership, review: Review, only: Sequence[int] | None = None) -> None:
        """`only` names the criteria that matter, where the review is not to be submitted."""
        # The review was read under its paper's lock, and a paper that is not revealed has no outcome to look for.
        criteria = open_criteria(member, review) if review.paper.revealed else access.criteria(member).active()
        verdicts = Verdict.objects.filter(review=review)
        if only is not None:
            criteria, verdicts = criteria.filter(pk__in=only).order_by(), verdicts.filter(criterion__in=only)
        self.member, self.review = member, review
        self.criteria = {criterion.pk: criterion for criterion in criteria}
        self._verdicts = {(verdict.criterion_id, verdict.revision): verdict for verdict in verdicts}
        self._changed: list[Verdict] = []

    def save(self, changes: Sequence[Change]) -> list[Saved | Refused]:
        """Says what became of each change. One that is refused holds up no other."""
        saves: list[Saved | Refused] = []
        for change in changes:
            try:
                verdict = self.apply(change)
                saves.append(Saved(verdict.version, verdict.label))
            except Refused as refusal:
                saves.append(self._stored_already(change) or refusal)
        self.store()
        return saves

    def apply(self, change: Change) -> Verdict:
        """The verdict as `store` will leave it."""
        self._require_editable()
        criterion = self.criteria.get(change.criterion_id)
        if criterion is None:
            raise Refused("This criterion can no longer be answered: it is revealed or retired. Reload the page.")
        if change.revision not in (None, criterion.revision):
            raise Refused(f"The meaning of {criterion.code} has changed. Reload the page and answer it again.")
        old = self._verdict(criterion.pk, criterion.revision)
        content, stored = _checked(change, criterion, old), _content(old)
        if stored == content:  # also a retry whose first answer was lost on the way back
            return old
        if self.review.revealed_alone and old.pk and Outcome.objects.filter(first_verdict=old).exists():
            raise Refused(f"Your verdict on {criterion.code} has been revealed, so it cannot change.")
        if old.version != change.version:
            raise Stale(f"Your verdict on {criterion.code} was changed elsewhere.", {**stored, "version": old.version})
        pair = {"review": self.review, "criterion": criterion, "revision": criterion.revision}
        new = Verdict(**pair, **content, version=old.version + 1, hidden=old.hidden, stands=False)
        self._verdicts[criterion.pk, criterion.revision] = new
        self._changed.append(new)
        return new

    def store(self) -> None:
        latest = {verdict.criterion_id: verdict for verdict in self._changed}
        Verdict.objects.bulk_create(
            latest.values(),
            update_conflicts=True,
            unique_fields=["review", "criterion", "revision"],
            update_fields=[*CONTENT, "version", "stands"],
        )
        Event.objects.bulk_create(map(self._event, self._changed))
        self._changed = []

    def hand_in(self) -> None:
        """Refuses a review that is not complete. An answer that a changed gate hides stays, and is never revealed."""
        self._require_editable()
        criteria = list(self.criteria.values())
        verdicts = (self._verdicts.get((criterion.pk, criterion.revision)) for criterion in criteria)
        mine = {verdict.criterion_id: verdict for verdict in verdicts if verdict and verdict.label}
        asked = asked_of(criteria, {pk: verdict.label for pk, verdict in mine.items()})
        if missing := [criterion.code for criterion in asked if criterion.pk not in mine]:
            raise Refused(f"Answer {', '.join(missing)} before you submit.")
        if self.member.survey.require_reason and (bare := [c.code for c in asked if _lacks_reason(c, mine[c.pk])]):
            raise Refused(f"This survey asks for a note or a quote on {', '.join(bare)}. Add one before you submit.")
        asked_ids = {criterion.pk for criterion in asked}
        wrong = [verdict for verdict in mine.values() if verdict.hidden == (verdict.criterion_id in asked_ids)]
        for verdict in wrong:
            verdict.hidden = not verdict.hidden
        Verdict.objects.bulk_update(wrong, ["hidden"])

    def _require_editable(self) -> None:
        if self.review.calibration and self.review.calibration.closed_at:
            raise NotEditable("This calibration round is closed.")
        if self.review.submitted_at:
            raise NotEditable("You have submitted this review. Until the reveal, you can take it back to change it.")

    def _verdict(self, criterion_id: int, revision: int) -> Verdict:
        """The stored one, or a blank one."""
        return self._verdicts.get((criterion_id, revision)) or Verdict(
            review=self.review, criterion_id=criterion_id, revision=revision, version=0, hidden=False, stands=False
        )

    def _stored_already(self, change: Change) -> Saved | None:
        """A change whose answer was lost comes again, perhaps after the submission or the reveal that it led to."""
        verdict = self._verdict(change.criterion_id, change.revision or 0)
        label, stored = change.label, _content(verdict)
        if verdict.version and label != verdict.label:
            with suppress(Refused):
                label = verdict.criterion.answers.parse(label)
        evidence = verdict.evidence if change.evidence is None else change.evidence
        if stored != {"label": label, "note": storable(change.note), "evidence": evidence}:
            return None
        return Saved(verdict.version, verdict.label)

    def _event(self, verdict: Verdict) -> Event:
        text, paper_id = f"saved a verdict on {verdict.criterion.code}", self.review.paper_id
        return event(self.member, Event.Kind.VERDICT_SAVED, text, paper_id=paper_id, audience=Event.Audience.ACTOR)


def _content(verdict: Verdict) -> dict[str, Any]:
    return {key: getattr(verdict, key) for key in CONTENT}


def _checked(change: Change, criterion: Criterion, old: Verdict) -> dict[str, Any]:
    label = criterion.answers.parse(change.label) if change.label.strip() else ""
    if len(change.note) > MAX_NOTE:
        raise Refused(f"A note can have at most {MAX_NOTE:,} characters; this one has {len(change.note):,}.")
    evidence = old.evidence if change.evidence is None else checked_evidence(change.evidence)
    return {"label": label, "note": storable(change.note), "evidence": evidence}


def _lacks_reason(criterion: Criterion, verdict: Verdict) -> bool:
    return criterion.answers.show(verdict.label).affected and not (verdict.note.strip() or verdict.evidence)
