import io
import json
import zipfile

import frictionless
import pytest

from surveyapp.actions.surveys.creating import create_survey
from surveyapp.errors import Refused
from surveyapp.formats.checklist_toml import read_checklist
from surveyapp.models import Outcome, Paper
from tests.cast import add_paper
from tests.exports.test_exporting import every_byte, export, table, unpacked
from tests.questions import QUESTIONS, submit

CODES = [criterion.code for criterion in QUESTIONS.criteria]
SECRETS = {"suites": "SPEC; other: zq-write-in", "overhead": "77.125", "remark": "zq-text"}


@pytest.fixture
def checklist():
    return QUESTIONS


def read_once(reviewer, title, **answers):
    paper = add_paper(reviewer.survey, title, reviewer, year=2015)
    Paper.objects.filter(pk=paper.pk).update(seats=1)
    submit(reviewer, paper, **answers)
    return paper


@pytest.fixture
def answered(chair, first, second):
    """Three papers read twice, one of them without an evaluation, and two read once."""
    for title, answers in ("Secrets", SECRETS), ("Closed", {"eval": "None"}), ("Flawed", {"subset": "flawed"}):
        paper = add_paper(chair.survey, title, first, second, year=2015)
        submit(first, paper, **answers)
        submit(second, paper, **answers | {"remark": "Other words"})
    read_once(first, "Once")
    read_once(first, "Once more")
    chair.survey.criteria.filter(code="suites").update(examples=["zq-example"], adopted={"zq-adopted": "Own"})


def rows_of(data, title):
    return [[row["reviewer"], *(row[code] for code in CODES)] for row in table(data) if row["title"] == title]


def test_the_full_export_writes_every_kind_of_cell(chair, answered):
    data, report = export(chair.member, "full")
    assert rows_of(data, "Secrets")[2] == [
        *("final", "Measured", "SPEC; other: zq-write-in", "correct", "77.125", "correct", "zq-text\n\nOther words")
    ]
    assert [row[1:6] for row in rows_of(data, "Closed")] == [["None", "", "", "", "correct"]] * 3
    assert rows_of(data, "Once") == [["First Reader", "Measured", "SPEC", "correct", "5", "correct", "Fine"]]
    assert report["reading"] == "Read twice: 3 of 5 papers. Read by a single reviewer: 2."
    assert {row["how"] for row in table(data, "outcomes.csv")} == {"agreed", "kept", "not_asked", "single"}
    assert [row["seats"] for row in table(data, "papers.csv")] == list("22211")


def test_a_single_reviewers_answer_that_was_changed_gets_a_final_row(chair, first):
    read_once(first, "Once")
    Outcome.objects.filter(criterion__code="platform").update(final_label="flawed", how="chair")
    rows = rows_of(export(chair.member, "full")[0], "Once")
    assert [(row[0], row[5]) for row in rows] == [("First Reader", "correct"), ("final", "flawed")]


def test_what_waits_for_a_disputed_gate_is_empty(chair, first, second, paper):
    submit(first, paper, **SECRETS)
    submit(second, paper, eval="None")
    rows = rows_of(export(chair.member, "full")[0], paper.title)
    assert [row[:3] for row in rows] == [
        ["First Reader", "Measured", ""],
        ["Other Reader", "None", ""],
        ["final", "", ""],
    ]


@pytest.mark.parametrize("kind", ["anonymized", "full"])
def test_the_package_is_valid_and_of_version_2(chair, answered, kind, tmp_path, monkeypatch):
    zipfile.ZipFile(io.BytesIO(export(chair.member, kind)[0])).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert frictionless.validate("datapackage.json").flatten(["type", "message"]) == []
    assert json.loads((tmp_path / "datapackage.json").read_text())["format_version"] == 2
    assert "Read twice: 3 of 5 papers" in (tmp_path / "README.md").read_text()


def test_anonymous_exports_hold_no_text_write_in_or_number(chair, answered):
    secrets = [b"zq-write-in", b"77.125", b"zq-text", b"zq-example", b"zq-adopted"]
    full = every_byte(export(chair.member, "full")[0])
    assert [secret for secret in secrets if secret in full] == secrets
    for kind, format in ("counts", "csv"), ("anonymized", "zip"), ("anonymized", "xlsx"):
        data = every_byte(export(chair.member, kind, format=format)[0])
        assert [secret for secret in secrets if secret in data] == []


def test_the_anonymized_checklist_fits_its_ratings(chair, answered):
    data, _ = export(chair.member, "anonymized")
    public = read_checklist(unpacked(data)["checklist.toml"])
    assert (
        [each.code for each in public.criteria] == list(table(data)[0])[4:] == ["eval", "suites", "subset", "platform"]
    )
    assert (public.scores, public.criteria[2].asked_if) == (QUESTIONS.scores, QUESTIONS.criteria[2].asked_if)
    assert {row["suites"] for row in table(data)} == {"SPEC", "SPEC; other: withheld", ""}
    assert b"checklist.toml --reviewers 1" in unpacked(data)["README.md"]


def test_other_answers_and_closed_gates_single_papers_out(chair, answered):
    report = export(chair.member, "anonymized")[1]
    assert report["unique"] == 2  # the one with a write-in, and the one without an evaluation
    assert "answers to questions" in report["warnings"][0]


def test_counts_and_tags_use_only_verdicts_that_were_asked(chair, answered):
    counts = export(chair.member, "counts")[0].decode().splitlines()[1:]
    assert counts == ["subset,2015,4,1,0", "platform,2015,5,0,0"]
    Paper.objects.filter(title="Flawed").update(submission_id="1")
    Paper.objects.filter(title="Closed").update(submission_id="2")
    tags = export(chair.member, "hotcrp-tags")[0].decode().splitlines()[1:]
    assert tags == ["1,tag,flaws,1", "1,tag,highflaws,1", "2,tag,flaws,clear", "2,tag,highflaws,clear"]


@pytest.mark.parametrize("kind", ["counts", "hotcrp-tags"])
def test_a_survey_without_verdicts_has_no_flaws_to_count(db, kind):
    only_text = read_checklist(b'format_version = 2\nname = "N"\n[[criteria]]\ncode = "a"\nname = "A"\nkind = "text"')
    with pytest.raises(Refused, match="only questions"):
        export(create_survey(None, "texts", only_text), kind)
