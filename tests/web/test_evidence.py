import pytest
from django.core.files.base import ContentFile

from surveyapp.actions import evidence as evidence_actions
from surveyapp.actions.papers import documents
from surveyapp.actions.team import conflicts
from surveyapp.models import Criterion, Document, Job, Pointers, Survey
from surveyapp.pdf.typeset import assemble, typeset
from tests.cast import add_paper, run_jobs

TEXT = "The hardware is a made-up <b>heron</b> board, on which we run mcf from SPEC CPU2006."


def attach(person, paper, content=None):
    documents.attach(person.member, paper, ContentFile(content or typeset(TEXT), name="paper.pdf"))


def tools(person, paper):
    return person.get("review-tools", person.review_of(paper)).text


def set_cues(*cues):
    Criterion.objects.filter(code="F1").update(cues=list(cues))


def test_both_reviewers_get_the_same_pointers_and_nobody_else_any(chair, first, second, third, paper):
    attach(chair, paper)
    assert "data-waiting" in tools(first, paper)
    run_jobs()
    assert "&lt;b&gt;heron" in tools(first, paper)
    assert tools(first, paper) == tools(second, paper)
    for person in (chair, second, third):
        assert person.get("review-tools", first.review_of(paper)).status_code == 404


def test_it_runs_once_for_each_pdf_and_again_when_cues_change(chair, first, paper):
    attach(chair, paper)
    run_jobs()
    first.post("review-tools", first.review_of(paper))
    assert Job.objects.count() == 1

    set_cues("error bar*")
    assert "heron" not in tools(first, paper)
    for _ in range(2):
        first.post("review-tools", first.review_of(paper))
    run_jobs()
    assert Job.objects.count() == 2
    assert "“error bar…”" in tools(first, paper)


def test_many_pdfs_take_several_jobs_and_a_conflicted_chairs_are_read_too(chair, survey, monkeypatch):
    monkeypatch.setattr(evidence_actions, "BATCH", 2)
    papers = [add_paper(survey, f"Paper {number}") for number in range(3)]
    for paper in papers:
        attach(chair, paper)
    conflicts.declare(chair.member, papers[0])
    run_jobs()
    assert (Job.objects.count(), Pointers.objects.count()) == (2, 3)


def test_turned_off_it_shows_and_runs_nothing_but_checks_stay(chair, first, paper):
    attach(chair, paper)
    run_jobs()
    Survey.objects.update(evidence_finder=False)
    Criterion.objects.filter(code="B4").update(checks=["means"])
    assert "heron" not in tools(first, paper)
    assert "Kinds of mean" in tools(first, paper)
    attach(chair, paper, typeset("Other hardware."))
    assert not Job.objects.filter(state=Job.State.QUEUED).exists()


def test_pointers_go_with_their_pdf(chair, first, paper):
    attach(chair, paper)
    run_jobs()
    attach(chair, paper, assemble([""]))
    run_jobs()
    assert "probably a scan" in tools(first, paper)
    assert "heron" not in str(Pointers.objects.get().content)


def test_a_missing_file_is_told_and_stops_nothing(chair, first, paper):
    attach(chair, paper, typeset("A file that will be lost."))
    document = Document.objects.get()
    document.file.storage.delete(document.file.name)
    run_jobs()
    assert "missing from the file store" in tools(first, paper)


def test_suites_show_where_the_cues_name_one(chair, first, paper):
    set_cues("spec-cpu*")
    attach(chair, paper)
    run_jobs()
    assert tools(first, paper).count("SPEC CPU2006: 1 of 29 programs mentioned") == 1
    assert "bitmap" in tools(first, paper)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "Result of each benchmark"),
        ({"compute": "", "values": "0% 300%"}, "Geometric mean: 100%"),
        ({"compute": "", "values": "1,5% 2%"}, "It is a decimal mark"),
    ],
)
def test_number_check(first, paper, fields, words):
    assert words in first.post("number-check", first.review_of(paper), check="means", **fields).text
    assert first.post("number-check", first.review_of(paper), check="other", **fields).status_code == 404
