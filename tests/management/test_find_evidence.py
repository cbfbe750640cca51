"""These tests have no database, which shows that the command needs none."""

import json

import pytest
from django.core.management import CommandError, call_command

from surveyapp.demo.papers import demo_papers
from surveyapp.pdf.typeset import assemble, typeset

TEXT = "We ran perlbench and mcf of SPEC CPU2006 on a made-up Xeon at 3 GHz with 16 GB of RAM."


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, *options):
        (tmp_path / "draft.pdf").write_bytes(content)
        call_command("find_evidence", str(tmp_path / "draft.pdf"), *options)
        return capsys.readouterr().out

    return run


def test_json(run):
    found = json.loads(run(typeset(TEXT), "--json"))
    assert found["criteria"]["F1"] == [{"page": 1, "text": TEXT}]
    assert found["criteria"]["B5"] == []
    (suite,) = found["suites"]
    assert (suite["name"], suite["mentioned"], len(suite["not_mentioned"])) == (
        "SPEC CPU2006",
        ["perlbench", "mcf"],
        27,
    )


def test_text_says_what_was_looked_for_and_what_cannot_be_seen(run):
    text = run(typeset(TEXT))
    assert "Looked for: “geometric mean…" in text
    assert "C++, not mentioned: omnetpp" in text
    assert "bitmap figures cannot be seen" in text


def test_a_paper_in_two_columns(run):
    found = json.loads(run(demo_papers()[0].pdf(), "--json"))
    assert found["criteria"]["F1"][0]["text"].count(" GB") == 1


def test_a_checklist_of_ones_own(run, tmp_path):
    (tmp_path / "own.toml").write_text('name = "Own"\n[[criteria]]\ncode = "X"\nname = "X"\ncues = ["made up"]')
    assert json.loads(run(typeset(TEXT), "--json", "--checklist", str(tmp_path / "own.toml")))["criteria"]["X"]


def test_a_scan_and_a_file_that_is_no_pdf(run):
    assert "no text" in run(assemble([""]))
    with pytest.raises(CommandError, match="not a PDF"):
        run(b"plain words")


@pytest.mark.parametrize("line", ['question = "How much RAM?"', 'examples = ["Two Xeons were used."]'])
def test_a_checklist_without_cues(run, tmp_path, line):
    (tmp_path / "own.toml").write_text(
        f'format_version = 2\nname = "Own"\n[[criteria]]\ncode = "X"\nname = "X"\n{line}'
    )
    found = json.loads(run(typeset(TEXT), "--json", "--checklist", str(tmp_path / "own.toml")))
    assert found["criteria"]["X"] == [{"page": 1, "text": TEXT}]
