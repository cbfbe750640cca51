"""A survey's outcomes, loaded as the arrays that statistics are computed from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surveyapp import access
from surveyapp.db.expressions import Ids
from surveyapp.models import Criterion, Membership, Outcome, Review, Tag
from surveyapp.queries.outcomes.alike import LABELS, grouped_outcomes
from surveyapp.stats.data import NO_LABEL, PaperFacts, SurveyData

_SEATS = ("first_verdict__review", "second_verdict__review")


def survey_data(member: Membership) -> SurveyData:
    """Every paper behind the member's figures, pending ones included. It reads outcomes only, never a draft."""
    criteria = list(Criterion.objects.active().filter(survey_id=member.survey_id))
    papers = _papers(member)
    labels = np.full((3, len(papers), len(criteria)), NO_LABEL, dtype=np.int16)
    columns = {criterion.pk: column for column, criterion in enumerate(criteria)}
    places = [{label.label: place for place, label in enumerate(criterion.scale)} for criterion in criteria]
    for (criterion_id, *texts), rows in papers_by(member, papers, *LABELS):
        if (column := columns.get(criterion_id)) is not None:
            labels[:, rows, column] = [[places[column].get(text, NO_LABEL)] for text in texts]
    return SurveyData(tuple(criterion.spec() for criterion in criteria), papers, *labels)


def with_reviewers(member: Membership, data: SurveyData) -> SurveyData:
    """Adds who gave each independent label. That is slower to load, and only agreement between people needs it."""
    people = sorted(member.survey.members.values_list("name", "pk"))
    place = {pk: at for at, (_, pk) in enumerate(people)}
    reviews = Review.objects.filter(paper__survey_id=member.survey_id).values_list("pk", "reviewer")
    reviewer_of = {review: place.get(reviewer, 0) for review, reviewer in reviews}
    ids = dict(Criterion.objects.filter(survey_id=member.survey_id).values_list("code", "pk"))
    columns = {ids.get(criterion.code): column for column, criterion in enumerate(data.criteria)}
    rows = {paper.id: row for row, paper in enumerate(data.papers)}
    seats = np.zeros((*data.final.shape, 2), dtype=np.int32)
    outcomes = Outcome.objects.current().filter(paper__in=access.result_papers(member), first_verdict__isnull=False)
    groups = outcomes.values_list("paper", *_SEATS)
    for paper_id, first, second, criterion_ids in groups.annotate(ids=Ids("criterion")):
        if paper_id in rows:
            answered = [columns[pk] for pk in map(int, criterion_ids.split(",")) if pk in columns]
            seats[rows[paper_id], answered] = reviewer_of.get(first, 0), reviewer_of.get(second, 0)
    return replace(data, seats=seats, reviewers=tuple(name for name, _ in people))


def papers_by(
    member: Membership, papers: Sequence[PaperFacts], *fields: Any
) -> Iterator[tuple[list[Any], NDArray[np.intp]]]:
    """Each combination of values that current outcomes have in `fields`, with the place in `papers` of each outcome."""
    ids = np.array([paper.id for paper in papers], dtype=np.int64)
    order = np.argsort(ids)
    criteria = Criterion.objects.active().filter(survey_id=member.survey_id)
    for values, joined in grouped_outcomes(member, criteria, *fields) if papers else ():
        found = np.fromstring(joined, dtype=np.int64, sep=",")
        rows = order[np.searchsorted(ids, found, sorter=order).clip(max=len(ids) - 1)]
        if (rows := rows[ids[rows] == found]).size:
            yield values, rows


def _papers(member: Membership) -> tuple[PaperFacts, ...]:
    tags = defaultdict(list)
    for paper_id, name in Tag.objects.filter(paper__survey_id=member.survey_id).values_list("paper", "name"):
        tags[paper_id].append(name)
    calibrating = Review.objects.filter(calibration__survey_id=member.survey_id)
    calibration = set(calibrating.values_list("paper", flat=True))
    rows = access.result_papers(member).order_by("pk")
    return tuple(
        PaperFacts(pk, title, year, venue, decision, tuple(tags.get(pk, ())), finished, pk in calibration, follows)
        for pk, title, year, venue, decision, finished, follows in rows.values_list(
            "pk", "title", "year", "venue", "decision", "in_results", "follows"
        )
    )
