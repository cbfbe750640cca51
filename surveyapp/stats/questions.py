"""The results of questions: choices are counted, numbers summarized, and of texts only their number is known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from surveyapp.stats.agreement import Agreement, Weights
from surveyapp.stats.data import Answers, SurveyData
from surveyapp.stats.distributions import AnswerDistribution, distribution
from surveyapp.stats.lazy_list import list_of
from surveyapp.stats.measurements import Bin, Summary, histogram, summarize
from surveyapp.stats.question_agreement import (
    NumberAgreement,
    OptionAgreement,
    on_choice,
    on_number,
    on_options,
)
from surveyapp.stats.selection import Group, Split
from surveyapp.stats.subjects import AnswerTest, compare, subjects_of
from surveyapp.stats.undefined import Undefined


@dataclass(frozen=True)
class About:
    code: str
    name: str
    group: str
    kind: str
    awaiting_recheck: int


@dataclass(frozen=True)
class Asked:
    papers: int  # without those that await a recheck of this question
    asked: int


@dataclass(frozen=True)
class GroupAsked(Asked):
    group: str
    known: bool


@dataclass(frozen=True)
class GroupSummary(Summary, GroupAsked):
    pass


@dataclass(frozen=True)
class ChoiceResult(AnswerDistribution, About):
    several: bool
    ordered: bool
    tests: list[AnswerTest]
    agreement: Agreement | Undefined  # of several choices: on the whole set
    option_agreement: list[OptionAgreement]


@dataclass(frozen=True, kw_only=True)
class NumberResult(Summary, Asked, About):
    unit: str
    histogram: list[Bin]
    groups: Sequence[GroupSummary]
    tests: list[AnswerTest]
    agreement: NumberAgreement | Undefined


@dataclass(frozen=True)
class TextResult(Asked, About):
    groups: Sequence[GroupAsked]


QuestionResult = ChoiceResult | NumberResult | TextResult


def question_results(
    counted: SurveyData, split: Split, rated: SurveyData, weights: Weights, *, of_all: bool, resample: bool
) -> list[QuestionResult]:
    """`rated` holds the papers that agreement is about, and `weights` their resamples."""
    subjects = [subject for question in split.data.questions for subject in subjects_of(question, of_all)]
    tests: Mapping[str, list[AnswerTest]] = {question.criterion.code: [] for question in counted.questions}
    for subject, test in zip(subjects, compare(subjects, split, resample), strict=True):
        tests[subject.code].append(test)

    def result(overall: Answers, in_groups: Answers, pairs: Answers) -> QuestionResult:
        criterion, kind = overall.criterion, overall.kind
        about = vars(About(criterion.code, criterion.name, criterion.group, kind.name, int((~overall.decided).sum())))
        if overall.categories:
            return ChoiceResult(
                **about,
                **vars(distribution(overall, in_groups, split.groups, of_all)),
                several=kind.takes_several,
                ordered=criterion.ordered,
                tests=tests[criterion.code],
                agreement=on_choice(pairs, weights),
                option_agreement=on_options(pairs, weights),
            )
        if not kind.is_number:
            groups = list_of(partial(_group_asked, in_groups), split.groups)
            return TextResult(**about, **vars(_asked(overall)), groups=groups)
        return NumberResult(
            **about,
            **vars(_asked(overall)),
            **vars(_summary(overall)),
            unit=criterion.unit,
            histogram=histogram(overall.numbers[overall.final]),
            groups=list_of(partial(_group_summary, in_groups), split.groups),
            tests=tests[criterion.code],
            agreement=on_number(pairs, weights),
        )

    return list(map(result, counted.questions, split.data.questions, rated.questions))


def _asked(answers: Answers) -> Asked:
    return Asked(int(answers.decided.sum()), int(answers.asked.sum()))


def _group_asked(answers: Answers, group: Group) -> GroupAsked:
    return GroupAsked(**vars(_asked(answers.take(group.index))), group=group.name, known=group.known)


def _group_summary(answers: Answers, group: Group) -> GroupSummary:
    return GroupSummary(**vars(_group_asked(answers, group)), **vars(_summary(answers.take(group.index))))


def _summary(answers: Answers) -> Summary:
    return summarize(answers.numbers[answers.final])
