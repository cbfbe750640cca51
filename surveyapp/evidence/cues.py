"""Cues: the phrases by which a checklist says what to look for.

    error bar*              words in a row; `*` stands for any ending
    #-gb|#-gib of ram       `#` is any number; `|` separates choices for one word, and `-` joins words within a choice
    overhead + baseline     both parts, anywhere in the same passage

Case and punctuation do not count. Every string is a valid cue, and none is ever compiled as a regular expression:
matching takes at most one pass over the paper for each word of the cue.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from surveyapp.checklist.limits import MAX_CUE

_TOKEN = r"[^\W\d_]+|\d+(?:[.,]\d+)*|[%±]"
_CITATION = re.compile(r"\[\d[\d, –-]{0,40}\]")

Choice = tuple[str, ...]
Phrase = list[set[Choice]]


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("×", " x ")


def _parse(cue: str) -> list[Phrase]:
    def choices(word: str) -> set[Choice]:
        return {tuple(re.findall(rf"(?:{_TOKEN})\*?|#", choice)) for choice in word.split("|")} - {()}

    parts = re.split(r"\s\+\s", re.sub(r"\s*\|\s*", "|", _fold(cue))) if len(cue) <= MAX_CUE else []
    phrases = [[word for text in part.split() if (word := choices(text))] for part in parts]
    return [phrase for phrase in phrases if phrase]


def describe(cue: str) -> str:
    """The cue for people who do not know the syntax, with the first few choices of each word."""

    def word(text: str) -> str:
        choices = [choice.replace("-%", "%").replace("-", " ") for choice in text.split("|")]
        return "/".join(choices[:3]).replace("*", "…").replace("#", "N")

    return " with ".join(f"“{' '.join(map(word, part.split()))}”" for part in cue.split(" + "))


class Index:
    """The words of some texts, ready for cues. Each text may come in several readings."""

    def __init__(self, texts: Iterable[Sequence[str]]) -> None:
        self._tokens: list[str] = []
        self._owners: list[int] = []
        self._places: dict[str, list[int]] = defaultdict(list)
        for owner, readings in enumerate(texts):
            for reading in readings:
                # The empty token keeps a phrase from running on into the next text.
                for token in [*re.findall(_TOKEN, _fold(_CITATION.sub(" ", reading))), ""]:
                    self._places[token].append(len(self._tokens))
                    self._tokens.append(token)
                    self._owners.append(owner)
        self._spellings: dict[str, frozenset[str]] = {}

    def matches(self, cue: str) -> set[int]:
        """The positions, in the order given, of the texts that the cue matches."""
        found = [{self._owners[end] for end in self._ends(phrase)} for phrase in _parse(cue)]
        return set.intersection(*found) if found else set()

    def _ends(self, phrase: Phrase) -> set[int]:
        places = {place for choice in phrase[0] for token in self._fitting(choice[0]) for place in self._places[token]}
        for word in phrase:
            places = {end for choice in word for end in self._after(choice, places)}
        return places

    def _after(self, choice: Choice, places: set[int]) -> set[int]:
        for pattern in choice:
            fitting = self._fitting(pattern)
            places = {place + 1 for place in places if self._tokens[place] in fitting}
        return places

    def _fitting(self, pattern: str) -> frozenset[str]:
        """The paper's tokens that one token of a cue stands for."""
        if pattern not in self._spellings:
            if pattern == "#":
                fitting = [token for token in self._places if token[:1].isdigit()]
            elif pattern.endswith("*"):
                fitting = [token for token in self._places if token.startswith(pattern[:-1])]
            else:
                fitting = [pattern] if pattern in self._places else []
            self._spellings[pattern] = frozenset(fitting)
        return self._spellings[pattern]
