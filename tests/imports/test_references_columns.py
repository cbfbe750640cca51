"""An import says how it read a file, and a person can say otherwise."""

import json

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command

from surveyapp.imports.references import importing
from surveyapp.models import Job, Paper
from tests.cast import run_jobs

SHEET = "Thema,Jahr,Art,Date,Ort,Ort\nHérons,2015,Journal,2024-01-01,Town,CCS\n"


@pytest.fixture
def command(survey, tmp_path, capsys):
    def run(text, *options, encoding="utf-8"):
        (tmp_path / "papers").write_text(text, encoding=encoding)
        call_command("import_papers", "study", str(tmp_path / "papers"), *options)
        return capsys.readouterr().out

    return run


def stored():
    return list(Paper.objects.values_list("title", "year", "venue"))


def test_a_stated_column_beats_a_known_name(command):
    out = command(SHEET, "--column", "thema=title", "--column", "Jahr=Year", "--column", "Ort (column 6)=venue")
    assert stored() == [("Hérons", 2015, "CCS")]
    assert "title from “Thema”; year from “Jahr”; venue from “Ort (column 6)”" in out
    assert "Warning" not in out


def test_a_column_can_be_ignored(command):
    out = command(SHEET, "--column", "Thema=title", "--column", "Date=ignore", "--venue", "CCS")
    assert stored() == [("Hérons", None, "CCS")]
    assert ("No record has a year" in out, "No record has a venue" in out) == (True, False)


def test_a_list_of_ids_leads_to_look_up_and_not_to_columns(command):
    out = command("10.5555/heron\n")
    assert ("surveyapp look_up study" in out, "Warning" in out) == (True, False)


def test_a_cell_that_looks_like_a_column_is_no_header(command):
    with pytest.raises(CommandError, match=r"found “Thema”, “Art”.*--column NAME=title"):
        command("Thema,Art\nHerons,Journal\n")


@pytest.mark.parametrize(
    ("text", "option", "cause"),
    [
        (SHEET, "Topic=title", "no column named “Topic”; found “Thema”"),
        (SHEET, "Thema=colour", "cannot be read as “colour”"),
        (SHEET, "Thema", "needs a column and its meaning"),
        ("@article{a, title={Herons}}", "note=title", "BibTeX, which has no columns"),
    ],
)
def test_a_wrong_choice_is_refused_with_the_cause(command, text, option, cause):
    with pytest.raises(CommandError, match=cause):
        command(text, "--column", option)
    assert stored() == []


def test_the_tags_and_the_encoding_are_told(command):
    text = "TY  - JOUR\nTI  - Hérons à la mer\nER  -\nTY  - JOUR\nT1  - Égrets\nY1  - 2015\nER  -\n"
    result = json.loads(command(text, "--json", encoding="cp1252"))
    assert result["sources"] == {"title": {"TI": 1, "T1": 1}, "year": {"Y1": 1}}
    assert (result["encoding"], result["missing"]) == ("Windows-1252", ["venue"])
    assert "read as Windows-1252" in command(text, encoding="cp1252")
    assert "not Unicode" not in command(text)


def test_a_preview_of_a_part_of_an_answer_warns_at_the_top(chair):
    text = json.dumps({"result": {"hits": {"@total": "2", "@sent": "1", "hit": [{"info": {"title": "A."}}]}}})
    job = importing.start(chair.member, ContentFile(text.encode(), name="dblp.json"), preview=True)
    run_jobs()
    page = chair.client.get(chair.url("papers-import-job", job.pk)).text
    assert "Papers are missing: the file has 1 of the 2" in page
    assert "Choose the columns" not in page


def test_only_a_column_of_the_file_can_be_chosen(chair):
    job = importing.start(chair.member, ContentFile(SHEET.encode(), name="sheet.csv"), preview=True)
    run_jobs()
    answer = chair.client.post(chair.url("papers-import-columns", job.pk), {"title": "column:Topic"}, follow=True)
    assert "no such column" in answer.text
    assert Job.objects.count() == 1
