"""Storing a chair's edits to the feedback for authors."""

from django.db import transaction
from django.utils import timezone

from surveyapp.actions.history import event
from surveyapp.db.locks import lock_paper
from surveyapp.errors import Refused, Stale
from surveyapp.models import Event, FeedbackEdit, Membership, Paper
from surveyapp.queries.committees.stored_feedback import PaperFeedback, feedback_of_paper
from surveyapp.text import storable

MAX_FEEDBACK = 200_000  # characters


@transaction.atomic
def save_feedback(member: Membership, paper_id: int, text: str, *, version: int, labels_stamp: str = "") -> None:
    """Stores the text as right for the final labels. Saving an outdated edit unchanged therefore clears its flag.

    `labels_stamp` is that of the feedback which the chair read, and refuses a text written for other labels.
    """
    current = feedback_of_paper(member, lock_paper(member, paper_id))
    text = _checked(text)
    if current.paper.merged_into_id:
        raise Refused("This paper was merged into another, whose feedback goes to the authors. Copy your text there.")
    if not current.finished:
        raise Refused("Feedback can be saved once this paper’s reviews are in and no dispute is left.")
    if current.edit and current.edit.text == text and not current.outdated:
        return
    _require_version(current, version)
    if labels_stamp not in ("", current.labels_stamp):
        raise _stale(current, "The final labels changed while you were writing. Check your text, then save it again.")
    _store(member, current, text, "edited the feedback for authors")


@transaction.atomic
def discard_feedback(member: Membership, paper_id: int, *, version: int) -> None:
    """Goes back to the generated text."""
    current = feedback_of_paper(member, lock_paper(member, paper_id))
    if current.edit:
        _require_version(current, version)
        _store(member, current, "", "discarded the edits to the feedback for authors")


def pass_feedback_on(paper: Paper, *, to: Paper) -> None:
    """A step of making two papers one. An edit that `to` has already wins, and the other stays where it is."""
    own = FeedbackEdit.objects.filter(paper=to).first()
    edit = FeedbackEdit.objects.filter(paper=paper).exclude(text="").first()
    if edit and not (own and own.text):
        edit.pk, edit.paper, edit.version = (own.pk, to, own.version + 1) if own else (None, to, 1)
        edit.save()


def _checked(text: str) -> str:
    text = storable(text).strip()
    if not text:
        raise Refused("The feedback is empty. Write a text, or discard the edits to get the generated one.")
    if len(text) > MAX_FEEDBACK:
        raise Refused(f"Feedback can have at most {MAX_FEEDBACK:,} characters; this has {len(text):,}.")
    return text + "\n"


def _require_version(current: PaperFeedback, version: int) -> None:
    if current.version != version:
        raise _stale(current, "This feedback was edited while you were working. Compare the two texts, then try again.")


def _stale(current: PaperFeedback, message: str) -> Stale:
    return Stale(message, {"version": current.version, "labels_stamp": current.labels_stamp, "text": current.text})


def _store(member: Membership, current: PaperFeedback, text: str, told: str) -> None:
    values = {
        "text": text,
        "labels": current.generated.labels if text else {},
        "editor": member,
        "edited_at": timezone.now(),
        "version": current.version + 1,
    }
    FeedbackEdit.objects.update_or_create(paper=current.paper, defaults=values)
    # With a subject it is kept from a chair who reads the paper second, and may not learn that it was read before.
    event(member, Event.Kind.FEEDBACK_EDITED, told, paper_id=current.paper.pk, subject=member).save()
