"""When a paper is deleted, a duplicate that was merged into it takes its place."""

from surveyapp import access
from surveyapp.actions import states
from surveyapp.actions.committees import pass_feedback_on
from surveyapp.actions.history import event
from surveyapp.actions.papers import passing_votes
from surveyapp.actions.team import conflicts
from surveyapp.models import Conflict, Document, Event, Membership, Paper, Review, Tag
from surveyapp.queries.screening import DUPLICATE

_STANDING = ("status", "exclusion_reason", "screened_by_id", "drawn")


def hand_over(member: Membership, doomed_ids: list[int]) -> None:
    """A step of deleting papers that have no verdicts. A merge made two papers one, so what that one has is both's."""
    doomed = set(doomed_ids)
    duplicates = Paper.objects.filter(survey=member.survey_id, follows=None).exclude(merged_into=None)
    newest_first = duplicates.order_by("-pk").values_list("merged_into", "pk")
    heirs = {paper_id: pk for paper_id, pk in newest_first if paper_id in doomed and pk not in doomed}
    for paper_id, heir_id in heirs.items():
        _succeed(member, Paper.objects.get(pk=heir_id), Paper.objects.get(pk=paper_id))


def _succeed(member: Membership, heir: Paper, paper: Paper) -> None:
    standing = {name: getattr(paper, name) for name in _STANDING}
    conflicts.part_duplicates(member, Paper.objects.filter(pk=heir.pk), **standing)
    paper.duplicates.update(merged_into=heir)
    passing_votes.pass_on(paper, to=heir)
    pass_feedback_on(paper, to=heir)
    Tag.objects.bulk_create((Tag(paper=heir, name=tag.name) for tag in paper.tags.all()), ignore_conflicts=True)
    if not Document.objects.filter(paper=heir).exists():
        Document.objects.filter(paper=paper).update(paper=heir)
    _final_version(heir, paper)
    heirs = Paper.objects.filter(pk=heir.pk)
    if not access.with_verdicts(heirs).exists():
        Review.objects.ongoing().filter(paper=paper).update(paper=heir)
        heirs.update(seats=paper.seats, in_share=paper.in_share)
    conflicts.enforce(set(access.conflict_pairs(Conflict.objects.filter(paper=heir))))
    states.refresh(heirs)
    text = f"deleted “{paper.title}”, whose place this duplicate took"
    event(member, Event.Kind.PAPERS_MERGED, text, paper_id=heir.pk).save()


def _final_version(heir: Paper, paper: Paper) -> None:
    own = Paper.objects.filter(follows=heir)
    if not own.exists():
        Paper.objects.filter(follows=paper).update(follows=heir)
        return
    status, reason = paper.status, paper.exclusion_reason
    if status == Paper.Status.CANDIDATE:  # a final version is never screened
        status = Paper.Status.INCLUDED
    own.filter(exclusion_reason=DUPLICATE).update(status=status, exclusion_reason=reason)
    own.update(merged_into=None)
    if not Document.objects.filter(paper__in=own).exists():
        Document.objects.filter(paper__follows=paper).update(paper=own.get())
