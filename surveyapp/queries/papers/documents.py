"""A document's file, pages and text. Whatever PDFium had to make is kept in a bounded cache."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from django.conf import settings

from surveyapp.errors import Refused
from surveyapp.evidence import hyphens
from surveyapp.evidence.items import SMALLEST_SIDE
from surveyapp.models import Document
from surveyapp.pdf import reader
from surveyapp.pdf.cache import Cache
from surveyapp.pdf.outline import Box

CACHE_BYTES = 500 * 10**6
WIDTH_STEP, MAX_WIDTH = 400, 2800  # pixels; few sizes make for many hits
REGION_DENSITY = 2.5  # pixels for each point
USUAL_WIDTH = 1200  # what the pane asks for in a window of 1440 pixels
FIRST_PAGE_BYTES = 240_000  # with the review page and its scripts, that is under 400 KB
OPENING_PAGES = 3  # that the pane fetches before anybody scrolls

_may_make = ContextVar("may use PDFium", default=True)


class NotKept(Exception):
    """Inside `only_kept`: this would have needed PDFium."""


def cache() -> Cache:
    return Cache(Path(settings.DATA_DIR) / "page-cache", CACHE_BYTES)


def first_pages() -> Cache:
    """Apart from the rest, which would push them out long before their papers are opened."""
    return Cache(Path(settings.DATA_DIR) / "first-pages", CACHE_BYTES)


def forget(document: Document) -> None:
    for each in (cache(), first_pages()):
        each.forget(document.sha256)


@contextmanager
def only_kept() -> Iterator[None]:
    """For those who will not wait for PDFium: what is not in the cache raises NotKept."""
    outer = _may_make.set(False)
    try:
        yield
    finally:
        _may_make.reset(outer)


def local_path(document: Document) -> Path:
    """The PDF as a file on this machine, wherever it is stored. Use it at once."""

    def download() -> bytes:
        with document.file.open("rb") as file:
            return bytes(file.read())

    try:
        try:
            return Path(document.file.path).resolve(strict=True)
        except NotImplementedError:
            return cache().path(f"{document.sha256}.pdf", download)
    except FileNotFoundError:
        raise Refused("This paper’s PDF is missing from the file store. A chair can attach it again.") from None


def download_name(document: Document) -> str:
    """A neutral name, since the one it was uploaded under may give the authors away."""
    return f"paper-{document.paper_id}.pdf"


def page_image(document: Document, page: int, width: int) -> bytes:
    width = min(MAX_WIDTH, max(1, math.ceil(width / WIDTH_STEP)) * WIDTH_STEP)
    if (page, width) == (1, USUAL_WIDTH):
        return first_page(document)
    return _kept(cache(), document, f"-{page}-{width}.webp", lambda path: reader.page_image(path, page, width))


def first_page(document: Document) -> bytes:
    """The image that a reader waits for."""
    return _kept(
        first_pages(), document, ".webp", lambda path: reader.light_page_image(path, 1, USUAL_WIDTH, FIRST_PAGE_BYTES)
    )


def draw_opening(document: Document) -> None:
    """Makes all that the pane asks for before anybody scrolls."""
    for page in range(1, min(OPENING_PAGES, len(document.page_sizes)) + 1):
        page_image(document, page, USUAL_WIDTH)
        page_words_json(document, page)
    joints_json(document)
    outline_json(document)


def region_image(document: Document, page: int, box: list[int]) -> bytes:
    """The part of a box that lies on the page."""
    across, down = document.page_sizes[page - 1]
    cut = Box(box[0], box[1], min(box[2], across), min(box[3], down))
    if min(cut.right - cut.left, cut.bottom - cut.top) < SMALLEST_SIDE:
        raise Refused(f"This region lies outside page {page}, which is {across:g} by {down:g} points.")
    width = min(MAX_WIDTH, math.ceil(REGION_DENSITY * (cut.right - cut.left)))
    ending = f"-{page}-{'-'.join(map(str, box))}.webp"
    return _kept(cache(), document, ending, lambda path: reader.page_image(path, page, width, cut))


def outline_json(document: Document) -> bytes:
    """`reader.outline_of` the document."""
    return _kept(cache(), document, "-outline.json", lambda path: _json(**reader.outline_of(path)))


def page_words_json(document: Document, page: int) -> bytes:
    """`{"lines": [[[text, left, top, right, bottom], ...], ...]}`"""
    return _kept(cache(), document, f"-{page}.json", lambda path: _json(lines=reader.page_lines(path, page)))


def page_texts_json(document: Document) -> bytes:
    """`{"pages": [text, ...]}`"""
    return _kept(cache(), document, ".json", lambda path: _json(pages=reader.page_texts(path)))


def joints_json(document: Document) -> bytes:
    """`{"joints": {pair: joint, ...}}`: how a quote mends the words that a line's end broke."""

    def from_text() -> bytes:
        return _json(joints=hyphens.joints(json.loads(page_texts_json(document))["pages"]))

    return cache().read(f"{document.sha256}-joints.json", from_text)


def _kept(folder: Cache, document: Document, ending: str, make: Callable[[Path], bytes]) -> bytes:
    def from_pdf() -> bytes:
        if not _may_make.get():
            raise NotKept
        return make(local_path(document))

    return folder.read(document.sha256 + ending, from_pdf)


def _json(**content: object) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode()
