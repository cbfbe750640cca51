import pytest
from rest_framework.test import APIClient

from surveyapp.actions.accounts import tokens
from tests.cast import add_paper
from tests.questions import QUESTIONS, submit

ROOT = "/api/v1/surveys/study"


@pytest.fixture
def checklist():
    return QUESTIONS


def api(person):
    return APIClient(headers={"Authorization": f"Bearer {tokens.create(person.user, 'Made-up')}"})


def test_a_question_is_read_edited_and_added(chair):
    client = api(chair)
    suites = client.get(f"{ROOT}/criteria/").json()["results"][1]
    assert (suites["kind"], suites["scale"]) == ("choices", [])
    assert suites["asked_if"] == {"code": "eval", "is": ["Measured", "Simulated"]}
    read_only = ("id", "revision", "retired_at")
    edit = {key: value for key, value in suites.items() if key not in read_only} | {"options": ["SPEC", "NAS"]}
    assert client.patch(f"{ROOT}/criteria/{suites['id']}/", edit, format="json").json()["options"] == ["SPEC", "NAS"]
    new = {"code": "runs", "name": "Runs", "kind": "number", "min": 0, "asked_if": {"code": "suites", "is": ["NAS"]}}
    assert client.post(f"{ROOT}/criteria/", new, format="json").json()["min"] == 0
    assert client.get(f"{ROOT}/checklist/").json()["scores"] == [{"name": "Care", "criteria": ["subset", "platform"]}]


def test_a_review_says_what_is_asked_and_outcomes_keep_what_was_not_apart(survey, first, second, paper):
    client, review = api(first), f"{ROOT}/reviews/{first.review_of(paper).pk}"
    gate = survey.criteria.get(code="eval")
    assert client.get(f"{review}/").json()["asked"] == ["eval", "platform", "remark"]
    saved = client.put(f"{review}/verdicts/{gate.pk}/", {"label": "simulated", "version": 0}, format="json")
    assert saved.json()["label"] == "Simulated"
    assert client.get(f"{review}/").json()["asked"] == ["eval", "suites", "platform", "remark"]
    submit(first, paper, eval="None")
    submit(second, paper, eval="None")
    assert [row["code"] for row in client.get(f"{ROOT}/outcomes/").json()["results"]] == ["eval", "platform", "remark"]
    held_back = client.get(f"{ROOT}/outcomes/?held_back=true").json()["results"]
    assert [row["how"] for row in held_back] == ["not_asked"] * 3
    assert client.get(f"{ROOT}/outcomes/{held_back[0]['id']}/").status_code == 404


def test_a_report_is_grouped_and_filtered_by_answer(chair, survey, first, second):
    for title, suites in (("One", "SPEC"), ("Two", "Own"), ("Three", "Own")):
        paper = add_paper(survey, title, first, second)
        for person in (first, second):
            submit(person, paper, suites=suites, eval="Simulated" if title == "Three" else "Measured")
    report = api(chair).get(f"{ROOT}/report/", {"by_answer": "eval", "answer": "suites=Own"}).json()
    assert report["papers"] == 2
    assert [(each["group"], each["papers"]) for each in report["questions"][1]["groups"]] == [
        ("Measured", 1),
        ("Simulated", 1),
    ]
