import io
import random
import uuid

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone
from PIL import Image

from surveyapp.actions.team import conflicts
from surveyapp.models import Document, Event, Paper, Pointers, Survey
from surveyapp.pdf import pdfium_pool, reader
from surveyapp.pdf.typeset import typeset
from surveyapp.queries.papers import documents, upcoming
from surveyapp.worker import drawing_ahead
from tests.cast import add_paper, run_jobs
from tests.review_page import give_pdf, review_url


@pytest.fixture(autouse=True)
def own_folders(settings, tmp_path):
    settings.DATA_DIR = settings.MEDIA_ROOT = tmp_path


@pytest.fixture
def with_pdf(chair):
    def add(title, *reviewers):
        return give_pdf(chair, add_paper(chair.survey, title, *reviewers), typeset(title))

    return add


def draw_all(drawing=None):
    drawing = drawing or drawing_ahead.Drawing()
    while drawing.take_turn():
        pass


def test_the_heads_of_the_queues_come_first_and_what_nobody_will_read_never(with_pdf, first, second, third):
    unassigned, done, excluded = with_pdf("Unassigned"), with_pdf("Done", first, second), with_pdf("Out", first)
    first.submit(done.paper)
    second.submit(done.paper)
    Paper.objects.filter(pk=excluded.paper_id).update(status=Paper.Status.EXCLUDED)
    head, after, last = (with_pdf(title, first, second) for title in ("Head", "After", "Last"))
    shared = with_pdf("Last for one, first for another", first, third)
    next_up, later = upcoming.documents_to_read()
    assert next_up == [head.pk, shared.pk]
    assert later == [after.pk, last.pk, unassigned.pk]
    Survey.objects.update(closed_at=timezone.now())
    assert upcoming.documents_to_read() == ([], [])


@pytest.mark.slow
def test_opening_a_paper_then_needs_no_pdfium_and_nothing_was_opened(with_pdf, first, second, monkeypatch):
    head, later = with_pdf("Head", first, second), with_pdf("Later", first, second)
    run_jobs()
    events = Event.objects.count()
    draw_all()
    assert (Event.objects.count(), Pointers.objects.exclude(fixed={}).count()) == (events, 0)
    monkeypatch.setattr(pdfium_pool, "call", lambda *args, **options: pytest.fail("PDFium was asked"))
    for route in [("page-words", 1), ("document-joints",), ("document-outline",)]:
        assert first.get(route[0], head.paper, *route[1:]).status_code == 200
    for document in (head, later):
        url = f"{first.url('page-image', document.paper, 1)}?width={documents.USUAL_WIDTH}"
        assert f'<img src="{url}"' in first.client.get(review_url(first, document.paper)).text
        assert first.client.get(url).status_code == 200


def test_a_lost_pdf_is_tried_once_and_holds_up_no_other(with_pdf, monkeypatch):
    lost, sound, drawing = with_pdf("Lost"), with_pdf("Sound"), drawing_ahead.Drawing()
    default_storage.delete(lost.file.name)
    draw_all(drawing)
    assert [path.stem for path in documents.first_pages().folder.iterdir()] == [sound.sha256]
    monkeypatch.setattr(documents, "local_path", lambda document: pytest.fail("It was tried again"))
    Survey.objects.update(stamp=uuid.uuid4())
    draw_all(drawing)


def test_it_looks_at_the_queues_only_after_a_change(with_pdf, django_assert_num_queries):
    draw_all(drawing := drawing_ahead.Drawing())
    with django_assert_num_queries(1):
        draw_all(drawing)
    new = with_pdf("New")
    draw_all(drawing)
    assert [path.stem for path in documents.first_pages().folder.iterdir()] == [new.sha256]


def test_nothing_stays_of_a_pdf_that_is_purged_while_it_is_drawn(with_pdf, monkeypatch):
    with_pdf("Purged")
    monkeypatch.setattr(reader, "light_page_image", lambda *args: Document.objects.all().delete() and b"a page")
    draw_all()
    assert list(documents.first_pages().folder.iterdir()) == []


@pytest.mark.slow
def test_the_first_page_of_a_scan_is_light_too(first, paper):
    grain = Image.frombytes("L", (500, 650), random.Random(1).randbytes(500 * 650)).point(
        lambda value: 150 + value // 3
    )
    grain.save(scan := io.BytesIO(), "PDF")
    document = give_pdf(first, paper, scan.getvalue())
    usual = reader.page_image(documents.local_path(document), 1, documents.USUAL_WIDTH)
    assert len(documents.first_page(document)) <= documents.FIRST_PAGE_BYTES < len(usual)


def test_the_browser_is_told_the_next_first_page_of_its_own_queue_only(with_pdf, survey, chair, first, second, paper):
    def ahead():
        return first.get("review-ahead", first.review_of(paper)).json()["image"]

    assert ahead() is None
    with_pdf("Somebody else’s", second)
    following = with_pdf("Following", first, second).paper
    add_paper(survey, "Without a PDF", first, second)
    image = ahead()
    assert f'<img src="{image}"' in first.client.get(review_url(first, following)).text
    assert {other.get("review-ahead", first.review_of(paper)).status_code for other in (chair, second)} == {404}
    kept = {"If-None-Match": first.client.get(image)["ETag"]}
    conflicts.declare(first.member, following)
    assert (ahead(), first.client.get(image, headers=kept).status_code) == (None, 404)
