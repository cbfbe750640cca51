"""Lists of DOIs, DOI links and arXiv ids."""

import re
from collections.abc import Iterator

from surveyapp.formats.references.entries import Entry
from surveyapp.paper.identifiers import ARXIV_ID, ARXIV_LINK, arxiv_doi, stand_in_title
from surveyapp.paper.matching import normal_doi
from surveyapp.paper.record import LONGEST

NAME = "a list of DOIs and arXiv ids"

_SAMPLE = 20_000  # characters from which a list is told
_DOI = re.compile(
    r"(?:doi:|(?:https?://)?(?:[\w.-]*doi[.-]org[\w.-]*/|[\w.-]+/doi/(?:[a-z]+/)?))?10\.\d{4,9}(?:\.\d+)*(?:/|%2f)\S+",
    re.IGNORECASE,
)
_ARXIV = re.compile(rf"(?:arxiv:)?({ARXIV_ID})\.?|{ARXIV_LINK}", re.IGNORECASE)
_HEADER = re.compile(r"\W*(?:dois?|arxiv)?[ _]?(?:ids?|links?|urls?)?\W*", re.IGNORECASE)  # or a blank line
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,5}[.)]|\[\d{1,5}\])\s+")
_LABEL = re.compile(r"\b(doi|arxiv)(?::\s*|\s+)(?=\d)", re.IGNORECASE)
_SUBJECT = re.compile(r"\s\[[a-zA-Z.-]{2,20}\]")  # as in "arXiv:1605.08386 [math.CO]"
_BETWEEN = re.compile(r"[\s,]+|(?<!\.co);", re.IGNORECASE)  # many old DOIs end like "3.0.CO;2-0"


def is_list(text: str) -> bool:
    """Whether at least half of the first lines have ids and nothing else, and no header names other columns."""
    lines = [line for _, line in _lines(text.lstrip()[:_SAMPLE])]
    if not lines or re.search(r"\btitle\b", lines[0], re.IGNORECASE):
        return False
    return 2 * sum(all(map(_entry_for, _words(line))) for line in lines) >= len(lines)


def read(text: str) -> Iterator[Entry]:
    for number, line in _lines(text):
        entries = [entry for word in _words(line) if (entry := _entry_for(word, number))]
        if len(entries) == len(_words(line)):
            yield from entries
        else:
            yield Entry(number, unreadable=f"“{line.strip()[:80]}” is not just DOIs, DOI links or arXiv ids")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.startswith("#") and not (len(line) < 100 and _HEADER.fullmatch(line)) and _words(line):
            yield number, line


def _words(line: str) -> list[str]:
    line = _SUBJECT.sub("", _LABEL.sub(r"\1:", _BULLET.sub("", line)))
    return [word for part in _BETWEEN.split(line) if (word := part.strip("\"'").lstrip("<"))]


def _entry_for(word: str, line: int | None = None) -> Entry | None:
    if len(word) > LONGEST["url"]:
        return None
    if found := _ARXIV.fullmatch(word.removesuffix(">")):
        arxiv_id = found[1] or found[2]
        doi = arxiv_doi(arxiv_id)
        return Entry(line, title=stand_in_title(doi), doi=doi, url=f"https://arxiv.org/abs/{arxiv_id}")
    if _DOI.fullmatch(word) and 0 < len(doi := normal_doi(word)) <= LONGEST["doi"]:
        return Entry(line, title=stand_in_title(doi), doi=doi)
    return None
