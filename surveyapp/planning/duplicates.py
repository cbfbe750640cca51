"""Finds papers that are the same for certain, and pairs that a person should look at.

Neither compares all pairs: a paper meets only a bounded number of others that share a key with it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from surveyapp.paper.matching import fold, title_key
from surveyapp.paper.record import Record

T = TypeVar("T")

_MOST_COMPARED = 30  # with papers that share one key, such as "Editorial" or a proceedings DOI
_NEIGHBOURS = 4
_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"\d+|\b(?:i{1,3}|iv|vi{0,3}|ix)\b|(?<=\bpart )\w+")
_SUBTITLE = re.compile(r"[:(\[?]|\s[-–—]|[–—]")
_PREPRINT = re.compile(r"(?:ar|bior|medr|techr)xiv|^corr(?: abs|$| 10)|eprint|ssrn", re.IGNORECASE)
_NOT_A_NAME = {"jr", "sr", "ii", "iii", "van", "von", "der", "den", "de"}


@dataclass(frozen=True)
class Likely:
    """Two positions in the list of records, the lower one first."""

    first: int
    second: int
    reason: str


class Index(Generic[T]):
    """The papers seen so far, each under a value of the caller's choice."""

    def __init__(self) -> None:
        self._buckets: defaultdict[Hashable, list[tuple[Record, T]]] = defaultdict(list)

    def add(self, record: Record, value: T) -> None:
        for key in _sure_keys(record):
            if len(self._buckets[key]) < _MOST_COMPARED:
                self._buckets[key].append((record, value))

    def replace(self, old: Record, new: Record, value: T) -> None:
        """For when more has become known about a paper."""
        for key in _sure_keys(old):
            self._buckets[key] = [held for held in self._buckets[key] if held[0] is not old]
        self.add(new, value)

    def find(self, record: Record) -> T | None:
        """The value of a paper that is the same for certain."""
        for key in _sure_keys(record):
            for other, value in self._buckets.get(key, ()):
                if is_same(record, other):
                    return value
        return None


def is_same(a: Record, b: Record) -> bool:
    if _are_two_submissions(a, b):
        return False
    if _edition_and_id(a) and _edition_and_id(a) == _edition_and_id(b):
        return True
    same_title_and_year = a.year == b.year and title_key(a.title) == title_key(b.title) and not _one_is_preprint(a, b)
    same_doi = bool(a.doi) and a.doi == b.doi
    return (same_title_and_year or (same_doi and titles_alike(a.title, b.title))) and not authors_differ(a, b)


def titles_alike(a: str, b: str) -> bool:
    """The same but for a typing error or a missing subtitle."""
    short, long = sorted((a, b), key=len)
    short_key, long_key = title_key(short), title_key(long)
    if short_key in (long_key, *(title_key(long[: mark.start()]) for mark in _SUBTITLE.finditer(long))):
        return True
    errors = min(len(short_key) // 15, 4)
    return OSA.distance(short_key, long_key, score_cutoff=errors) <= errors and not _numbered_apart(a, b)


def authors_differ(a: Record, b: Record) -> bool:
    """Lists may be cut short or use initials, and one name in four may be misspelt beyond recognition."""
    return bool(a.authors and b.authors) and _shared_authors(a, b) < 0.75


def likely_duplicates(records: Sequence[Record]) -> list[Likely]:
    keys = [title_key(record.title) for record in records]
    return [
        Likely(first, second, reason)
        for first, second in sorted(_candidates(records, keys))
        if (reason := _why_likely(records[first], records[second], keys[first], keys[second]))
    ]


def _sure_keys(record: Record) -> Iterator[Hashable]:
    title = title_key(record.title)
    if submission := _edition_and_id(record):
        yield submission
    yield title, record.year, record.authors, record.submission_id  # an exact repeat is found in any crowd
    yield title, record.year
    if record.doi:
        yield record.doi, title
        yield record.doi


def _edition_and_id(record: Record) -> tuple[str, int, str] | None:
    if record.submission_id and record.venue and record.year:
        return title_key(record.venue), record.year, record.submission_id
    return None


def _are_two_submissions(a: Record, b: Record) -> bool:
    if not (a.submission_id and b.submission_id):
        return False
    editions = _edition_and_id(a), _edition_and_id(b)
    return a.submission_id != b.submission_id or (all(editions) and editions[0] != editions[1])


def _one_is_preprint(a: Record, b: Record) -> bool:
    """Which of the two should stand for the work is for a person to say."""
    sources = [f"{record.venue} {record.doi}".strip() for record in (a, b)]
    return all(sources) and bool(_PREPRINT.search(sources[0])) != bool(_PREPRINT.search(sources[1]))


def _numbered_apart(a: str, b: str) -> bool:
    """As "Part I" and "Part II" are."""
    first, second = set(_NUMBER.findall(fold(a))), set(_NUMBER.findall(fold(b)))
    return bool(first - second and second - first)


def _shared_authors(a: Record, b: Record) -> float:
    """The share of the shorter list that is in the longer."""
    few, many = sorted((a.authors, b.authors), key=len)
    few, many = few[:12], many[:40]
    if few == many[: len(few)]:
        return 1
    return sum(any(_same_person(name, other) for other in many) for name in few) / len(few)


@lru_cache(maxsize=50_000)
def _name_parts(name: str) -> tuple[tuple[str, ...], frozenset[str]]:
    """The words of a name that are not initials, and the first letters of all."""
    words = _WORD.findall(re.sub("['’]", "", name))
    if not name.isupper():
        words = [part for word in words for part in (word if word.isupper() and len(word) <= 3 else [word])]
    words = [folded for word in words if (folded := fold(word)) and folded not in _NOT_A_NAME]
    return tuple(word for word in words if len(word) > 1) or (fold(name),), frozenset(word[0] for word in words)


def _same_person(a: str, b: str) -> bool:
    (a_words, a_letters), (b_words, b_letters) = _name_parts(a), _name_parts(b)
    few, many = sorted((a_words, b_words), key=len)
    if "".join(a_words) == "".join(b_words) and len(many) > 1:
        return True
    if not any(_same_word(a_words[-1], word) for word in b_words) and not any(
        _same_word(b_words[-1], word) for word in a_words
    ):
        return False
    if len(few) > 1:  # both have a given name, so a second word must agree: Wei Zhang is not Wen Zhang
        return sum(any(_same_word(word, other) or word[:4] == other[:4] for other in many) for word in few) > 1
    return a_letters <= b_letters or b_letters <= a_letters or len(a_letters & b_letters) > 1


def _same_word(a: str, b: str) -> bool:
    return a == b or (min(len(a), len(b)) >= 5 and OSA.distance(a, b, score_cutoff=1) <= 1)


def _candidates(records: Sequence[Record], keys: Sequence[str]) -> set[tuple[int, int]]:
    """Pairs that are neighbours, in the order of their titles, within a block of papers that share something."""
    words = [set(_WORD.findall(fold(record.title))) for record in records]
    frequency = Counter(word for title in words for word in title)
    blocks: defaultdict[Hashable, list[int]] = defaultdict(list)
    for at in sorted(range(len(records)), key=keys.__getitem__):
        record, key = records[at], keys[at]
        shared = sorted((frequency[word], word) for word in words[at] if frequency[word] > 1)
        names = [("start", key[:8]), ("end", key[-12:]), *(("word", word) for _, word in shared[:2])]
        if record.doi:
            names.append(("doi", record.doi))
        if record.authors:
            names.append(("author", _name_parts(record.authors[0])[0][-1]))
        for name in names:
            blocks[name].append(at)
    return {
        (min(at, other), max(at, other))
        for block in blocks.values()
        for place, at in enumerate(block)
        for other in block[place + 1 : place + 1 + _NEIGHBOURS]
    }


def _why_likely(a: Record, b: Record, a_key: str, b_key: str) -> str:
    short, long = sorted((a_key, b_key), key=len)
    similarity = fuzz.ratio(short, long, score_cutoff=60)
    is_part = long.startswith(short) or (len(short) >= 25 and short in long)
    if not (similarity or is_part) or _are_two_submissions(a, b):
        return ""
    have_authors = bool(a.authors and b.authors)
    if a_key == b_key:
        if len(short) < 20 and have_authors and not _shared_authors(a, b):
            return ""  # "Editorial"
        if _one_is_preprint(a, b):
            return "A preprint and a paper with the same title"
        if a.year != b.year:
            return "The same title in another year" if a.year and b.year else "The same title, and one has no year"
        return "The same title and year, with other authors" if authors_differ(a, b) else "The same title and year"
    if _numbered_apart(a.title, b.title) or (a.year and b.year and abs(a.year - b.year) > 3):
        return ""
    if have_authors and (similarity >= 80 or is_part) and _shared_authors(a, b) >= 0.5:
        return "A similar title by the same authors"
    if a.doi and a.doi == b.doi and have_authors and not authors_differ(a, b):
        return "The same DOI and authors"
    if similarity >= 95 or (not have_authors and len(short) >= 20 and (is_part or similarity >= 90)):
        return "A very similar title"
    return ""
