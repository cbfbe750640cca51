"""A paper's PDF: the original, its pages as images and words, and attaching one."""

import threading
from collections.abc import Callable
from contextlib import suppress

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.cache import get_conditional_response
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from surveyapp import access
from surveyapp.actions.papers import documents as document_actions
from surveyapp.errors import BadFile, Busy, Refused
from surveyapp.evidence.items import checked_box
from surveyapp.models import Document
from surveyapp.queries.papers import documents
from surveyapp.queries.papers.documents import USUAL_WIDTH
from surveyapp.web.middleware import from_script

# Half of a web process's threads: however many pages wait for PDFium, the others stay free to save verdicts.
PAGE_THREADS = threading.Semaphore(6)


@require_safe
def original(request: HttpRequest, slug: str, paper_id: int) -> HttpResponseBase:
    document = _document_or_404(request, slug, paper_id)
    response = FileResponse(documents.local_path(document).open("rb"), filename=documents.download_name(document))
    response["Content-Security-Policy"] = "frame-ancestors 'none'"  # the usual policy stops some browsers' viewers
    return response


@require_safe
def page_image(request: HttpRequest, slug: str, paper_id: int, page: int) -> HttpResponse:
    document = _document_or_404(request, slug, paper_id, page)
    if "box" in request.GET:
        return _region_image(request, document, page)
    asked = request.GET.get("width", "")
    width = int(asked) if asked.isdecimal() and len(asked) < 6 else USUAL_WIDTH
    return _revalidated(request, document, "image/webp", lambda: documents.page_image(document, page, width))


def _region_image(request: HttpRequest, document: Document, page: int) -> HttpResponse:
    """The same box would show something else in another PDF, so the request names the one that it means."""
    if request.GET.get("pdf") != document.sha256:
        raise Http404
    sides = request.GET.get("box", "").split(",")
    box = checked_box([int(side) if side.isdecimal() and len(side) < 9 else None for side in sides])
    return _revalidated(request, document, "image/webp", lambda: documents.region_image(document, page, box))


@require_safe
@gzip_page
def outline(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    document = _document_or_404(request, slug, paper_id)
    return _revalidated(request, document, "application/json", lambda: documents.outline_json(document))


@require_safe
@gzip_page
def page_words(request: HttpRequest, slug: str, paper_id: int, page: int) -> HttpResponse:
    document = _document_or_404(request, slug, paper_id, page)
    return _revalidated(request, document, "application/json", lambda: documents.page_words_json(document, page))


@require_safe
@gzip_page
def text(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    document = _document_or_404(request, slug, paper_id)
    return _revalidated(request, document, "application/json", lambda: documents.page_texts_json(document))


@require_safe
@gzip_page
def joints(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    document = _document_or_404(request, slug, paper_id)
    return _revalidated(request, document, "application/json", lambda: documents.joints_json(document))


@require_POST
def attach(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    paper = access.paper_or_404(member, paper_id)
    try:
        if "file" not in request.FILES:
            raise BadFile("Choose a PDF to attach.")
        document_actions.attach(member, paper, request.FILES.getlist("file")[0], replaces=request.POST.get("replaces"))
    except Refused as refusal:
        if not from_script(request):
            raise
        return render(request, "reviews/refusal.html", {"refusal": refusal})
    if from_script(request):
        return HttpResponseClientRefresh()
    back = request.POST.get("next", "")
    local = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return redirect(back if local else reverse("document", args=[slug, paper.pk]))


def _document_or_404(request: HttpRequest, slug: str, paper_id: int, page: int = 1) -> Document:
    member = access.member_or_404(request.user, slug)
    document = access.document_or_404(member, paper_id)
    if not 1 <= page <= len(document.page_sizes):
        raise Http404
    return document


def _revalidated(request: HttpRequest, document: Document, kind: str, content: Callable[[], bytes]) -> HttpResponse:
    """The browser may keep a copy, but asks before each use, so that a new conflict or a new PDF holds at once."""
    etag = f'"{document.sha256}"'
    response = get_conditional_response(request, etag=etag) or HttpResponse(_unless_busy(content), content_type=kind)
    response["ETag"] = etag
    response["Cache-Control"] = "private, no-cache"
    return response


def _unless_busy(content: Callable[[], bytes]) -> bytes:
    with suppress(documents.NotKept), documents.only_kept():
        return content()
    if not PAGE_THREADS.acquire(blocking=False):
        raise Busy("The server is busy with other pages. Try again in a moment.")
    try:
        return content()
    finally:
        PAGE_THREADS.release()


urlpatterns = [
    path("papers/<int:paper_id>/pdf/", original, name="document"),
    path("papers/<int:paper_id>/pdf/attach/", attach, name="document-attach"),
    path("papers/<int:paper_id>/pdf/text/", text, name="document-text"),
    path("papers/<int:paper_id>/pdf/outline/", outline, name="document-outline"),
    path("papers/<int:paper_id>/pdf/joints/", joints, name="document-joints"),
    path("papers/<int:paper_id>/pdf/pages/<int:page>/image/", page_image, name="page-image"),
    path("papers/<int:paper_id>/pdf/pages/<int:page>/words/", page_words, name="page-words"),
]
