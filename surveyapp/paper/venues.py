"""When two spellings may mean one venue."""

import re
from functools import lru_cache

from surveyapp.paper.matching import fold, title_key

_EDITION = re.compile(r"['’]\d\d\b|(?<!\d)(?:19|20)\d\d(?!\d)|\b\d+(?:st|nd|rd|th)\b|^Proc(?:eedings|\.) of(?: the)?")
_FILLER = re.compile(r"\b(?:proceedings|proc|of|the|on|annual|international)\b")
# DBLP follows a conference's name with its short form, place and dates: "…, CCS 2015, Denver, CO, USA, October 12".
_PLACE_AND_DATES = re.compile(r", (?:[^,]{1,30}(?:\d{4}|['’]\d\d)\b|.*\b\d\d?-\d\d?\b).*")
_LETTERS = re.compile(r"[^\W\d_]+")
# Words that one spelling of a venue has and the next leaves out.
_OPTIONAL = re.compile(r"acm|ieee|proc(?:eedings)?|conf(?:erence)?|symp(?:osium)?|annual|international|of|the|on|and")


def series_name(venue: str) -> str:
    """The name without its edition, place, dates and what stands in brackets."""
    name = re.sub(r"(?<=\w) \([^()]*\)", "", _PLACE_AND_DATES.sub("", venue))
    return " ".join(_EDITION.sub("", name).split()).strip(" ,-") or venue


def venue_key(venue: str) -> str:
    """Equal for spellings of one series that differ in case, punctuation and small words."""
    return title_key(_FILLER.sub("", series_name(venue).lower())) or title_key(venue)


@lru_cache(maxsize=10_000)
def venues_differ(a: str, b: str) -> bool:
    """Whether neither can be short for the other, as "CCS" and "N Engl J Med" are for their full names."""
    return bool(a and b) and not _is_short_for(a, b) and not _is_short_for(b, a)


def _is_short_for(short: str, long: str) -> bool:
    words = _LETTERS.findall(fold(long))
    needed = [word for word in _LETTERS.findall(fold(series_name(short))) if not _OPTIONAL.fullmatch(word)]
    return all(_is_made_of_starts(word, words) for word in needed)


def _is_made_of_starts(letters: str, words: list[str]) -> bool:
    """As "eurosys" is of "european conference on computer systems"."""
    from rapidfuzz.distance import Prefix

    reached = {0}
    for word in words:
        reached |= {at + more for at in reached for more in range(Prefix.similarity(letters[at:], word) + 1)}
    return len(letters) in reached
