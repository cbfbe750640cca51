"""A page that was left open does only what it showed."""

import hashlib

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile

from surveyapp.actions import screening
from surveyapp.actions.papers import documents
from surveyapp.models import Document, Job, Paper, Sample
from surveyapp.pdf.typeset import typeset
from surveyapp.queries.screening import Design
from tests.cast import add_paper, run_jobs

DESIGN = {"size": 2, "seed": "heron"}


def attach(chair, paper, name):
    return documents.attach(chair.member, paper, ContentFile(typeset(name), name)).sha256


@pytest.fixture
def doubtful(chair, paper):
    chair.post("pdfs", files=SimpleUploadedFile("doubtful.pdf", typeset("Nothing alike")))
    run_jobs()
    return Job.objects.get(kind="pdfs-match")


def test_a_doubtful_file_replaces_only_the_pdf_that_the_page_showed(chair, paper, doubtful):
    older, newer = attach(chair, paper, "older.pdf"), attach(chair, paper, "newer.pdf")
    for stale in (paper.pk, f"{paper.pk}:{older}"):
        response = chair.post("pdfs-job", doubtful, **{"file-0": stale})
        assert (response.status_code, "got a newer PDF" in response.text) == (409, True)
    chair.post("pdfs-job", doubtful, **{"file-0": f"{paper.pk}:{newer}"})
    run_jobs()
    assert Document.objects.get().name == "doubtful.pdf"


def test_a_pdf_that_arrives_while_the_choice_waits_stays(chair, paper, doubtful):
    chair.post("pdfs-job", doubtful, **{"file-0": paper.pk})
    newer = attach(chair, paper, "newer.pdf")
    run_jobs()
    assert Document.objects.get().name == "newer.pdf"
    page = chair.get("pdfs-job", doubtful).text
    assert "got a newer PDF after you chose" in page
    assert f'value="{paper.pk}:{newer}"' in page


def test_a_papers_page_replaces_only_the_pdf_that_it_showed(chair, paper):
    assert 'name="replaces" value=""' in chair.get("paper", paper).text
    newer, mine = attach(chair, paper, "newer.pdf"), typeset("Mine")
    assert f'name="replaces" value="{newer}"' in chair.get("paper", paper).text
    for seen, status, left in (("", 409, newer), (newer, 302, hashlib.sha256(mine).hexdigest())):
        response = chair.post("document-attach", paper, file=SimpleUploadedFile("mine.pdf", mine), replaces=seen)
        assert (response.status_code, Document.objects.get().sha256) == (status, left)


@pytest.fixture
def previewed(chair, survey):
    for number in range(5):
        add_paper(survey, f"Paper {number}")
    return chair.get("sample", **DESIGN).context["digest"]


def test_the_sample_that_was_previewed_is_drawn(chair, previewed):
    assert chair.post("sample", **DESIGN, preview="1").url == f"{chair.url('sample')}?size=2&seed=heron"
    assert not Sample.objects.exists()
    chair.post("sample", **DESIGN, previewed=previewed)
    assert Paper.objects.filter(drawn=True).count() == 2


@pytest.mark.parametrize("changed", [{"size": 3}, {"seed": "egret"}, {"by_year": "on"}, None])
def test_other_choices_or_other_papers_give_a_new_preview(chair, survey, previewed, changed):
    if not changed:
        add_paper(survey, "A late paper")
    response = chair.post("sample", **DESIGN | (changed or {}), previewed=previewed)
    assert (response.status_code, "Nothing was drawn" in response.text) == (409, True)
    assert response.context["digest"] != previewed
    assert not Sample.objects.exists()


def test_another_chairs_sample_is_neither_passed_off_as_mine_nor_put_back(chair, previewed):
    earlier = screening.draw_sample(chair.member, Design(1, "earlier")).pk
    response = chair.client.post(chair.url("sample"), DESIGN | {"previewed": previewed}, follow=True)
    assert "already has a sample" in response.text
    screening.put_sample_back(chair.member)
    screening.draw_sample(chair.member, Design(1, "later"))
    assert chair.post("sample-put-back", sample=earlier).status_code == 409
    assert Sample.objects.get().seed == "later"
