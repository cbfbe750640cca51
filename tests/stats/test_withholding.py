from dataclasses import replace

import pytest

from surveyapp.reports.findings import findings
from surveyapp.reports.grid_writers import as_text
from surveyapp.reports.tables import all_tables
from surveyapp.stats.report import build_report
from surveyapp.stats.selection import View
from surveyapp.stats.withholding import withhold
from tests.stats.answers import NUMBER, answers_of, random_answers
from tests.stats.surveys import random_survey


def shown(report):
    return " ".join([*map(str, findings(report)), *map(as_text, all_tables(report))])


def test_no_median_quartile_or_extreme_is_left():
    secrets = ["101.3", "117.7", "123.1", "139.9", "141.7", "857.3", "863.9", "871.1", "999.7"]
    data = replace(random_survey(9, 1, years=1), questions=(answers_of(NUMBER, secrets),))
    report = build_report(data, View())
    assert [each for each in secrets if each in shown(report)] == secrets[::2]
    assert [each for each in secrets if each in shown(withhold(report))] == []
    assert "mean 468.4%" in shown(withhold(report))


@pytest.mark.parametrize("seed", range(12))
def test_whatever_is_left_rests_on_five_papers(seed):
    report = build_report(random_answers(seed, papers=5 + 3 * seed)[0], View(), resample=False)
    left = withhold(report)
    sizes = [part.asked for each in left.choices for part in (each, *each.groups) if part.shares]
    sizes += [part.reported for each in left.numbers for part in (each, *each.groups) if isinstance(part.mean, float)]
    sizes += [part.papers for each in left.scores for part in (each, *each.groups)]
    sizes += [part.papers for part in left.numbers[0].histogram]
    assert min(filter(None, sizes)) >= 5
    for before, after in zip(report.questions, left.questions, strict=True):
        assert len(after.groups) in (0, len(before.groups))  # or subtracting would give back the missing one
    if bins := left.numbers[0].histogram:
        assert (bins[0].low, bins[-1].high) == (None, None)
        assert sum(each.papers for each in bins) == left.numbers[0].reported
    assert ("withheld" in shown(left)) or all(each.groups for each in left.choices)
