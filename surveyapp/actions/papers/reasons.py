"""The reason that a person gives for a paper's status."""

from surveyapp.actions.papers.editing import checked_text
from surveyapp.models import Paper
from surveyapp.queries.screening import DUPLICATE


def checked_reason(status: Paper.Status, reason: str) -> str:
    """An exclusion needs a reason, and nothing else has one."""
    reason = checked_text("reason", reason, required=True) if status == Paper.Status.EXCLUDED else ""
    return DUPLICATE if reason.lower() == DUPLICATE.lower() else reason
