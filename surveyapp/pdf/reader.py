"""Reads PDFs. Pages count from 1. Every function raises BadFile, with a message for people, if the file is no use."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from surveyapp.errors import BadFile
from surveyapp.pdf import layout, outline, pdfium_pool
from surveyapp.pdf.layout import Line, Word
from surveyapp.pdf.margins import without_line_numbers

MAX_BYTES = 100 * 10**6
MAX_PAGES = 1000
PAGE_SECONDS = 20.0
DOCUMENT_SECONDS = 120.0

_MESSAGES = {
    "encrypted": "This PDF is encrypted and needs a password. Save a copy without one, and use that.",
    "damaged": "This PDF is damaged and cannot be read. Download or export it again.",
    "slow": "This PDF takes too long to read. Print it to a new PDF, and use that.",
    "crashed": "This PDF needs too much memory to read, or is damaged. Print it to a new PDF, and use that.",
}


@dataclass(frozen=True)
class Info:
    sizes: tuple[tuple[float, float], ...]  # each page's width and height, in points


def check_size(size: int) -> None:
    """Refuses a file by its number of bytes, for callers that know it before they have the file."""
    if size > MAX_BYTES:
        raise BadFile(f"This file is larger than the limit of {MAX_BYTES // 10**6} MB. Compress its images first.")


def starts_like_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


def inspect(path: Path) -> Info:
    """Checks that the file is a PDF that can be shown, and measures its pages."""
    try:
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(1024)
    except OSError as error:
        raise BadFile(f"{path.name} cannot be opened: {error.strerror}.") from None
    if not start:
        raise BadFile("This file is empty. Download the PDF again.")
    if not starts_like_pdf(start):
        if b"<html" in start.lower() or b"<!doctype html" in start.lower():
            raise BadFile("This file is a web page, not a PDF. The publisher's site may have asked you to sign in.")
        raise BadFile("This file is not a PDF. Choose the paper's PDF.")
    found = json.loads(_call("sizes", path, PAGE_SECONDS, max_pages=MAX_PAGES))
    if found["count"] > MAX_PAGES:
        raise BadFile(f"This PDF has {found['count']:,} pages; the limit is {MAX_PAGES:,}. Extract the paper's pages.")
    if not all(0.1 <= side < 10**7 for size in found["sizes"] for side in size):
        raise BadFile(_MESSAGES["damaged"])
    return Info(tuple((round(width, 1), round(height, 1)) for width, height in found["sizes"]))


def page_texts(path: Path) -> list[str]:
    """Each page's text in reading order, empty for a scan. A word broken at a line's end keeps its hyphen and break."""
    inspect(path)
    return [layout.text_of(_lines(page)) for page in _call("lines", path, DOCUMENT_SECONDS, page=None).splitlines()]


def page_lines(path: Path, page: int) -> list[Line]:
    """The words of `page_texts` for one page, with their boxes."""
    return _lines(_call("lines", path, PAGE_SECONDS, page=page))


def page_image(path: Path, page: int, width: int, box: outline.Box | None = None) -> bytes:
    """The page, or a box on it, as WebP: `width` pixels wide unless it is so tall that the image would be huge."""
    return _call("image", path, PAGE_SECONDS, page=page, width=width, box=box)


def light_page_image(path: Path, page: int, width: int, max_bytes: int) -> bytes:
    """Like `page_image`, in fewer shades, and within `max_bytes` if that leaves it readable."""
    return _call("light_image", path, PAGE_SECONDS, page=page, width=width, max_bytes=max_bytes)


def outline_of(path: Path) -> dict[str, Any]:
    """The `sections`, the `figures` and each page's `links`, as plain data."""
    sizes = inspect(path).sizes
    answers = _call("lines", path, DOCUMENT_SECONDS, page=None).splitlines()
    pages = [outline.Page(*size, _lines(answer)) for size, answer in zip(sizes, answers, strict=True)]
    found = json.loads(_call("links", path, DOCUMENT_SECONDS))
    bookmarks = [
        outline.at_its_heading(outline.Section(**each), pages[each["page"] - 1]) for each in found["bookmarks"]
    ]
    sections = bookmarks if len(bookmarks) > 1 else outline.sections(pages)  # one alone is usually the paper's title
    return {
        "sections": [each._asdict() for each in sections],
        "figures": [each._asdict() for each in outline.figures(pages)],
        "links": found["links"],
    }


def _lines(answer: bytes) -> list[Line]:
    width, lines = json.loads(answer)
    return layout.in_reading_order(without_line_numbers([[Word(*word) for word in line] for line in lines]), width)


def _call(operation: str, path: Path, seconds: float, **arguments: object) -> bytes:
    try:
        return pdfium_pool.call(operation, path, seconds, **arguments)
    except pdfium_pool.Failed as failure:
        raise BadFile(_MESSAGES[failure.reason]) from None
