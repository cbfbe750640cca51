"""A survey's outcomes, loaded as the arrays that statistics are computed from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q
from numpy.typing import NDArray

from surveyapp import access
from surveyapp.checklist.data import scores_from_data
from surveyapp.checklist.types import CriterionSpec
from surveyapp.db.expressions import Ids
from surveyapp.models import Criterion, Membership, Outcome, Review, Survey, Tag
from surveyapp.queries.outcomes.alike import LABELS, grouped_outcomes
from surveyapp.queries.results.unchanged import unchanged
from surveyapp.stats.data import NO_LABEL, NOT_ASKED, Answers, PaperFacts, SurveyData

_SEATS = ("first_verdict__review", "second_verdict__review")


class _Alike(NamedTuple):
    """The outcomes of one criterion that have the same three answers."""

    texts: list[str]
    how: str
    rows: NDArray[np.intp]


class SeatedReviews(NamedTuple):
    data: SurveyData
    reviews: NDArray[np.int64]  # [paper, criterion, seat]: the id of the review that gave the label, or 0


def survey_data(member: Membership, earlier: SurveyData | None = None) -> SurveyData:
    """Every paper behind the member's figures, pending ones included. It reads outcomes only, never a draft.

    Given any `earlier` data of the survey, it is quicker, and the result is the same.
    """
    active = Criterion.objects.active().filter(survey_id=member.survey_id)
    checklist = sorted(active, key=lambda criterion: not criterion.answers.is_verdict)
    specs, papers = tuple(criterion.answers.criterion for criterion in checklist), _papers(member)
    same = unchanged(earlier, papers, specs)
    kept = earlier.take(same.earlier_rows) if earlier and same.rows else None
    alike: defaultdict[int, list[_Alike]] = defaultdict(list)
    for (criterion_id, *texts, how), rows in papers_by(member, papers, *LABELS, "how", only=same.others, of=checklist):
        alike[criterion_id].append(_Alike(texts, how, rows))

    verdicts = sum(criterion.answers.is_verdict for criterion in checklist)
    labels = np.empty((3, len(papers), verdicts), dtype=np.int16)
    for column, criterion in enumerate(checklist[:verdicts]):
        labels[:, :, column] = _places(alike[criterion.pk], criterion.answers.categories, len(papers))
    if kept:
        labels[:, same.rows] = kept.first, kept.second, kept.final
    questions = tuple(
        _answers(spec, alike[criterion.pk], len(papers), kept.questions[at] if kept else None, same.rows)
        for at, (criterion, spec) in enumerate(zip(checklist[verdicts:], specs[verdicts:], strict=True))
    )
    scores = Survey.objects.values_list("checklist_scores", flat=True).get(pk=member.survey_id)
    first, second, final = labels
    return SurveyData(
        specs[:verdicts], papers, first, second, final, questions=questions, scores=scores_from_data(scores)
    )


def _answers(
    question: CriterionSpec, alike: Sequence[_Alike], papers: int, kept: Answers | None, kept_rows: list[int]
) -> Answers:
    values = sorted({text for each in alike for text in each.texts if text}.union(kept.in_use if kept else ()))
    found = _places(alike, values, papers)
    if kept:
        found[:, kept_rows] = kept.places_in(values)
        if tuple(values) == kept.values:
            return replace(kept, first=found[0], second=found[1], final=found[2])
    return Answers.of(question, values, *found)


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


def seated_reviews(member: Membership, data: SurveyData, earlier: SeatedReviews | None = None) -> SeatedReviews:
    """Slow to load, and only agreement between people needs it. `earlier` makes it quicker, as in `survey_data`."""
    same = unchanged(earlier.data if earlier else None, data.papers, data.checklist)
    reviews = np.zeros((*data.final.shape, 2), dtype=np.int64)
    if earlier and same.rows:
        reviews[same.rows] = earlier.reviews[same.earlier_rows]
    ids = dict(Criterion.objects.filter(survey_id=member.survey_id).values_list("code", "pk"))
    columns = {ids.get(criterion.code): column for column, criterion in enumerate(data.criteria)}
    rows = {paper.id: row for row, paper in enumerate(data.papers)}
    outcomes = access.outcomes(member).filter(same.others, is_verdict=True)  # also of a paper just now excluded
    groups = outcomes.filter(second_verdict__isnull=False).values_list("paper", *_SEATS)
    for paper_id, first, second, criterion_ids in groups.annotate(ids=Ids("criterion")):
        if paper_id in rows:
            answered = [columns[pk] for pk in map(int, criterion_ids.split(",")) if pk in columns]
            reviews[rows[paper_id], answered] = first or 0, second
    return SeatedReviews(data, reviews)


def with_seats(member: Membership, read: SeatedReviews) -> SurveyData:
    """Adds who gave each independent label. A review can pass to another member with no change to its paper."""
    people = sorted(member.survey.members.values_list("name", "pk"))
    place = {pk: at for at, (_, pk) in enumerate(people)}
    reviews = Review.objects.filter(paper__survey_id=member.survey_id).values_list("pk", "reviewer")
    reviewer_of = {review: place.get(reviewer, 0) for review, reviewer in reviews}
    ids = np.unique(read.reviews)
    places = np.array([reviewer_of.get(pk, 0) for pk in ids.tolist()], dtype=np.int32)
    seats = places[np.searchsorted(ids, read.reviews)]
    return replace(read.data, seats=seats, reviewers=tuple(name for name, _ in people))


def papers_by(
    member: Membership, papers: Sequence[PaperFacts], *fields: Any, only: Q | None = None, of: Sequence[Criterion] = ()
) -> Iterator[tuple[list[Any], NDArray[np.intp]]]:
    """Each combination of values that current outcomes have in `fields`, with the place in `papers` of each outcome."""
    if not papers:
        return
    ids = np.array([paper.id for paper in papers], dtype=np.int64)
    before_first = ids.min() - 1
    row_of = np.full(ids.max() - before_first + 2, -1, dtype=np.intp)  # ids outside the range land on its two ends
    row_of[ids - before_first] = range(len(ids))
    criteria = of or Criterion.objects.active().filter(survey_id=member.survey_id)
    for values, joined in grouped_outcomes(member, criteria, *fields, only=only):
        rows = row_of.take(np.fromstring(joined, dtype=np.int64, sep=",") - before_first, mode="clip")
        if (rows := rows[rows >= 0]).size:
            yield values, rows


def _papers(member: Membership) -> tuple[PaperFacts, ...]:
    tags = defaultdict(list)
    for paper_id, name in Tag.objects.filter(paper__survey_id=member.survey_id).values_list("paper", "name"):
        tags[paper_id].append(name)
    calibrating = Review.objects.filter(calibration__survey_id=member.survey_id)
    calibration = set(calibrating.values_list("paper", flat=True))
    fields = ("pk", "title", "year", "venue", "decision", "in_results", "follows", "outcomes_stamp")
    rows = access.result_papers(member).order_by("pk").values_list(*fields)
    return tuple(
        PaperFacts(pk, title, year, venue, decision, tuple(tags.get(pk, ())), finished, pk in calibration, *rest)
        for pk, title, year, venue, decision, finished, *rest in rows
    )
