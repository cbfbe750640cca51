"""Whether the paper that a merge leaves is in the survey."""

from surveyapp.models import Paper
from surveyapp.queries.screening import DUPLICATE, NOT_DRAWN


def deciding_paper(keep: Paper, other: Paper, *, keep_is_judged: bool) -> Paper:
    """The one whose status stands: the kept paper if anything was decided on it, or else the other."""
    if keep.exclusion_reason == NOT_DRAWN and (other.drawn or _is_excluded_for_a_reason(other)):
        return other  # the sample keeps its size, and putting it back cancels no exclusion
    if _is_decided(keep) or (keep_is_judged and keep.status == Paper.Status.INCLUDED):
        return keep
    if _is_decided(other) or other.status == Paper.Status.INCLUDED or keep.status == Paper.Status.EXCLUDED:
        return other
    return keep


def standing(paper: Paper) -> str:
    """A paper's status in words."""
    if paper.status == Paper.Status.EXCLUDED:
        return f"excluded: {paper.exclusion_reason}"
    if paper.status == Paper.Status.CANDIDATE:
        return "a candidate"
    return "included, in the sample" if paper.drawn else "included"


def _is_decided(paper: Paper) -> bool:
    """New papers are included or candidates without anybody's deciding so, and “duplicate” is what a merge settles."""
    if paper.status == Paper.Status.INCLUDED:
        return paper.drawn is not None or paper.screened_by_id is not None
    return paper.status == Paper.Status.EXCLUDED and paper.exclusion_reason != DUPLICATE


def _is_excluded_for_a_reason(paper: Paper) -> bool:
    return paper.status == Paper.Status.EXCLUDED and paper.exclusion_reason not in (DUPLICATE, NOT_DRAWN)
