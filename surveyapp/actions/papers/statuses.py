"""Changing the status of papers, which their final versions follow."""

from django.db.models import F, Q, QuerySet

from surveyapp.actions import second_share
from surveyapp.actions.history import record_event_on_each
from surveyapp.models import Event, Membership, Paper

TOLD = {
    Paper.Status.INCLUDED: "included {}",
    Paper.Status.EXCLUDED: "excluded {}",
    Paper.Status.CANDIDATE: "sent {} back to screening",
}


def change_status(
    member: Membership, papers: QuerySet[Paper], status: Paper.Status, reason: str = "", **fields: object
) -> int:
    """A step of actions that hold the papers' locks. Those that change also get `fields`. Returns how many did."""
    changing = papers.exclude(status=status, exclusion_reason=reason)
    record_event_on_each(member, changing, Event.Kind(f"paper-{status}"), TOLD[status].format("the paper"), reason)
    if status != Paper.Status.CANDIDATE:
        sharing_fate(changing).update(status=status, exclusion_reason=reason)
    changed = changing.update(status=status, exclusion_reason=reason, **fields)
    second_share.draw(member.survey)
    return changed


def sharing_fate(papers: QuerySet[Paper]) -> QuerySet[Paper]:
    """Their final versions, but not one that was excluded by itself."""
    with_its_paper = Q(exclusion_reason=F("follows__exclusion_reason")) | Q(follows__status=Paper.Status.CANDIDATE)
    return Paper.objects.filter(with_its_paper | ~Q(status=Paper.Status.EXCLUDED), follows__in=papers)
