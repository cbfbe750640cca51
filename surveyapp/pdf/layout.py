"""Words, lines, and the order in which they are read."""

from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple


class Word(NamedTuple):
    """A word and its box, in points from the top left of the page as displayed."""

    text: str
    left: float
    top: float
    right: float
    bottom: float


Line = list[Word]

MIN_GUTTER = 8  # points; wider than a space, narrower than the gap between columns
MAX_SPACE = 12  # points between two words of a line that is set sideways
MIN_ROWS = 5
TITLE_WITHIN = 17  # lines


def text_of(lines: list[Line]) -> str:
    return "\n".join(" ".join(word.text for word in line) for line in lines)


def in_largest_type(lines: list[Line]) -> list[Line]:
    """Those of a page's first lines that stand out as a title does. Empty if the page has one size."""
    heights = [median(word.bottom - word.top for word in line) for line in lines]
    largest = max(heights[:TITLE_WITHIN], default=0)
    if largest <= 1.15 * min(heights, default=0):
        return []
    return [line for line, height in zip(lines[:TITLE_WITHIN], heights, strict=False) if height > 0.97 * largest]


def in_reading_order(lines: list[Line], page_width: float) -> list[Line]:
    """Most files store one column after the other. Untangle those that store two columns row by row."""
    lines = [part for line in lines for part in _split_at_jumps(line)]
    ordered: list[Line] = []
    for in_columns, run in groupby(lines, key=lambda line: _halves(line, page_width) is not None):
        rows = list(run)
        halves = [pair for row in rows if in_columns and (pair := _halves(row, page_width))]
        if sum(_is_prose(left, page_width) and _is_prose(right, page_width) for left, right in halves) >= MIN_ROWS:
            rows = [left for left, _ in halves if left] + [right for _, right in halves if right]
        elif _alternates(halves, page_width):
            rows.sort(key=lambda row: row[0].left > page_width / 2)
        ordered += rows
    return ordered


def _split_at_jumps(line: Line) -> list[Line]:
    """PDFium joins lines that overlap in height, and runs a column's last line on into a figure."""
    parts = [line[:1]]
    for before, word in pairwise(line):
        returns = word.right < before.left and word.top > before.top + 2
        leaps = max(word.top - before.bottom, before.top - word.bottom) > MAX_SPACE
        if returns or leaps:
            parts.append([])
        parts[-1].append(word)
    return parts


def _halves(line: Line, page_width: float) -> tuple[Line, Line] | None:
    """The parts of a line on either side of the page's middle, or None if it runs across."""
    left = [word for word in line if word.right <= page_width / 2]
    right = [word for word in line if word.left >= page_width / 2]
    if len(left) + len(right) < len(line) or (left and right and right[0].left - left[-1].right < MIN_GUTTER):
        return None
    return left, right


def _alternates(halves: list[tuple[Line, Line]], page_width: float) -> bool:
    """Whether the rows come as separate lines, left and right in turn."""
    turns = pairwise(halves)
    return sum(_is_prose(a[0], page_width) and _is_prose(b[1], page_width) for a, b in turns) >= MIN_ROWS


def _is_prose(words: Line, page_width: float) -> bool:
    """Tells a column's line from half a row of a wide table, which is read across."""
    inked = sum(word.right - word.left for word in words)
    return len(words) >= 4 and inked > page_width / 5 and inked > 0.7 * (words[-1].right - words[0].left)
