"""What the name of a column says: which criterion it mentions, and whom."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from surveyapp.checklist.types import CriterionSpec
from surveyapp.formats.ratings.labels import WORD, words
from surveyapp.formats.ratings.mapping import FINAL, FINAL_WORDS
from surveyapp.formats.tables import column_key

REVIEWER_WORDS = ("reviewer", "rater", "assessor", "coder", "annotator", "reader")
VERDICT_WORDS = ("verdict", "label", "rating", "answer", "value", "score", "classification")
NOTE_WORDS = frozenset(
    word + plural for word in ("note", "comment", "remark", "reason", "justification") for plural in ("", "s")
)
_NOBODY = frozenset(
    {*VERDICT_WORDS, *NOTE_WORDS, "criterion", "criteria", "flaw", "flaws", "question", "item", "checklist"}
)
# Columns that compare verdicts or back one up, such as `A1_match` beside `A1_primary`.
_BESIDE_VERDICTS = re.compile(
    r"(mis)?match(es)?|(dis)?agree(s|ment)?|same|equal|diff(ers?|erence)?|conflict|disputed?|discrepancy"
    r"|confidence|certainty|evidence|quote|pages?"
)
_ORDINALS = {
    word: str(number)
    for number, spellings in enumerate(("a one first primary main", "b two second secondary", "c three third"), 1)
    for word in spellings.split()
}
_PERSON_WORDS = frozenset({*REVIEWER_WORDS, "rev", "r"})
_FILLERS = frozenset({"name", "id", "email", "initials", "st", "nd", "rd", "of"})
# A form records who answered it under one of these. Elsewhere they may as well be about the paper.
RESPONDENT_NAMES = ("email address", "email", "username", "your name", "respondent")
_MAYBE_PEOPLE = frozenset(
    column_key(name)
    for name in (
        *RESPONDENT_NAMES,
        *(f"{word}s" for word in REVIEWER_WORDS),
        *("who", "person", "initials", "user", "evaluator", "extractor", "judge", "expert", "student"),
    )
)
_LONGEST_NAME = 300


class Mentions:
    """Finds a criterion inside a longer name, in a time that does not grow with the checklist."""

    def __init__(self, criteria: Sequence[CriterionSpec]) -> None:
        self._by_name = {_joined(words(each.name)): each.code for each in reversed(criteria)}
        self._by_code = {_joined(words(each.code)): each.code for each in reversed(criteria)}
        self._keys = sorted([*self._by_name, *self._by_code])
        self._spaced_names = sorted((" ".join([*words(each.name), ""]), each.code) for each in criteria)

    def find(self, name: str) -> tuple[str, str] | None:
        """The criterion's code, and whom the rest of the name may stand for."""
        name = unicodedata.normalize("NFKC", name[:_LONGEST_NAME])
        phrases = list(self._phrases(name))
        for codes in (self._by_name, self._by_code):
            if found := [(end - start, -start, codes[key]) for key, start, end in phrases if key in codes]:
                length, minus_start, code = max(found)
                rest = f"{name[:-minus_start]} {name[length - minus_start :]}"
                return code, who_in(re.sub(rf"(?<![^\W_]){re.escape(code)}(?![^\W_])", " ", rest, flags=re.IGNORECASE))
        return self._shortened(words(name))

    def _phrases(self, name: str) -> Iterator[tuple[str, int, int]]:
        """Each run of whole words that begins a code or a name, with its start and end."""
        found = list(WORD.finditer(name))
        for first, opening in enumerate(found):
            if name[: opening.start()][-1:].isalnum():
                continue
            said = []
            for word in found[first:]:
                said.append(word[0].casefold())
                at = bisect_left(self._keys, key := _joined(said))
                if at == len(self._keys) or not self._keys[at].startswith(key):
                    break
                if not re.match(r"[^\W_]|\.\d", name[word.end() :]):
                    yield key, opening.start(), word.end()

    def _shortened(self, said: list[str]) -> tuple[str, str] | None:
        """Such as "computational environment" for "Computational environment not described"."""
        start = " ".join([*said, ""])
        at = bisect_left(self._spaced_names, (start, ""))
        codes = [code for name, code in self._spaced_names[at : at + 2] if name.startswith(start)]
        return (codes[0], "") if len(said) > 1 and len(codes) == 1 else None


def _joined(said: Sequence[str]) -> str:
    """Equal whatever the spacing, but 1.11 and 11.1 stay apart."""
    return "".join(f"{word}." if word.isdigit() else word for word in said)


def who_in(text: str) -> str:
    """Whom a column's name may stand for, once its criterion is taken out."""
    parts = [part.strip(".-–") for part in re.split(r"[\s_:/()\[\],|]+", text)]
    parts = [part for part in parts if part and part.casefold() not in _NOBODY]
    return FINAL if FINAL_WORDS & set(words(text)) else " ".join(parts)


def is_note(name: str) -> bool:
    return not NOTE_WORDS.isdisjoint(words(name))


def is_beside_verdicts(who: str) -> bool:
    return any(map(_BESIDE_VERDICTS.fullmatch, words(who)))


def which_reviewer(text: str) -> str:
    """Equal for names of one seat: `rev1`, `Coder A` and `coder_id_primary` all give "1". `Reviewer` gives ""."""
    said = [word for word in words(text) if word not in _PERSON_WORDS | _FILLERS]
    return " ".join(_ORDINALS.get(word, word) for word in said)


def seat_named_by(name: str) -> str | None:
    """For a column of reviewers' names, `which_reviewer` it holds. None for any other column."""
    seat, said = which_reviewer(name), set(words(name))
    if seat in ("1", "2", "3") and said & _PERSON_WORDS:
        return seat
    return "" if not seat and not said.isdisjoint(REVIEWER_WORDS) else None


def may_name_people(name: str) -> bool:
    return seat_named_by(name) is not None or column_key(name) in _MAYBE_PEOPLE
