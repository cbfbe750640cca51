import pytest

from surveyapp.stats import few_intervals
from surveyapp.stats.report import build_report
from surveyapp.stats.selection import View
from tests.stats.answers import random_answers


@pytest.mark.parametrize("code", ["C1", "size", "suites", "cost"])
def test_one_criterion_gets_the_intervals_of_the_whole_report(code):
    data, view = random_answers(1)[0], View(filters={"year": ("2000", "2001")})

    def of(report):
        return next(each for each in (*report.criteria, *report.questions) if each.code == code)

    without, whole = build_report(data, view, bootstrap=False), build_report(data, view)
    assert of(few_intervals.of_criterion(without, data, view, code)) == of(whole) != of(without)
