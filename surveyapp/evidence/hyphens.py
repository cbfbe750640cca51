"""Tells a hyphen that a line's end put into a word from one that belongs to it, by how the paper spells elsewhere."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

BREAK = "\u00ad"  # marks a hyphen at a line's end until it is known whether it belongs to the word

_WORD = re.compile(rf"[\w{BREAK}-]+")
_ACROSS_LINES = re.compile(r"(?<!\S)(\S+)-\n(?=(\S+)\s?(\S*))")


def mark_breaks(lines: str) -> str:
    """Running text, with `BREAK` where a line ended in a hyphen between two letters."""
    text = re.sub(r"(?<=[^\W\d_])-\n(?=[^\W\d_])", BREAK, lines)
    return re.sub(r"(?<=\w)-\n", "-", text).replace("\n", " ")


class Vocabulary:
    """The words that a paper spells out on one line."""

    def __init__(self, marked_text: str) -> None:
        self.counts = Counter(word for word in _WORD.findall(marked_text.lower()) if BREAK not in word)
        compounds = [word.split("-") for word in self.counts if "-" in word]
        self.openings = {parts[0] for parts in compounds}
        self.endings = {parts[-1] for parts in compounds}
        self.known = self.counts.keys() | self.openings | self.endings

    def mend(self, marked_text: str) -> str:
        return _WORD.sub(lambda match: self._spelling(match[0]), marked_text)

    def _spelling(self, word: str) -> str:
        if BREAK not in word:
            return word
        joined, hyphenated = word.replace(BREAK, ""), word.replace(BREAK, "-")
        if self.counts[joined.lower()] or self.counts[hyphenated.lower()]:
            return max(joined, hyphenated, key=lambda spelling: self.counts[spelling.lower()])
        left, right = word.split(BREAK, 1)
        if "-" in joined or left[-1:].isupper() != right[:1].isupper():
            return hyphenated
        return hyphenated if self._is_compound(left.lower(), right.lower()) else joined

    def _is_compound(self, left: str, right: str) -> bool:
        if len(left) == 1:  # as in "e-mail"; no typesetter breaks a word after one letter
            return True
        shorter = min(len(left), len(right))
        if left in self.known and right in self.known and shorter > 3:
            return True
        # A short half may be a syllable that happens to be a word, so the paper must use one in another compound.
        opens = left in self.openings and right in self.known
        ends = right in self.endings and (left in self.known or len(right) > 4)
        return shorter > 2 and (opens or ends)


def joints(pages: Sequence[str]) -> dict[str, str]:
    r"""For each pair such as "geo-\nmetric", what stands between its halves in running text, unless it is a hyphen."""
    vocabulary = Vocabulary(_marked("\n".join(pages)))
    found = {}
    for page in pages:
        for before, after, following in _ACROSS_LINES.findall(page):
            pair = f"{before}-\n{after}"
            marked = _marked(pair)
            if after in ("and", "or") and "-" in following:  # "pre- and post-processing"
                found[pair] = "- "
            elif BREAK in marked and vocabulary.mend(marked) == marked.replace(BREAK, ""):
                found[pair] = ""
    return found


def _marked(lines: str) -> str:
    return mark_breaks(unicodedata.normalize("NFKC", lines))
