"""How the final answers to one criterion fall into its labels or options."""

from collections.abc import Sequence
from dataclasses import dataclass

from surveyapp.stats.data import Answers
from surveyapp.stats.intervals import Estimate, wilson
from surveyapp.stats.selection import Group
from surveyapp.stats.undefined import Undefined


@dataclass(frozen=True)
class Share:
    """The papers with one answer."""

    answer: str
    name: str
    papers: int
    rate: Estimate | Undefined


@dataclass(frozen=True)
class AnswerCounts:
    papers: int  # without those that await a recheck of this criterion
    asked: int
    counts: dict[str, int]
    denominator: int
    shares: list[Share]  # N/A has one only if the denominator is all papers


@dataclass(frozen=True)
class GroupAnswerCounts(AnswerCounts):
    group: str
    known: bool


@dataclass(frozen=True)
class AnswerDistribution(AnswerCounts):
    groups: list[GroupAnswerCounts]


def distribution(overall: Answers, in_groups: Answers, groups: Sequence[Group], of_all: bool) -> AnswerDistribution:
    by_group = [
        GroupAnswerCounts(**vars(_count(in_groups.take(group.rows), of_all)), group=group.name, known=group.known)
        for group in groups
    ]
    return AnswerDistribution(**vars(_count(overall, of_all)), groups=by_group)


def _count(answers: Answers, of_all: bool) -> AnswerCounts:
    papers = answers.chosen.sum(axis=0).tolist()
    denominator = int(answers.denominator(of_all).sum())
    return AnswerCounts(
        papers=int(answers.decided.sum()),
        asked=int(answers.asked.sum()),
        counts={category.label: count for category, count in zip(answers.categories, papers, strict=True)},
        denominator=denominator,
        shares=[
            Share(category.label, category.name, count, wilson(count, denominator))
            for category, count in zip(answers.categories, papers, strict=True)
            if of_all or not category.is_not_applicable
        ],
    )
