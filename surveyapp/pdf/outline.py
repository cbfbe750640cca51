"""A paper's sections, figures and tables, and where on its pages they are."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from surveyapp.pdf.layout import MAX_SPACE, Line, text_of

MARGIN = 6  # points around a figure
EDGE = 0.06  # the share of a page's height, at its top and at its foot, that holds no figure
LEAST_HEIGHT = 25  # points; less room beside a caption holds no figure
TITLE_LENGTH = 140

_CAPTION = re.compile(
    r"(?P<kind>(?i:figure|fig\.?|table|listing|algorithm)) ?(?P<number>[A-Z]?\.?\d+(?:\.\d+)?|[IVX]+)"
    r"(?:(?P<mark> ?[:.|—–]) (?=\S)| (?=[A-Z])|:?$)"
)
_NUMBERED = re.compile(r"(?P<number>\d{1,2}(?:\.\d{1,2}){0,2})\.? [A-Z][^.;=]{2,70}")
_HEADING = re.compile(
    r"[IVX]{1,5}\. [A-Z][A-Z -]{3,60}"
    r"|(?=[A-Z])(?i:abstract|introduction|background|methods?|results|evaluation|discussion|related work|conclusions?"
    r"|references|appendix(?: [a-h])?)"
)


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Section(NamedTuple):
    title: str
    level: int
    page: int
    top: float


class Figure(NamedTuple):
    """Anything with a numbered caption: also a table, a listing or an algorithm."""

    name: str  # “Figure 5”, however the paper abbreviates it
    title: str
    page: int
    caption: Box
    box: Box  # with its caption; an estimate


class Page(NamedTuple):
    width: float
    height: float
    lines: list[Line]


def sections(pages: Sequence[Page]) -> Iterator[Section]:
    """The headings of a PDF without bookmarks. A numbered line is one only if its number can come next."""
    last = [0]
    for number, page in enumerate(pages, 1):
        for line in page.lines:
            text = text_of([line])
            if _HEADING.fullmatch(text):
                yield Section(text, 0, number, line[0].top)
            elif match := _NUMBERED.fullmatch(text):
                parts = [int(part) for part in match["number"].split(".")]
                if parts == [*last, 1] or any(parts == [*last[:at], part + 1] for at, part in enumerate(last)):
                    last = parts
                    yield Section(text, len(parts) - 1, number, line[0].top)


def at_its_heading(bookmark: Section, page: Page) -> Section:
    """Some bookmarks name only their page."""
    if bookmark.top:
        return bookmark
    title = "".join(bookmark.title.lower().split())
    tops = (line[0].top for line in page.lines if "".join(word.text for word in line).lower() == title)
    return bookmark._replace(top=next(tops, 0))


def figures(pages: Sequence[Page]) -> list[Figure]:
    """Of the lines that begin with one name, the caption is the first with a mark after it, or else the first."""
    found: dict[str, tuple[bool, Figure]] = {}
    widths = [line[-1].right - line[0].left for page in pages for line in page.lines if _is_prose(line, page)]
    column = median(widths or [0])
    for number, page in enumerate(pages, 1):
        for at, line in enumerate(page.lines):
            match = _CAPTION.match(text_of([line]))
            if not match or (at and _is_prose(page.lines[at - 1], page) and _follows(page.lines[at - 1], line)):
                continue
            kind = match["kind"].capitalize()
            name = f"{'Figure' if kind.startswith('Fig') else kind} {match['number']}"
            if name in found and (found[name][0] or not match["mark"]):
                continue
            caption = _paragraph(page.lines[at:])
            title = text_of(caption)[match.end() :].replace("-\n", "-").replace("\n", " ").strip()[:TITLE_LENGTH]
            box = _around(caption)
            found[name] = bool(match["mark"]), Figure(name, title, number, box, _extent(name, box, page, column))
    return sorted((figure for _, figure in found.values()), key=lambda figure: figure.page)


def _around(lines: Sequence[Line]) -> Box:
    _, lefts, tops, rights, bottoms = zip(*(word for line in lines for word in line), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def _follows(before: Line, line: Line) -> bool:
    """Whether the line comes straight below the other, as within a paragraph."""
    height = median(word.bottom - word.top for word in before)
    drop = median(word.bottom for word in line) - median(word.bottom for word in before)
    return 0 < drop < 1.5 * height and line[0].left < before[-1].right


def _paragraph(lines: Sequence[Line]) -> list[Line]:
    taken = [lines[0]]
    for before, line in pairwise(lines):
        runs_on = abs(line[0].left - before[-1].right) < MAX_SPACE and abs(line[0].top - before[-1].top) < MAX_SPACE
        if not (runs_on or _follows(before, line)) or not _is_unbroken(line):  # a subscript can split a line
            break
        taken.append(line)
    return taken


def _is_unbroken(line: Line) -> bool:
    return all(word.left - before.right < MAX_SPACE for before, word in pairwise(line))


def _is_prose(line: Line, page: Page) -> bool:
    spelled = sum(word.text[0].islower() and word.text.rstrip(",.-").isalpha() for word in line)
    return spelled >= max(4, len(line) / 2) and line[-1].right - line[0].left > page.width / 3 and _is_unbroken(line)


def _running_text(page: Page, column: float) -> Iterator[Box]:
    """The lines of paragraphs as wide as the paper's column. Other words may be a part of a figure."""
    for before, line in pairwise(page.lines):
        is_full = before[-1].right - before[0].left > 0.93 * column
        if is_full and _is_prose(before, page) and _follows(before, line) and _is_unbroken(line):
            yield from (_around([before]), _around([line]))


def _extent(name: str, caption: Box, page: Page, column: float) -> Box:
    """The room in the caption's column up to the next text: above a figure's, and on the larger side of a table's."""
    middle, everything, text = page.width / 2, _around(page.lines), list(_running_text(page, column))
    left = min(everything.left, page.width - everything.right)
    right = page.width - left
    in_columns = 2 * sum(box.left < middle < box.right for box in text) < len(text)
    if in_columns and caption.right <= middle:
        right = middle - MARGIN
    elif in_columns and caption.left >= middle:
        left = middle + MARGIN
    text += [_around([line]) for line in page.lines if _CAPTION.match(text_of([line]))]
    if not left < middle < right:  # what runs across both columns, such as a wide table, is no part of it
        text += [_around([line]) for line in page.lines if line[0].left < middle < line[-1].right]
    bounds = [box for box in text if box.left < right and box.right > left]
    top = max((box.bottom for box in bounds if box.bottom <= caption.top), default=EDGE * page.height)
    bottom = min((box.top for box in bounds if box.top >= caption.bottom), default=(1 - EDGE) * page.height)
    above, below = caption.top - top, bottom - caption.bottom
    if above > (LEAST_HEIGHT if name.startswith("Figure") else below):
        bottom = caption.bottom + MARGIN / 2
    else:
        top = caption.top - MARGIN / 2
    return Box(max(0, left - MARGIN), max(0, top), min(page.width, right + MARGIN), max(bottom, caption.bottom))
