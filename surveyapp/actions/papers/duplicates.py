"""Deciding whether two papers are one."""

from django.db import transaction

from surveyapp import access
from surveyapp.actions import second_share
from surveyapp.actions.assignments import end_reviews
from surveyapp.actions.committees import pass_feedback_on
from surveyapp.actions.history import event
from surveyapp.actions.papers import passing_votes
from surveyapp.actions.papers.statuses import sharing_fate
from surveyapp.actions.team import authors, conflicts
from surveyapp.db.locks import lock_papers, lock_survey
from surveyapp.errors import Refused, Stale
from surveyapp.models import (
    Conflict,
    DistinctPair,
    Document,
    Event,
    FirstRecord,
    Membership,
    Paper,
    Repeat,
    Review,
    Tag,
)
from surveyapp.queries.papers.import_plan import DESCRIPTION
from surveyapp.queries.papers.merging import deciding_paper, standing
from surveyapp.queries.screening import DUPLICATE


@transaction.atomic
def mark_distinct(member: Membership, paper_id: int, other_id: int) -> None:
    first, second = sorted(_locked_pair(member, paper_id, other_id), key=lambda paper: paper.pk)
    if DistinctPair.objects.get_or_create(first=first, second=second)[1]:
        event(
            member, Event.Kind.NOT_DUPLICATES, "decided that a similar paper is a different one", paper_id=first.pk
        ).save()


@transaction.atomic
def merge(
    member: Membership, keep_id: int, other_id: int, *, reviews_of: int | None = None, promised: str | None = None
) -> Paper:
    """One paper remains, with the description of `keep_id`. Returns it.

    If both have verdicts, `reviews_of` names the paper whose reviews count. The other paper stays, excluded as a
    duplicate, with its reviews and history. `promised` is the `standing` that the chair was told the result would have.
    """
    keep, other = _locked_pair(member, keep_id, other_id)
    deciding = deciding_paper(keep, other, keep_is_judged=_is_judged(keep))
    if promised not in (None, standing(deciding)):
        raise Stale(f"Nothing was merged: one of the papers has changed, and the result would be {standing(deciding)}.")
    survivor = _survivor(keep, other, reviews_of)
    duplicate = other if survivor is keep else keep
    if survivor is other:
        _swap_descriptions(keep, other)
    for name in DESCRIPTION:
        setattr(survivor, name, getattr(survivor, name) or getattr(duplicate, name))
    _take_standing(survivor, duplicate, deciding)
    duplicate.status, duplicate.exclusion_reason, duplicate.merged_into = Paper.Status.EXCLUDED, DUPLICATE, survivor
    duplicate.arbiter = None
    for paper in (survivor, duplicate):
        paper.version += 1
        paper.save()
    _carry_over(member, duplicate, survivor)
    second_share.draw(member.survey)
    event(member, Event.Kind.PAPERS_MERGED, f"merged “{duplicate.title}” into this paper", paper_id=survivor.pk).save()
    event(member, Event.Kind.PAPERS_MERGED, f"merged this paper into “{survivor.title}”", paper_id=duplicate.pk).save()
    return survivor


def _locked_pair(member: Membership, paper_id: int, other_id: int) -> tuple[Paper, Paper]:
    lock_survey(member)
    lock_papers(Paper.objects.filter(pk__in=[paper_id, other_id]))
    pair = access.paper_or_404(member, paper_id), access.paper_or_404(member, other_id)
    if paper_id == other_id:
        raise Refused("Choose two different papers.")
    if any(paper.merged_into_id for paper in pair):
        raise Stale("One of these papers has been merged in the meantime. Look at the list again.")
    if any(paper.follows_id for paper in pair):
        raise Refused("A final version cannot be merged. Merge the submitted versions instead.")
    return pair


def _is_judged(paper: Paper) -> bool:
    return access.with_verdicts(Paper.objects.filter(pk=paper.pk)).exists()


def _survivor(keep: Paper, other: Paper, reviews_of: int | None) -> Paper:
    """Reviews never move between papers, so the row that remains is the one whose reviews count."""
    judged = [paper for paper in (keep, other) if _is_judged(paper)]
    if len(judged) == 2:
        if reviews_of not in (keep.pk, other.pk):
            raise Refused("Both papers have verdicts. Choose whose reviews count.")
        return keep if reviews_of == keep.pk else other
    staffed = [paper for paper in (keep, other) if Review.objects.ongoing().filter(paper=paper).exists()]
    return (judged or staffed or [keep])[0]


def _take_standing(survivor: Paper, duplicate: Paper, deciding: Paper) -> None:
    """The paper that remains gets the deciding paper's status, and any place in the sample. Final versions follow."""
    status, reason = deciding.status, deciding.exclusion_reason
    if status != Paper.Status.CANDIDATE:
        overruled = duplicate if deciding is survivor else survivor
        sharing_fate(Paper.objects.filter(pk=overruled.pk)).update(status=status, exclusion_reason=reason)
    survivor.status, survivor.exclusion_reason, survivor.screened_by_id = status, reason, deciding.screened_by_id
    if duplicate.drawn is not None and not survivor.drawn:
        survivor.drawn, duplicate.drawn = duplicate.drawn, survivor.drawn


def _swap_descriptions(first: Paper, second: Paper) -> None:
    """With the imports that they came from, so that undoing one takes back what that file gave."""
    for name in (*DESCRIPTION, "title_key", "written_venue", "paper_import_id"):
        value = getattr(first, name)
        setattr(first, name, getattr(second, name))
        setattr(second, name, value)
    opposite = {first.pk: second.pk, second.pk: first.pk}
    for repeat in list(Repeat.objects.filter(paper__in=opposite)):
        Repeat.objects.filter(pk=repeat.pk).update(paper=opposite[repeat.paper_id])
    records = FirstRecord.objects.filter(paper__in=opposite)
    swapped = [FirstRecord(paper_id=opposite[record.paper_id], given=record.given) for record in records]
    records.delete()
    FirstRecord.objects.bulk_create(swapped)


def _carry_over(member: Membership, duplicate: Paper, survivor: Paper) -> None:
    end_reviews(Review.objects.filter(paper=duplicate))
    tags = [Tag(paper=survivor, name=tag.name) for tag in duplicate.tags.all()]
    Tag.objects.bulk_create(tags, ignore_conflicts=True)
    duplicate.duplicates.update(merged_into=survivor)
    passing_votes.pass_on(duplicate, to=survivor)
    pass_feedback_on(duplicate, to=survivor)
    # Quotes point into the PDF that their reviewer read, so it stays with a paper that has any.
    if not _is_judged(duplicate) and not Document.objects.filter(paper=survivor).exists():
        Document.objects.filter(paper=duplicate).update(paper=survivor)
    bound = Conflict.objects.filter(paper=duplicate) | Conflict.objects.filter(paper__follows=duplicate)
    conflicts.copy(member, bound, to=survivor)
    authors.share(duplicate.pk, survivor.pk)
    final_version = Paper.objects.filter(follows=duplicate)
    if kept := Paper.objects.filter(follows=survivor).first():
        if dropped := final_version.first():
            pass_feedback_on(dropped, to=kept)
        end_reviews(Review.objects.filter(paper__in=final_version))
        final_version.update(status=Paper.Status.EXCLUDED, exclusion_reason=DUPLICATE, merged_into=survivor)
    elif final_version.update(follows=survivor):
        conflicts.enforce(set(access.conflict_pairs(Conflict.objects.filter(paper=survivor))))
