"""Giving papers the number of seats that their survey's design asks for."""

from collections import defaultdict
from collections.abc import Mapping

from django.db.models import QuerySet

from surveyapp.db.bulk import batches
from surveyapp.models import Paper, Survey
from surveyapp.queries.second_share import Allotment, Design, allot, never_assigned


def draw(survey: Survey) -> None:
    """A step of every action that adds, includes, excludes or redates papers, and holds the survey's lock.

    All papers that never had a reviewer are drawn again, so the order in which they came makes no difference.
    """
    if survey.reviewers == 2:
        return  # a new paper has two seats by default
    free = survey.papers.filter(never_assigned())
    store(free, allot(Design.of(survey), free, survey.papers.exclude(never_assigned())))


def start_afresh(survey: Survey, paper: Paper) -> None:
    """For a fresh review, which follows the design as it is now. A paper that took part in its draw keeps its lot."""
    this = survey.papers.filter(pk=paper.pk)
    if paper.in_share is None:
        store(this, allot(Design.of(survey), this, survey.papers.exclude(pk=paper.pk)))
    else:
        this.update(seats=2 if paper.in_share else 1)


def store(papers: QuerySet[Paper], allotted: Mapping[int, Allotment]) -> None:
    changing: defaultdict[Allotment, list[int]] = defaultdict(list)
    for pk, seats, in_share in papers.values_list("pk", *Allotment._fields):
        if allotted[pk] != (seats, in_share):
            changing[allotted[pk]].append(pk)
    for allotment, paper_ids in changing.items():
        for batch in batches(paper_ids):
            Paper.objects.filter(pk__in=batch).update(**allotment._asdict())
