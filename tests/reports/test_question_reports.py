"""Questions and scores in files, figures and sentences."""

import json
from dataclasses import replace

import pytest

from surveyapp.checklist.types import CriterionSpec
from surveyapp.reports import figures
from surveyapp.reports.findings import findings
from surveyapp.reports.writers import KINDS, WriteUp
from surveyapp.stats.report import build_report
from surveyapp.stats.selection import View
from surveyapp.stats.withholding import withhold
from tests.stats.answers import random_answers
from tests.stats.surveys import survey_of

VIEWS = [
    View(),
    View(by="answer:suites", met=True, of_all=True),
    View(by="answer:C1", filters={"answer:size": ("XL",)}),
    View(by="version"),
    View(filters={"year": ("1900",)}),
]


@pytest.mark.parametrize("view", VIEWS)
def test_every_format_is_written_and_holds_no_write_in(view):
    write_up = WriteUp("Made up", build_report(random_answers(1, papers=30)[0], view, resample=False))
    files = {name: kind.report(write_up) for name, kind in KINDS.items()}
    assert [each["code"] for each in json.loads(files["json"])["questions"]] == ["size", "suites", "cost"]
    assert (b"Scores by" in files["latex"]) == bool(write_up.report.papers)
    assert not any(b"tiny" in file for file in files.values())


@pytest.mark.slow
@pytest.mark.parametrize("view", VIEWS[:2])
def test_the_figures_name_what_they_draw(view):
    report = build_report(random_answers(1)[0], view, resample=False)
    for shown in (report, withhold(report)):
        for name, words in {"answers": "XL", "numbers": "Cost", "scores": "Care", "distribution": "Flawed"}.items():
            assert words in figures.report_figure(shown, name, "svg").decode()


def test_a_rise_in_availability_does_not_read_as_a_fall():
    years = {2010: "f" * 18 + "c" * 2, 2011: "f" * 10 + "c" * 10, 2012: "f" * 2 + "c" * 18}
    data = survey_of(*((label, {"year": year}) for year, labels in years.items() for label in labels))
    data = replace(data, criteria=(CriterionSpec("D", "Data availability"),))
    flawed, met = (" ".join(map(str, findings(build_report(data, View(met=met))))) for met in (False, True))
    assert "the share of applicable papers that are flawed or underspecified falls by about 40.0 points" in flawed
    assert "the share of applicable papers that meet the criterion rises by about 40.0 points" in met
