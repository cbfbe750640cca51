import json
from dataclasses import asdict

import pytest

from surveyapp.reports.as_json import as_data
from surveyapp.reports.tables import TABLES
from surveyapp.stats.lazy_list import lazily, list_of
from surveyapp.stats.report import build_report
from surveyapp.stats.selection import View
from tests.stats.answers import random_answers


def test_only_what_is_read_is_made_and_only_once():
    made = []
    with lazily():
        lazy = list_of(lambda letter: made.append(letter) or letter.upper(), "abcd")
    assert (len(lazy), lazy[3], lazy[-1], lazy[2:], made) == (4, "D", "D", ["C", "D"], ["d", "c"])
    assert list(lazy) == ["A", "B", "C", "D"]
    with pytest.raises(IndexError):
        lazy[4]


def test_a_lazy_report_and_its_tables_hold_the_same_and_a_usual_one_is_plain_data():
    def everything():
        report = build_report(random_answers(2)[0], View("venue"), resample=False)
        return [report, *filter(None, (make(report) for make in TABLES.values()))]

    with lazily():
        lazy = everything()
    plain = everything()
    assert as_data(lazy) == as_data(plain)
    assert "applicable" in json.dumps([asdict(each) for each in plain])
