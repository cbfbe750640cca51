"""Submissions often number their lines. Those numbers would land in the middle of every quote and pointer."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from surveyapp.pdf.layout import Line, Word

FEWEST = 8  # numbers in a margin
CROSSING = 5  # words that may reach into a margin, such as those of a title over the gutter


def without_line_numbers(lines: list[Line]) -> list[Line]:
    """Drops columns of numbers that count up evenly where no text stands. A table's index has text above or below."""
    words = [word for line in lines for word in line]
    lefts = sorted(word.left for word in words if not _is_number(word))
    rights = sorted(word.right for word in words if not _is_number(word))
    columns: list[list[Word]] = []
    outermost = {word for line in lines for word in line[:1] + line[-1:]}
    for word in sorted(filter(_is_number, outermost), key=lambda word: word.left):
        if bisect_left(lefts, word.right) - bisect_right(rights, word.left) <= CROSSING:
            if not columns or word.left >= columns[-1][-1].right:
                columns.append([])
            columns[-1].append(word)
    dropped = {word for column in columns if _counts_up(column) for word in column}
    return [kept for line in lines if (kept := [word for word in line if word not in dropped])]


def _is_number(word: Word) -> bool:
    return word.text.isdecimal() and len(word.text) <= 5


def _counts_up(column: list[Word]) -> bool:
    values = [int(word.text) for word in sorted(column, key=lambda word: word.top)]
    steps = [b - a for a, b in pairwise(values)]
    return len(values) >= FEWEST and max(steps.count(1), steps.count(5)) >= 0.8 * len(steps)
