"""A paper that turns out to be ineligible on reading. Its work is kept, and a sample draws another in its place."""

from enum import StrEnum

from django.db import transaction

from surveyapp import access
from surveyapp.actions.history import event
from surveyapp.actions.papers.reasons import checked_reason
from surveyapp.actions.papers.statuses import change_status
from surveyapp.db.locks import lock_paper, lock_papers, lock_survey
from surveyapp.errors import Forbidden, Refused, Stale
from surveyapp.models import Event, Ineligibility, Membership, Paper
from surveyapp.queries import eligibility as eligibility_queries
from surveyapp.queries.screening import current_sample, next_in_stratum


class Result(StrEnum):
    WAITING = "waiting"  # for confirmation
    EXCLUDED = "excluded"
    REPLACED = "replaced"  # excluded, and another paper was drawn
    NONE_LEFT = "none_left"  # excluded, and its stratum has no other paper


@transaction.atomic
def report(member: Membership, paper_id: int, reason: str) -> Result:
    """If somebody else has said so already, this confirms it."""
    paper = lock_paper(member, paper_id, chair=False)
    if not eligibility_queries.readable_papers(member).filter(pk=paper.pk).exists():
        raise Refused(
            "Only its reviewers and chairs can find a paper ineligible: an included one, not a final version."
        )
    reason = checked_reason(Paper.Status.EXCLUDED, reason)
    finding = paper.ineligibilities.filter(confirmed=False).first()
    if finding and finding.raised_by_id != member.pk:
        return _exclude(member, finding)
    if not finding or finding.reason != reason:
        paper.ineligibilities.update_or_create(confirmed=False, defaults={"raised_by": member, "reason": reason})
        kind, text = Event.Kind.INELIGIBILITY_RAISED, "found the paper ineligible"
        # With a subject, it is kept from a chair who may not yet know of a second reviewer.
        event(member, kind, text, paper_id=paper.pk, subject=member, note=reason).save()
    return Result.WAITING


@transaction.atomic
def confirm(member: Membership, paper_id: int, *, reason: str | None = None) -> Result:
    """`reason` is the one that the member was shown."""
    finding = _locked_finding(member, paper_id)
    if not eligibility_queries.to_confirm(member).filter(pk=finding.pk).exists():
        raise Forbidden("You cannot confirm your own finding. The other reviewer or a chair does.")
    if reason not in (None, finding.reason):
        raise Stale(f"Nothing was confirmed: the reason has changed to “{finding.reason}”. Look at it again.")
    return _exclude(member, finding)


@transaction.atomic
def drop(member: Membership, paper_id: int) -> None:
    """The paper stays: its reader takes the finding back, or whoever could confirm it does not."""
    finding = _locked_finding(member, paper_id)
    finding.delete()
    event(member, Event.Kind.INELIGIBILITY_DROPPED, "kept the paper as eligible", paper_id=paper_id).save()


def _locked_finding(member: Membership, paper_id: int) -> Ineligibility:
    lock_survey(member, chair=False)
    lock_papers(Paper.objects.filter(pk=paper_id))
    access.paper_or_404(member, paper_id)
    if finding := eligibility_queries.waiting_on(member, paper_id):
        return finding
    raise Stale("Nothing waits for confirmation on this paper. Somebody may have dealt with it in the meantime.")


def _exclude(member: Membership, finding: Ineligibility) -> Result:
    paper, sample = finding.paper, current_sample(member)
    Ineligibility.objects.filter(pk=finding.pk).update(confirmed=True)
    change_status(member, Paper.objects.filter(pk=paper.pk), Paper.Status.EXCLUDED, finding.reason, screened_by=None)
    # A paper that a chair included again has been made up for already.
    if not sample or not paper.drawn or sample.replacements.filter(paper=paper).exists():
        return Result.EXCLUDED
    successor_id = next_in_stratum(sample, paper)
    if successor_id is None:
        return Result.NONE_LEFT
    successor = Paper.objects.filter(pk=successor_id)
    lock_papers(successor)
    text = "found another paper ineligible, so the sample drew this one in its place"
    event(member, Event.Kind.SAMPLE_REFILLED, text, paper_id=successor_id).save()
    change_status(member, successor, Paper.Status.INCLUDED, drawn=True)
    Ineligibility.objects.filter(pk=finding.pk).update(replaced_in=sample)
    return Result.REPLACED
