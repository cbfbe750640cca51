"""Deciding whether two papers are one."""

from django.db import transaction

from surveyapp import access
from surveyapp.actions.assignments import end_reviews
from surveyapp.actions.history import event
from surveyapp.actions.team import conflicts
from surveyapp.db.locks import lock_papers, lock_survey
from surveyapp.errors import Refused, Stale
from surveyapp.models import Conflict, DistinctPair, Document, Event, Membership, Paper, Review, Tag
from surveyapp.queries.papers.import_plan import DESCRIPTION
from surveyapp.queries.screening import DUPLICATE


@transaction.atomic
def mark_distinct(member: Membership, paper_id: int, other_id: int) -> None:
    first, second = sorted(_locked_pair(member, paper_id, other_id), key=lambda paper: paper.pk)
    if DistinctPair.objects.get_or_create(first=first, second=second)[1]:
        event(
            member, Event.Kind.NOT_DUPLICATES, "decided that a similar paper is a different one", paper_id=first.pk
        ).save()


@transaction.atomic
def merge(member: Membership, keep_id: int, other_id: int, *, reviews_of: int | None = None) -> Paper:
    """One paper remains, with the description of `keep_id`. Returns it.

    If both have verdicts, `reviews_of` names the paper whose reviews count. The other paper stays, excluded as a
    duplicate, with its reviews and history.
    """
    keep, other = _locked_pair(member, keep_id, other_id)
    survivor = _survivor(keep, other, reviews_of)
    duplicate = other if survivor is keep else keep
    if survivor is other:
        _swap_descriptions(keep, other)
    for name in DESCRIPTION:
        setattr(survivor, name, getattr(survivor, name) or getattr(duplicate, name))
    if duplicate.status == Paper.Status.INCLUDED or survivor.status == Paper.Status.EXCLUDED:
        _take_place(survivor, duplicate)
    duplicate.status, duplicate.exclusion_reason, duplicate.merged_into = Paper.Status.EXCLUDED, DUPLICATE, survivor
    duplicate.arbiter = None
    for paper in (survivor, duplicate):
        paper.version += 1
        paper.save()
    _carry_over(member, duplicate, survivor)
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


def _survivor(keep: Paper, other: Paper, reviews_of: int | None) -> Paper:
    """Reviews never move between papers, so the row that remains is the one whose reviews count."""
    judged = [paper for paper in (keep, other) if access.with_verdicts(Paper.objects.filter(pk=paper.pk)).exists()]
    if len(judged) == 2:
        if reviews_of not in (keep.pk, other.pk):
            raise Refused("Both papers have verdicts. Choose whose reviews count.")
        return keep if reviews_of == keep.pk else other
    staffed = [paper for paper in (keep, other) if Review.objects.ongoing().filter(paper=paper).exists()]
    return (judged or staffed or [keep])[0]


def _take_place(survivor: Paper, duplicate: Paper) -> None:
    """The paper that remains is in the survey, and in its sample, if either was. Its final version follows it."""
    if survivor.status != duplicate.status and duplicate.status != Paper.Status.CANDIDATE:
        Paper.objects.filter(follows=survivor).update(
            status=duplicate.status, exclusion_reason=duplicate.exclusion_reason
        )
    survivor.status, survivor.exclusion_reason = duplicate.status, duplicate.exclusion_reason
    if duplicate.drawn is not None and not survivor.drawn:
        survivor.drawn, duplicate.drawn = duplicate.drawn, survivor.drawn


def _swap_descriptions(first: Paper, second: Paper) -> None:
    for name in (*DESCRIPTION, "title_key"):
        value = getattr(first, name)
        setattr(first, name, getattr(second, name))
        setattr(second, name, value)


def _carry_over(member: Membership, duplicate: Paper, survivor: Paper) -> None:
    end_reviews(Review.objects.filter(paper=duplicate))
    tags = [Tag(paper=survivor, name=tag.name) for tag in duplicate.tags.all()]
    Tag.objects.bulk_create(tags, ignore_conflicts=True)
    duplicate.duplicates.update(merged_into=survivor)
    # Quotes point into the PDF that their reviewer read, so it stays with a paper that has any.
    is_judged = access.with_verdicts(Paper.objects.filter(pk=duplicate.pk)).exists()
    if not is_judged and not Document.objects.filter(paper=survivor).exists():
        Document.objects.filter(paper=duplicate).update(paper=survivor)
    bound = Conflict.objects.filter(paper=duplicate) | Conflict.objects.filter(paper__follows=duplicate)
    conflicts.copy(member, bound, to=survivor)
    final_version = Paper.objects.filter(follows=duplicate)
    if Paper.objects.filter(follows=survivor).exists():
        end_reviews(Review.objects.filter(paper__in=final_version))
        final_version.update(status=Paper.Status.EXCLUDED, exclusion_reason=DUPLICATE, merged_into=survivor)
    elif final_version.update(follows=survivor):
        conflicts.enforce(set(access.conflict_pairs(Conflict.objects.filter(paper=survivor))))
