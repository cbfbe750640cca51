"""A survey's outcomes, loaded as the arrays that statistics are computed from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from surveyapp import access
from surveyapp.checklist.data import scores_from_data
from surveyapp.db.expressions import Ids
from surveyapp.models import Criterion, Membership, Outcome, Review, Survey, Tag
from surveyapp.queries.outcomes.alike import LABELS, grouped_outcomes
from surveyapp.stats.data import NO_LABEL, NOT_ASKED, Answers, PaperFacts, SurveyData

_SEATS = ("first_verdict__review", "second_verdict__review")


class _Alike(NamedTuple):
    """The outcomes of one criterion that have the same three answers."""

    texts: list[str]
    how: str
    rows: NDArray[np.intp]


def survey_data(member: Membership) -> SurveyData:
    """Every paper behind the member's figures, pending ones included. It reads outcomes only, never a draft."""
    checklist = list(Criterion.objects.active().filter(survey_id=member.survey_id))
    papers = _papers(member)
    alike: defaultdict[int, list[_Alike]] = defaultdict(list)
    for (criterion_id, *texts, how), rows in papers_by(member, papers, *LABELS, "how"):
        alike[criterion_id].append(_Alike(texts, how, rows))

    verdicts = [criterion for criterion in checklist if criterion.answers.is_verdict]
    labels = np.empty((3, len(papers), len(verdicts)), dtype=np.int16)
    for column, criterion in enumerate(verdicts):
        labels[:, :, column] = _places(alike[criterion.pk], criterion.answers.categories, len(papers))
    questions = []
    for criterion in checklist:
        if not criterion.answers.is_verdict:
            values = sorted({text for each in alike[criterion.pk] for text in each.texts if text})
            questions.append(Answers.of(criterion.spec(), values, *_places(alike[criterion.pk], values, len(papers))))
    scores = Survey.objects.values_list("checklist_scores", flat=True).get(pk=member.survey_id)
    specs = tuple(criterion.spec() for criterion in verdicts)
    first, second, final = labels
    return SurveyData(specs, papers, first, second, final, questions=tuple(questions), scores=scores_from_data(scores))


def _places(alike: Sequence[_Alike], values: Sequence[str], papers: int) -> NDArray[np.int32]:
    """A row each for the first, second and final answers to one criterion."""
    place = {text: at for at, text in enumerate(values)}
    found = np.full((3, papers), NO_LABEL, dtype=np.int32)
    for texts, how, rows in alike:
        if how == Outcome.How.NOT_ASKED:
            found[2, rows] = NOT_ASKED
        else:
            found[:, rows] = [[place.get(text, NO_LABEL)] for text in texts]
    return found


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
    outcomes = Outcome.objects.standing().filter(paper__in=access.result_papers(member), is_verdict=True)
    groups = outcomes.filter(second_verdict__isnull=False).values_list("paper", *_SEATS)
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
