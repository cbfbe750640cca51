"""A document's file, pages and text. Whatever PDFium had to make is kept in a bounded cache."""

import json
import math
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


def cache() -> Cache:
    return Cache(Path(settings.DATA_DIR) / "page-cache", CACHE_BYTES)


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
    name = f"{document.sha256}-{page}-{width}.webp"
    return cache().read(name, lambda: reader.page_image(local_path(document), page, width))


def region_image(document: Document, page: int, box: list[int]) -> bytes:
    """The part of a box that lies on the page."""
    across, down = document.page_sizes[page - 1]
    cut = Box(box[0], box[1], min(box[2], across), min(box[3], down))
    if min(cut.right - cut.left, cut.bottom - cut.top) < SMALLEST_SIDE:
        raise Refused(f"This region lies outside page {page}, which is {across:g} by {down:g} points.")
    width = min(MAX_WIDTH, math.ceil(REGION_DENSITY * (cut.right - cut.left)))
    name = f"{document.sha256}-{page}-{'-'.join(map(str, box))}.webp"
    return cache().read(name, lambda: reader.page_image(local_path(document), page, width, cut))


def outline_json(document: Document) -> bytes:
    """`reader.outline_of` the document."""
    return cache().read(f"{document.sha256}-outline.json", lambda: _json(**reader.outline_of(local_path(document))))


def page_words_json(document: Document, page: int) -> bytes:
    """`{"lines": [[[text, left, top, right, bottom], ...], ...]}`"""
    name = f"{document.sha256}-{page}.json"
    return cache().read(name, lambda: _json(lines=reader.page_lines(local_path(document), page)))


def page_texts_json(document: Document) -> bytes:
    """`{"pages": [text, ...]}`"""
    return cache().read(f"{document.sha256}.json", lambda: _json(pages=reader.page_texts(local_path(document))))


def joints_json(document: Document) -> bytes:
    """`{"joints": {pair: joint, ...}}`: how a quote mends the words that a line's end broke."""
    return _json(joints=hyphens.joints(json.loads(page_texts_json(document))["pages"]))


def _json(**content: object) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode()
