"""Finds papers that are the same for certain, and pairs that a person should look at.

Neither compares all pairs: a paper meets only a bounded number of others that share a key with it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from typing import Generic, TypeVar

from surveyapp.paper.authors import last_name, shared_authors
from surveyapp.paper.identifiers import is_stand_in
from surveyapp.paper.matching import WORD, fold, title_key
from surveyapp.paper.places import difference, page_range, same_place, volume_number
from surveyapp.paper.record import Record

T = TypeVar("T")

_MOST_COMPARED = 30  # with papers that share one key, such as "Editorial" or a proceedings DOI
_NEIGHBOURS = 4
_NUMBER = re.compile(r"\d+|\b(?:i{1,3}|iv|vi{0,3}|ix)\b|(?<=\bpart )\w+")
_SUBTITLE = re.compile(r"[:(\[?]|\s[-–—]|[–—]")
_PREPRINT = re.compile(r"(?:ar|bior|medr|techr)xiv|^corr(?: abs|$| 10)|eprint|ssrn", re.IGNORECASE)
_CATALOGUE_NOTE = re.compile(r"(?<=[\w\])])[.?] ?\[(?![Pp]art\b).*")  # "Title. [Review] [88 refs] [Spanish]"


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
        return next(self.find_all(record), None)

    def find_all(self, record: Record) -> Iterator[T]:
        """A record that says little, such as only a title and year, may fit several papers."""
        compared = set()
        for key in _sure_keys(record):
            for other, value in self._buckets.get(key, ()):
                if (id(other), id(value)) not in compared and is_same(record, other):
                    yield value
                compared.add((id(other), id(value)))


def is_same(a: Record, b: Record) -> bool:
    if _are_two_submissions(a, b):
        return False
    if _edition_and_id(a) and _edition_and_id(a) == _edition_and_id(b):
        return True
    same_title = _bare_key(a.title) == _bare_key(b.title)
    if a.doi and b.doi:
        untitled = is_stand_in(a.title) or is_stand_in(b.title)
        same_work = a.doi == b.doi and (same_title or untitled or titles_alike(a.title, b.title))
    elif _one_is_preprint(a, b):
        same_work = False
    elif same_place(a, b):
        same_work = _years_apart(a, b) <= 1 and _one_holds_the_other(_bare(a.title), _bare(b.title))
    else:
        same_work = a.year == b.year and (same_title or _respelt(a, b)) and not difference(a, b)
    return same_work and not authors_differ(a, b)


def titles_alike(a: str, b: str) -> bool:
    """The same but for a typing error or a missing subtitle."""
    from rapidfuzz.distance import OSA

    short, long = sorted((a, b), key=len)
    short_key, long_key = title_key(short), title_key(long)
    if short_key in (long_key, *(title_key(long[: mark.start()]) for mark in _SUBTITLE.finditer(long))):
        return True
    errors = min(len(short_key) // 15, 4)
    return OSA.distance(short_key, long_key, score_cutoff=errors) <= errors and not _numbered_apart(a, b)


def authors_differ(a: Record, b: Record) -> bool:
    """Lists may be cut short or use initials, and one name in four may be misspelt beyond recognition."""
    return bool(a.authors and b.authors) and shared_authors(a.authors, b.authors) < 0.75


def likely_duplicates(records: Sequence[Record]) -> list[Likely]:
    keys = [_bare_key(record.title) for record in records]
    return [
        Likely(first, second, reason)
        for first, second in sorted(_candidates(records, keys))
        if (reason := _why_likely(records[first], records[second], keys[first], keys[second]))
    ]


def _sure_keys(record: Record) -> Iterator[Hashable]:
    title = _bare_key(record.title)
    if submission := _edition_and_id(record):
        yield submission
    if record.doi:
        yield record.doi, title
        yield record.doi
    described = title, record.year, record.authors, record.submission_id
    yield *described, record.venue, record.volume, record.pages  # an exact repeat is found in any crowd
    yield described
    yield title, record.year
    if record.authors and record.venue:
        yield "author", last_name(record.authors[0]), record.year, len(_bare(record.title).split())
    if volume := volume_number(record):
        yield from (("place", volume, page) for page in dict.fromkeys(page_range(record)) if page)


def _bare(title: str) -> str:
    return _CATALOGUE_NOTE.sub("", title)


@lru_cache(maxsize=1_000)
def _bare_key(title: str) -> str:
    return title_key(_bare(title))


def _one_holds_the_other(a: str, b: str) -> bool:
    """Catalogues put a section's name before a title, cut it short, or add to it."""
    short, long = sorted((title_key(a), title_key(b)), key=len)
    return (len(short) >= 25 and short in long and not _numbered_apart(a, b)) or titles_alike(a, b)


def _respelt(a: Record, b: Record) -> bool:
    """One letter more in one long word, as in "behaviour", where the year, the authors and the venue are all known."""
    from rapidfuzz.distance import Indel

    if not (a.year and a.authors and b.authors and a.venue and b.venue):
        return False
    words = [WORD.findall(fold(_bare(record.title))) for record in (a, b)]
    other_words = [sorted(pair, key=len) for pair in zip_longest(*words, fillvalue="") if pair[0] != pair[1]]
    if len(other_words) != 1:
        return False
    short, long = other_words[0]
    inside = len(short) >= 6 and long.isalpha() and (short[0], short[-1]) == (long[0], long[-1])  # not "asymmetric"
    return inside and Indel.distance(short, long) == 1


def _years_apart(a: Record, b: Record) -> int:
    return abs(a.year - b.year) if a.year and b.year else 0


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


def _candidates(records: Sequence[Record], keys: Sequence[str]) -> set[tuple[int, int]]:
    """Pairs that are neighbours, in the order of their titles, within a block of papers that share something."""
    words = [set(WORD.findall(fold(record.title))) for record in records]
    frequency = Counter(word for title in words for word in title)
    blocks: defaultdict[Hashable, list[int]] = defaultdict(list)
    for at in sorted(range(len(records)), key=keys.__getitem__):
        record, key = records[at], keys[at]
        shared = sorted((frequency[word], word) for word in words[at] if frequency[word] > 1)
        names = [("start", key[:8]), ("end", key[-12:]), *(("word", word) for _, word in shared[:2])]
        if record.doi:
            names.append(("doi", record.doi))
        names += {("author", last_name(author)) for author in record.authors[:2]}
        for name in names:
            blocks[name].append(at)
    return {
        (min(at, other), max(at, other))
        for block in blocks.values()
        for place, at in enumerate(block)
        for other in block[place + 1 : place + 1 + _NEIGHBOURS]
    }


def _why_likely(a: Record, b: Record, a_key: str, b_key: str) -> str:
    from rapidfuzz import fuzz

    if is_stand_in(a.title) or is_stand_in(b.title):
        return "The same DOI" if a.doi and a.doi == b.doi else ""
    short, long = sorted((a_key, b_key), key=len)
    similarity = fuzz.ratio(short, long, score_cutoff=60)
    is_part = long.startswith(short) or (len(short) >= 25 and short in long)
    if not (similarity or is_part) or _are_two_submissions(a, b):
        return ""
    have_authors = bool(a.authors and b.authors)
    if a_key == b_key:
        if len(short) < 20 and have_authors and not shared_authors(a.authors, b.authors):
            return ""  # "Editorial"
        if _one_is_preprint(a, b):
            return "A preprint and a paper with the same title"
        if a.year == b.year and (apart := difference(a, b)):
            return f"The same title and year, with {apart}"
        if a.year != b.year:
            return "The same title in another year" if a.year and b.year else "The same title, and one has no year"
        return "The same title and year, with other authors" if authors_differ(a, b) else "The same title and year"
    if same_place(a, b) and not authors_differ(a, b):
        return "A similar title on the same pages"
    if _numbered_apart(_bare(a.title), _bare(b.title)) or _years_apart(a, b) > 3:
        return ""
    if have_authors and (similarity >= 80 or is_part) and shared_authors(a.authors, b.authors) >= 0.5:
        return "A similar title by the same authors"
    if a.doi and a.doi == b.doi and have_authors and not authors_differ(a, b):
        return "The same DOI and authors"
    if similarity >= 95 or (not have_authors and len(short) >= 20 and (is_part or similarity >= 90)):
        return "A very similar title"
    return ""
