"""Scores: the share of a set of criteria that each paper meets."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from surveyapp.checklist.types import Score
from surveyapp.stats.agreement import Interval
from surveyapp.stats.contingency import RankTest, RateTest
from surveyapp.stats.data import NO_LABEL, Numbers, SurveyData
from surveyapp.stats.intervals import CONFIDENCE, Estimate, wilson
from surveyapp.stats.measurements import present
from surveyapp.stats.selection import Split
from surveyapp.stats.subjects import NumberSubject, compare
from surveyapp.stats.undefined import Undefined

_NO_SCORE = Undefined("No paper here has this score.")
_ONE_SCORE = Undefined("A spread needs two papers with this score.")


@dataclass(frozen=True)
class ScoreSummary:
    papers: int  # those that have a score
    mean: float | Undefined
    sd: float | Undefined
    mean_interval: Interval | Undefined
    all_met: int
    all_met_rate: Estimate | Undefined


@dataclass(frozen=True)
class GroupScore(ScoreSummary):
    group: str
    known: bool


@dataclass(frozen=True)
class ScoreResult(ScoreSummary):
    name: str
    criteria: list[str]
    groups: list[GroupScore]
    test: RateTest | RankTest | Undefined


def scores_of(data: SurveyData, score: Score) -> Numbers:
    """Each paper's score. NaN if none of the criteria applies, or if one of them awaits a recheck."""
    columns = [column for column, criterion in enumerate(data.criteria) if criterion.code in score.criteria]
    applicable = data.applicable[:, columns].sum(axis=1)
    has_score = (applicable > 0) & (data.final[:, columns] != NO_LABEL).all(axis=1)
    return np.where(has_score, data.met[:, columns].sum(axis=1) / np.maximum(applicable, 1), np.nan)


def score_subjects(data: SurveyData) -> list[NumberSubject]:
    return [NumberSubject("", scores_of(data, score), score.name) for score in data.scores]


def score_results(counted: SurveyData, split: Split) -> list[ScoreResult]:
    subjects = score_subjects(split.data)
    return [
        ScoreResult(
            **vars(summarize_scores(scores_of(counted, score))),
            name=score.name,
            criteria=[criterion.code for criterion in counted.criteria if criterion.code in score.criteria],
            groups=[
                GroupScore(
                    **vars(summarize_scores(subject.numbers[list(each.rows)])), group=each.name, known=each.known
                )
                for each in split.groups
            ],
            test=found.test,
        )
        for score, subject, found in zip(counted.scores, subjects, compare(subjects, split, False), strict=True)
    ]


def summarize_scores(scores: Numbers) -> ScoreSummary:
    """The mean has Student's 95% interval, cut off at 0 and 1."""
    from scipy.special import stdtrit

    scores = present(scores)
    papers, all_met = len(scores), int((scores == 1).sum())
    if not papers:
        return ScoreSummary(0, _NO_SCORE, _NO_SCORE, _NO_SCORE, 0, _NO_SCORE)
    mean = float(scores.mean())
    if papers == 1:
        return ScoreSummary(1, mean, _ONE_SCORE, _ONE_SCORE, all_met, wilson(all_met, 1))
    sd = float(scores.std(ddof=1))
    reach = float(stdtrit(papers - 1, (1 + CONFIDENCE) / 2)) * sd / sqrt(papers)
    interval = Interval(max(0.0, mean - reach), min(1.0, mean + reach))
    return ScoreSummary(papers, mean, sd, interval, all_met, wilson(all_met, papers))
