"""A paper's feedback as its one comment in HotCRP.

The comment is known by its id, and by its last line where an answer was lost or the database is older than it.
"""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from surveyapp.actions.connections.turns import Turn
from surveyapp.jobs import rows as jobs
from surveyapp.models import SentComment, Survey
from surveyapp.services.failures import NotAllowed, Throttled
from surveyapp.services.hotcrp import Declined, TokenRefused
from surveyapp.services.transport import NotConnected

_EDITED_THERE = "Its comment was edited in HotCRP, and stays as it is. Delete it there to have it sent again."
_UNKNOWN = "An earlier comment may have arrived, and HotCRP does not list comments. Copy the feedback by hand."


class Fate(StrEnum):
    UNASKED = "unasked"  # until the dry run has come to it
    NEW = "new"
    UPDATE = "update"
    SAME = "same"
    HELD = "held"


@dataclass(frozen=True)
class Prospect:
    fate: Fate
    comment_id: int | None = None
    why: str = ""  # it is held


def digest_of(text: str) -> str:
    """HotCRP tidies white space."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()


def signed(feedback: str, survey: Survey) -> str:
    return f"{feedback.rstrip()}\n\n{_last_line(survey)}"


class FeedbackComment:
    def __init__(self, turn: Turn, submission_id: str, text: str) -> None:
        self.turn, self.submission_id, self.text, self.digest = turn, submission_id, text, digest_of(text)
        self.key: dict[str, Any] = {
            "survey": turn.member.survey,
            "site": turn.connection.site,
            "submission_id": submission_id,
        }

    def prospect(self) -> Prospect:
        """What sending would do now. It only reads."""
        sent = SentComment.objects.filter(**self.key).first()
        sent_id, comments = sent.comment_id if sent else None, self.turn.site.comments(self.submission_id)
        if comments is None and sent:
            if sent_id is None:
                return Prospect(Fate.HELD, why=_UNKNOWN)
            return Prospect(Fate.SAME if sent.digest == self.digest else Fate.UPDATE, sent_id)
        line = _last_line(self.turn.member.survey)
        ours = [each for each in comments or [] if each.id == sent_id] or [
            each for each in comments or [] if line in each.text and (each.for_administrators or each.is_own)
        ]
        if not ours:
            return Prospect(Fate.NEW, sent_id)  # with the id, in case it is only hidden from this token
        there, digest = ours[0], digest_of(ours[0].text)
        if digest == self.digest:
            return Prospect(Fate.SAME, there.id)
        if not there.for_administrators or (sent and digest != sent.digest):
            return Prospect(Fate.HELD, why=_EDITED_THERE)
        return Prospect(Fate.UPDATE, there.id)

    def send(self) -> Prospect:
        """Returns what was done. Raises `Declined`."""
        prospect = self.prospect()
        if prospect.fate == Fate.SAME:
            self._remember(prospect.comment_id)
        elif prospect.fate != Fate.HELD:
            self._remember(self._replaced(prospect.comment_id) or self._added())
        return prospect

    def _replaced(self, comment_id: int | None) -> int | None:
        try:
            return self.turn.site.comment(self.submission_id, self.text, comment_id) if comment_id else None
        except Declined as refusal:
            if refusal.status != 404:
                raise
            return None  # it was deleted there

    def _added(self) -> int:
        with jobs.saving(self.turn.job):
            self._remember(None)  # first, since the answer may never come
        try:
            return self.turn.site.comment(self.submission_id, self.text, None)
        except (Declined, NotAllowed, NotConnected, Throttled, TokenRefused):  # it surely did not arrive
            SentComment.objects.filter(**self.key).delete()
            raise

    def _remember(self, comment_id: int | None) -> None:
        SentComment.objects.update_or_create(**self.key, defaults={"comment_id": comment_id, "digest": self.digest})


def _last_line(survey: Survey) -> str:
    return f"(From Second Reader, survey {survey.slug}.)"
