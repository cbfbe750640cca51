"""The terms by which the evidence finder compares two texts: stems, and pairs of them."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

STEM = 6  # letters; cutting there also joins "randomised" with "randomization"

_TOKEN = re.compile(r"[^\W\d_]{1,40}|\d+|%")
_YEAR = re.compile(r"(?:19|20)\d\d")
_FILLERS = frozenset(
    _TOKEN.findall(
        "a an and any are as at be been by can did do does each for from had has have how if in is it its of on or "
        "such that the their there these this to was were what when where which who with"
    )
)
# A checklist asks with these, whatever it asks about.
_ASKING = frozenset(["defined", "described", "discussed", "explained", "given", "item", "paper", "reported"])


class Terms(NamedTuple):
    words: frozenset[str]
    pairs: frozenset[str]


def terms(text: str) -> Terms:
    tokens = _TOKEN.findall(text.casefold())
    stems = [_stem(token) for token in tokens]
    words = (stem for token, stem in zip(tokens, stems, strict=True) if token not in _FILLERS)
    return Terms(frozenset(words), frozenset(map(" ".join, pairwise(stems))))


def asked_about(wording: str) -> frozenset[str]:
    """The stems that say what a criterion is about. Its numbers and single letters are only numbering."""
    tokens = set(_TOKEN.findall(wording.casefold())) - _FILLERS - _ASKING
    return frozenset(_stem(token) for token in tokens if token.isalpha() and len(token) > 1)


@lru_cache(maxsize=50_000)
def _stem(token: str) -> str:
    """Of a number only its sort counts: a year, one as long as an identifier, or any other."""
    from snowballstemmer.english_stemmer import EnglishStemmer

    if token[0].isdigit():
        return "#year" if _YEAR.fullmatch(token) else "#long" if len(token) > 4 else "#"
    return str(EnglishStemmer().stemWord(token))[:STEM]  # a stemmer has state, so threads cannot share one
