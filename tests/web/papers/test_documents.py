import io
import threading

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from surveyapp.models import Conflict, Document, Event
from surveyapp.pdf.typeset import typeset
from surveyapp.queries.papers import documents
from tests.review_page import give_pdf

HERON = typeset("heron\n\n---\n\negret")
ROUTES = [("document",), ("document-text",), ("page-image", 1), ("page-words", 1)]


@pytest.fixture(autouse=True)
def own_folders(settings, tmp_path):
    settings.DATA_DIR = settings.MEDIA_ROOT = tmp_path
    (tmp_path / "documents").mkdir()


def files():
    return default_storage.listdir("documents")[1]


def upload(person, paper, content, **data):
    return person.post("document-attach", paper, file=ContentFile(content, "by-the-authors.pdf"), **data)


def test_the_original_its_pages_and_its_text_are_served(first, paper):
    assert upload(first, paper, HERON, next="/back/")["Location"] == "/back/"
    original = first.get("document", paper)
    assert (b"".join(original), original["Content-Type"]) == (HERON, "application/pdf")
    assert "authors" not in original["Content-Disposition"]
    assert first.get("document-text", paper).json() == {"pages": ["heron", "egret"]}
    assert first.get("page-words", paper, 2).json()["lines"][0][0][0] == "egret"
    assert [first.get("page-image", paper, page).status_code for page in (0, 2, 3)] == [404, 200, 404]
    assert Event.objects.get(kind="pdf-attached").actor == first.member


@pytest.mark.parametrize(("asked", "given"), [("0", 400), ("801", 1200), ("99999", 2800), ("wide", 1200), ("²", 1200)])
def test_images_come_in_a_few_widths(first, paper, asked, given):
    give_pdf(first, paper, HERON)
    image = Image.open(io.BytesIO(first.get("page-image", paper, 1, width=asked).content))
    assert image.width == pytest.approx(given, abs=1)


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route[0])
def test_only_those_who_may_see_the_paper_get_its_pdf(chair, first, third, observer, paper, route):
    give_pdf(first, paper, HERON)
    url = first.url(route[0], paper, *route[1:])
    assert [person.client.get(url).status_code for person in (first, chair, third, observer)] == [200, 200, 404, 404]
    kept = {"If-None-Match": chair.client.get(url).get("ETag", "")}
    assert chair.client.get(url, headers=kept).status_code == (200 if route[0] == "document" else 304)
    Conflict.objects.create(paper=paper, member=chair.member)
    assert chair.client.get(url, headers=kept).status_code == 404


def test_only_a_chair_replaces_a_pdf_and_nothing_of_the_old_one_stays(
    chair, first, third, paper, django_capture_on_commit_callbacks
):
    assert upload(third, paper, HERON).status_code == 404
    assert [upload(first, paper, HERON).status_code for _ in range(2)] == [302, 302]
    assert upload(first, paper, typeset("ibis")).status_code == 403
    assert first.get("document-text", paper).json()["pages"][0] == "heron"
    assert first.get("page-image", paper, 1).status_code == 200
    assert len(files()) == 1
    with django_capture_on_commit_callbacks(execute=True):
        upload(chair, paper, typeset("ibis"))
    kept = [*documents.cache().folder.iterdir(), *documents.first_pages().folder.iterdir()]
    assert (len(files()), kept) == (1, [])
    assert first.get("document-text", paper).json() == {"pages": ["ibis"]}


def test_pages_give_way_when_their_threads_are_taken(first, paper, monkeypatch):
    give_pdf(first, paper, HERON)
    monkeypatch.setattr("surveyapp.web.papers.documents.PAGE_THREADS", threads := threading.Semaphore(1))
    assert [first.get("page-words", paper, 1).status_code for _ in range(2)] == [200, 200]
    with threads:
        assert first.get("page-words", paper, 2).status_code == 429
        assert first.get("page-words", paper, 1).status_code == 200  # which is kept, and waits for nothing


def test_a_bad_upload_is_refused_and_leaves_nothing(first, paper):
    assert "damaged" in upload(first, paper, HERON[:100]).text
    assert "Choose a PDF" in first.post("document-attach", paper).text
    assert (Document.objects.count(), files()) == (0, [])


def test_an_upload_does_not_lead_to_another_site(first, paper):
    assert upload(first, paper, HERON, next="//example.org/")["Location"] == first.url("document", paper)


def test_a_lost_file_is_reported_and_can_be_attached_again(chair, paper):
    default_storage.delete(give_pdf(chair, paper, HERON).file.name)
    assert "missing from the file store" in chair.get("document", paper).text
    upload(chair, paper, HERON)
    assert b"".join(chair.get("document", paper)) == HERON
