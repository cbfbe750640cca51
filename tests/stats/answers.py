"""Made-up answers to questions, for tests that need no database."""

from dataclasses import replace

import numpy as np

from surveyapp.checklist.types import CriterionSpec, Gate, Score
from surveyapp.stats.data import NO_LABEL, NOT_ASKED, Answers
from tests.stats.surveys import random_survey

CHOICE = CriterionSpec("size", "Size", kind="choice", options=("S", "M", "L", "XL"), other=True, ordered=True)
CHOICES = CriterionSpec(
    "suites", "Suites", kind="choices", options=("A", "B", "C"), other=True, asked_if=Gate("size", ("S", "M", "L"))
)
NUMBER = CriterionSpec("cost", "Cost", kind="number", unit="%", tolerance=0.5)


def answers_of(criterion, first, second=None):
    """The first answer is final. None is not asked."""
    second = second or [""] * len(first)
    values = sorted({text for text in (*first, *second) if text})
    one, other = (np.array([values.index(text) if text else NO_LABEL for text in side]) for side in (first, second))
    return Answers.of(criterion, values, one, other, np.where(one == NO_LABEL, NOT_ASKED, one))


def random_answers(seed, papers=60, years=3):
    """The survey, and by code its first and second answers as texts."""
    rng = np.random.default_rng(seed)

    def twice(draw):
        first = [draw() for _ in range(papers)]
        return first, [each if rng.random() < 0.6 else draw() for each in first]

    given = {
        "size": twice(lambda: str(rng.choice(["S", "M", "L", "XL", "other: tiny", "other: vast"]))),
        "suites": twice(lambda: "; ".join(each for each in ("A", "B", "C", "other: own") if rng.random() < 0.4) or "A"),
        "cost": twice(lambda: "not reported" if rng.random() < 0.2 else f"{rng.gamma(2, 5):.1f}"),
    }
    is_open = [size in CHOICES.asked_if.answers for size in given["size"][0]]
    given["suites"] = [[text if is_open[at] else None for at, text in enumerate(side)] for side in given["suites"]]
    questions = tuple(answers_of(each, *given[each.code]) for each in (CHOICE, CHOICES, NUMBER))
    data = random_survey(papers, 3, years, seed)
    return replace(data, questions=questions, scores=(Score("Care", ("C0", "C1", "C2")),)), given
