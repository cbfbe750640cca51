"""Cuts tagged text into records, whatever the order of their tags and whatever stands between them."""

import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import rispy

from surveyapp.formats.files import check_records

Tags = defaultdict[str, list[str]]  # a wrapped value keeps its line ends

_END = "ER"
_OF_THE_FILE = ("EF", "FN", "VR")
_COUNTER = re.compile(r"\d+\.|<\d+>")  # Ovid numbers its records


@dataclass(frozen=True)
class Syntax:
    line: re.Pattern[str]  # its groups are the tag and the value
    once: tuple[str, ...]  # tags that a record never repeats; the first usually opens it
    core: tuple[str, ...] = ()  # other tags that show a record, and are not left over from the one before


class _Line(NamedTuple):
    number: int
    tag: str | None  # None if it goes on with the value above
    text: str
    after_gap: bool


class _Parser(rispy.RisParser):  # type: ignore[misc]
    """rispy is handed one record at a time, properly opened and closed, since it drops any other without a word."""

    START_TAG, END_TAG = "<", ">"

    def __init__(self, syntax: Syntax, tags: Collection[str]) -> None:
        mapping = {tag: tag for tag in (self.START_TAG, *tags)}
        super().__init__(mapping=mapping, list_tags=list(tags), delimiter_tags_mapping={}, skip_unknown_tags=True)
        self.syntax = syntax

    def parse_line(self, line: str) -> tuple[str | None, str]:
        if line in (self.START_TAG, self.END_TAG):
            return line, ""
        found = self.syntax.line.match(line)
        return (found[1], "\0" + found[2].strip()) if found else (None, "\n" + line.strip())

    def tags(self, lines: list[_Line]) -> Tags:
        """rispy cannot tell a wrapped value from a repeated tag, so `parse_line` marks each value with a NUL."""
        (pieces,) = self.parse_lines(iter([self.START_TAG, *(line.text for line in lines), self.END_TAG]))
        return defaultdict(list, {tag: list(filter(None, "".join(found).split("\0"))) for tag, found in pieces.items()})


def records(text: str, syntax: Syntax, wanted: Collection[str]) -> Iterator[tuple[int, Tags]]:
    """Each record's first line and its wanted tags."""
    check_records(text.count(f"\n{syntax.once[0]}"))
    parser = _Parser(syntax, wanted)
    for lines in _with_leftovers(_runs(_lines(text, syntax), syntax), syntax):
        if any(line.tag in wanted for line in lines):
            yield lines[0].number, parser.tags(lines)


def _lines(text: str, syntax: Syntax) -> Iterator[_Line]:
    after_gap = False
    for number, line in enumerate(io.StringIO(text + "\n"), 1):
        found = syntax.line.match(line)
        if found and found[1] == _END and (glued := syntax.line.match(found[2].lstrip() + "\n")):
            yield _Line(number, _END, "", after_gap)  # two files were joined, and the first had no last line end
            found, line = glued, glued.string
        if not line.strip() or (after_gap and _COUNTER.fullmatch(line.strip())):
            after_gap = True
        elif not found or found[1] not in _OF_THE_FILE:
            yield _Line(number, found[1] if found else None, line, after_gap)
            after_gap = False


def _runs(lines: Iterator[_Line], syntax: Syntax) -> Iterator[list[_Line]]:
    """The lines up to each end tag. Where that is missing, a tag that comes again shows the next record."""
    run: list[_Line] = []
    seen: dict[str, int] = {}
    for line in lines:
        if line.tag in seen:
            cut = _start_of_next([*run, line], seen[line.tag], syntax)
            yield run[:cut]
            run = run[cut:]
            seen = {each.tag: at for at, each in enumerate(run) if each.tag and each.tag in syntax.once}
        if line.tag and line.tag in syntax.once:
            seen[line.tag] = len(run)
        if line.tag == _END:
            yield run
            run, seen = [], {}
        elif run or line.tag:
            run.append(line)
    yield run


def _start_of_next(run: list[_Line], first_seen: int, syntax: Syntax) -> int:
    """Where the second record starts, in a run whose last line repeats the tag at `first_seen`."""
    last = len(run) - 1
    if first_seen == 0 and run[0].tag == syntax.once[0]:
        return last
    return next((at for at in range(last, first_seen, -1) if run[at].after_gap and run[at].tag), last)


def _with_leftovers(runs: Iterator[list[_Line]], syntax: Syntax) -> Iterator[list[_Line]]:
    """Ovid writes a few tags right after a record's end. They are that record's, not the next one's."""
    before: list[_Line] = []
    for run in filter(None, runs):
        gap = next((at for at, line in enumerate(run) if line.after_gap), len(run))
        if before and gap and not any(line.tag in syntax.once + syntax.core for line in run[:gap]):
            before += run[:gap]
            run = run[next((at for at in range(gap, len(run)) if run[at].tag), len(run)) :]
        if run:
            yield before
            before = run
    yield before
