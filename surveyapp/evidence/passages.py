"""Cuts the text of a paper into passages of about a sentence, and leaves out the bibliography and page furniture."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from surveyapp.evidence.hyphens import BREAK, Vocabulary, mark_breaks

SHORTEST = 50  # characters; a shorter sentence, such as a run-in heading, is joined to the next
LONGEST = 420  # tables and figures have no full stops
REFERENCE_GAP = 12  # so many lines without a year, a link or a key end the bibliography


class Section(Enum):
    EVALUATION = auto()
    OTHERS_WORK = auto()
    REST = auto()


@dataclass(frozen=True)
class Passage:
    page: int
    text: str
    section: Section
    readings: tuple[str, ...]  # the text with its broken words joined, and with their hyphens kept
    part: str = ""  # a key of `_PARTS`, or empty before the first such heading


class _Line(NamedTuple):
    page: int
    text: str


def split(pages: Sequence[str]) -> list[Passage]:
    lines = _without_bibliography(_without_running_heads(pages))
    blocks = list(_blocks(lines))
    vocabulary = Vocabulary(" ".join(text for *_, text in blocks))
    return [
        Passage(page, vocabulary.mend(sentence), section, _readings(sentence), part)
        for page, section, part, text in blocks
        for sentence in _sentences(text)
    ]


def _without_running_heads(pages: Sequence[str]) -> list[_Line]:
    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line)

    cleaned = [[line for raw in page.splitlines() if (line := _plain(raw))] for page in pages]
    at_edges = Counter(edge for lines in cleaned for edge in {shape(line) for line in lines[:1] + lines[-1:]})
    return [
        _Line(number, line)
        for number, lines in enumerate(cleaned, 1)
        for index, line in enumerate(lines)
        if 0 < index < len(lines) - 1 or at_edges[shape(line)] < 3 or len(lines) < 3
    ]


def _plain(line: str) -> str:
    """Spells out ligatures, and nothing else: NFKC on all of it would turn 10² into 102."""
    line = re.sub("[\ufb00-\ufb06]", lambda match: unicodedata.normalize("NFKC", match[0]), line)
    line = re.sub("[\u00ad\u2010]$", "-", line.rstrip())
    return " ".join(re.sub("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u00ad\ud800-\udfff]", "", line).split())


_NUMBERED = re.compile(r"(?P<number>\d{1,2}|[IVX]{1,5}|[A-H])(?P<sub>(?:\.\d{1,2})*)\.? (?P<title>[A-Z][^.;=]{2,70})")
_REFERENCE = re.compile(r"^\[[^\]]{1,20}\]|\b(?:19|20)\d\d[a-z]?\b[.,)]|\b(?:19|20)\d\d$|https?:|\bdoi\b")
_EVALUATION = re.compile(r"evaluat|experiment|results|benchmark|performance|measurement|casestud|empirical")
_OTHERS_WORK = re.compile(r"relatedwork|background|priorwork|previouswork")
_PLAIN_HEADINGS = re.compile(
    r"(?:experimental|performance)?evaluation|experiments|experimentalresults|relatedworks?|background"
    r"|introduction|discussion|conclusions?|appendix[a-h]?"
)
# What papers of any field call their parts, so that a place in one paper can be compared with a place in another.
_PARTS = {
    "introduction": re.compile(r"introduction|motivation"),
    "related work": re.compile(r"relatedworks?|background|priorwork"),
    "methods": re.compile(r"(?:[a-z]{1,12}and)?method(?:s|ology)?|approach|implementation"),
    "results": re.compile(r"(?:experimental|performance)?(?:results|evaluation)|experiments|findings"),
    "discussion": re.compile(r"discussion|limitations|threatstovalidity"),
    "conclusion": re.compile(r"conclusions?(?:and[a-z]{1,20})?"),
    "end": re.compile(r"acknowledge?ments?|appendix[a-h]?"),
}
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV", "XV"]


def _letters(text: str) -> str:
    """Small capitals come out of a PDF as `R EFERENCES`, so headings are compared without their spaces."""
    return re.sub(r"[^a-z]", "", text.lower())


def _title(line: str) -> str:
    """The letters of the line, if it could be a heading."""
    if match := _NUMBERED.fullmatch(line):
        return _letters(line if _letters(line) == "references" else match["title"])
    return _letters(line) if line[0].isupper() and line[-1].isalpha() else ""


def _without_bibliography(lines: list[_Line]) -> list[_Line]:
    kept: list[_Line] = []
    since_reference: list[_Line] | None = None  # None outside the bibliography
    for line in lines:
        if _title(line.text) in ("references", "bibliography", "literaturecited", "workscited"):
            since_reference = []
        elif since_reference is None:
            kept.append(line)
        elif _letters(line.text).startswith(("appendix", "appendices")) and line.text[0] == "A":
            kept.append(line)
            since_reference = None
        elif _REFERENCE.search(line.text):
            since_reference = []
        else:
            since_reference.append(line)
            if len(since_reference) == REFERENCE_GAP:
                kept += since_reference
                since_reference = None
    return kept


class _Outline:
    """Follows the headings. A numbered line with an unknown title is a heading only if its number is the next."""

    def __init__(self) -> None:
        self.number = 0
        self.section = Section.REST

    def starts_section(self, line: str) -> bool:
        title, match = _title(line), _NUMBERED.fullmatch(line)
        well_known = bool(_PLAIN_HEADINGS.fullmatch(title))
        if not match:
            if well_known:
                self.section = self._kind(title)
            return well_known
        label = match["number"]
        number = int(label) if label.isdigit() else _ROMAN.index(label) + 1 if label in _ROMAN else None
        if number is None or match["sub"]:
            is_heading = number == self.number or (number is None and (line[1] == "." or well_known))
            if is_heading and self.section is Section.REST and self._kind(title) is Section.EVALUATION:
                self.section = Section.EVALUATION
            return is_heading
        if well_known or number == self.number + 1 or (number > self.number and self._kind(title) is not Section.REST):
            self.number, self.section = number, self._kind(title)
            return True
        return False

    @staticmethod
    def _kind(title: str) -> Section:
        if _OTHERS_WORK.search(title):
            return Section.OTHERS_WORK
        return Section.EVALUATION if _EVALUATION.search(title) else Section.REST


def _blocks(lines: list[_Line]) -> Iterator[tuple[int, Section, str, str]]:
    """Running text, cut at pages, headings, captions and the ends of tables."""
    outline, block, after_row = _Outline(), 0, False
    placed, part = [], ""
    for line in lines:
        number = outline.number
        block += outline.starts_section(line.text) or bool(re.match(r"(?i)(figure|fig\.|table) \w+[:.] ", line.text))
        if outline.number != number:
            part = "results" if outline.section is Section.EVALUATION else "methods"  # unless its title says more
        title = _title(line.text)
        part = next((name for name, heading in _PARTS.items() if heading.fullmatch(title)), part)
        is_row = _is_table_row(line.text)
        block += after_row and not is_row and line.text[0].isupper() and line.text.count(" ") >= 5
        after_row = is_row
        placed.append(((line.page, outline.section, part, block), line.text))
    for (page, section, part, _), run in groupby(placed, key=lambda pair: pair[0]):
        yield page, section, part, mark_breaks("\n".join(line for _, line in run))


def _is_table_row(line: str) -> bool:
    words = line.split()
    return len(words) > 1 and 2 * sum(word.lstrip("+−-(")[:1].isdigit() for word in words) > len(words)


_SENTENCE_END = re.compile(
    r"(?<!\bal)(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bcf)(?<!\bFig)(?<!\bSec)(?<!\bEq)(?<!\b[A-Z])[.?!][”\")]? (?=[^a-z])"
    r"| (?=•)"
)


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        if end - start < SHORTEST and end < len(text):
            continue
        while end - start > LONGEST:
            cut = text.rfind(" ", start + SHORTEST, start + LONGEST - SHORTEST)
            cut = cut if cut > 0 else start + LONGEST
            yield text[start:cut].strip()
            start = cut
        if sentence := text[start:end].strip():
            yield sentence
        start = end


def _readings(sentence: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([sentence.replace(BREAK, ""), sentence.replace(BREAK, "-")]))
