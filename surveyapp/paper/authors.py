"""When two lists of authors name the same people."""

import re
from collections.abc import Sequence
from functools import lru_cache

from surveyapp.paper.matching import WORD, fold

_NOT_A_NAME = {"jr", "sr", "ii", "iii", "van", "von", "der", "den", "de"}


def shared_authors(a: Sequence[str], b: Sequence[str]) -> float:
    """The share of the shorter list that is in the longer."""
    few, many = sorted((a, b), key=len)
    few, many = few[:12], many[:40]
    if few == many[: len(few)]:
        return 1
    return sum(any(_same_person(name, other) for other in many) for name in few) / len(few)


def last_name(name: str) -> str:
    return _name_parts(name)[0][-1]


@lru_cache(maxsize=50_000)
def _name_parts(name: str) -> tuple[tuple[str, ...], frozenset[str]]:
    """The words of a name that are not initials, and the first letters of all."""
    words = WORD.findall(re.sub("['’]", "", name))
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
    from rapidfuzz.distance import OSA

    return a == b or (min(len(a), len(b)) >= 5 and OSA.distance(a, b, score_cutoff=1) <= 1)
