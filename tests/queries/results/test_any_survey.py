"""Reports of surveys with questions, gates and single reviewers."""

import base64
import io
import json
import re

import pytest
from django.core.management import CommandError, call_command
from django.http import QueryDict

from surveyapp.checklist.types import Checklist
from surveyapp.queries.committees.board import Board
from surveyapp.queries.results import snapshots
from surveyapp.queries.results.live import Results, view_from
from surveyapp.reports.writers import KINDS
from surveyapp.stats.selection import View
from tests.cast import add_paper
from tests.questions import QUESTIONS, submit

ONLY_QUESTIONS = Checklist("No flaws", tuple(each for each in QUESTIONS.criteria if each.kind != "verdict"))


@pytest.fixture
def checklist():
    return QUESTIONS


@pytest.fixture
def three_papers(survey, first, second):
    """Two are read twice, of which one has no evaluation. The third is read once."""
    measured, bare = (add_paper(survey, title, first, second) for title in ("Measured", "Bare"))
    submit(first, measured, suites="SPEC; other: heron-41", overhead="5", remark="heron-42", subset="flawed")
    submit(second, measured, suites="SPEC; other: Heron-41", overhead="5.4", subset="flawed")
    for person in (first, second):
        submit(person, bare, eval="None")
    submit(first, add_paper(survey, "Once", first, year=2016, seats=1), suites="Own", overhead="11")


def written(chair, kind="json", **view):
    return KINDS[kind].report(Results(chair.member).write_up(View(**view)))


def test_questions_and_scores_count_only_what_was_asked(chair, three_papers):
    report = json.loads(written(chair))
    evaluation, suites, overhead, remark = report["questions"]
    assert [each["code"] for each in report["criteria"]] == ["subset", "platform"]
    assert evaluation["counts"] == {"Measured": 2, "Simulated": 0, "None": 1, "other": 0}
    assert (suites["papers"], suites["asked"]) == (3, 2)
    assert suites["counts"] == {"SPEC": 1, "PARSEC": 0, "Own": 1, "other": 1}
    assert [(each["group"], each["papers"], each["asked"]) for each in suites["groups"]] == [
        ("2015", 2, 1),
        ("2016", 1, 1),
    ]
    assert (overhead["reported"], overhead["median"], overhead["mean"], "counts" in overhead) == (2, 8, 8, False)
    assert remark["asked"] == 3
    subset = report["criteria"][0]
    assert (subset["overall"]["applicable"], subset["overall"]["flawed"], subset["awaiting_recheck"]) == (1, 1, 0)
    assert report["per_paper"]["all"]["histogram"] == [2, 1]
    (care,) = report["scores"]
    assert (care["papers"], care["mean"], care["all_met"]) == (3, pytest.approx(2.5 / 3), 2)
    assert "heron" not in json.dumps(report).lower()


def test_agreement_and_the_methods_speak_only_of_papers_read_twice(chair, three_papers):
    report = json.loads(written(chair))
    assert (report["read_twice"], report["read_once"]) == (2, 1)
    assert [each["agreement"]["pairs"] for each in report["questions"][:3] + report["criteria"]] == [2, 1, 1, 1, 2]
    assert (report["reconciliation"]["pairs"], report["reconciliation"]["disagreements"]) == (7, 0)
    for sentence in (
        "Two reviewers classified 2 of the papers",
        "A single reviewer classified 1 of the papers.",
        "Agreement comes from the 2 papers that were read twice.",
    ):
        assert sentence in report["methods"]
    assert "overruled" not in report["methods"]
    alone = json.loads(written(chair, filters={"year": ("2016",)}))["methods"]
    assert "A single reviewer classified each paper, so there is no measure of agreement." in alone
    assert "Two reviewers" not in alone


@pytest.mark.parametrize("checklist", [ONLY_QUESTIONS])
def test_a_survey_without_verdicts_has_a_report_that_speaks_of_no_flaws(chair, three_papers):
    for kind in ("text", "markdown", "latex", "csv"):
        text = written(chair, kind).decode()
        assert "Simulated" in text
        assert "flaw" not in text.lower().replace("no flaws", "")
    assert written(chair, "xlsx").startswith(b"PK")


@pytest.mark.parametrize("checklist", [ONLY_QUESTIONS, QUESTIONS])
def test_the_pages_open(chair, three_papers):
    parts = ("rates", "tests", "per-paper", "agreement", "baselines", "heat-map", "write-up", "publish")
    for route in ("results", *(f"results-{part}" for part in parts), "quality", "quality-decisions", "quality-trend"):
        assert chair.get(route).status_code == 200, route


def test_the_command_and_the_query_string_group_and_filter_by_answers(chair, survey, three_papers):
    out = io.StringIO()
    options = ("--by", "answer:suites", "--answer", "EVAL=measured", "--met", "--denominator", "all")
    call_command("report", survey.slug, "--format", "json", *options, stdout=out)
    report = json.loads(out.getvalue())
    assert [(each["group"], each["papers"]) for each in report["totals"]] == [("SPEC", 1), ("Own", 1), ("other", 1)]
    assert (report["filters"], report["met"], report["of_all"]) == ({"answer:eval": ["Measured"]}, True, True)
    view = view_from(QueryDict("by=answer:suites&answer=eval=Measured&count=met&denominator=all"))
    assert json.loads(KINDS["json"].report(Results(chair.member).write_up(view))) == report
    assert Board(chair.member, view).totals().finished == 2
    with pytest.raises(CommandError, match="Write it as CODE=VALUE"):
        call_command("report", survey.slug, "--answer", "eval")


@pytest.mark.slow
def test_the_published_report_holds_no_text_write_in_or_single_number(chair, survey, first):
    def add(overhead, year=2015):
        paper = add_paper(survey, f"Claims {overhead}", first, seats=1, year=year)
        submit(first, paper, overhead=overhead, suites="Own; other: heron-41", remark="heron-42")

    secrets = ["11.37", "12.91", "23.53", "34.79", "98.17"]
    for overhead in secrets:
        add(overhead)
    assert "23.53" in written(chair, "text").decode()
    html = snapshots.draft(Results(chair.member)).html
    pictures = [base64.b64decode(data).decode() for data in re.findall(r'base64,([^"]+)', html)]
    words = " ".join([re.sub(r'base64,[^"]+', "", html), *re.findall(r">([^<]+)</text>", " ".join(pictures))])
    assert [secret for secret in (*secrets, "heron") if secret in words] == []
    assert "mean 36.15%" in words
