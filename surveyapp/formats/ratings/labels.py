"""Which label or criterion a cell names. Case and usual spellings do not matter; nothing else is guessed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from surveyapp.checklist.kinds import OTHER, Kind, kind_of
from surveyapp.checklist.types import Answer, CountsAs, CriterionSpec, Scale
from surveyapp.errors import Refused
from surveyapp.formats.ratings.messages import shown
from surveyapp.formats.tables import column_key, whole_number

_NOT_APPLICABLE = ("n/a", "not applicable", "inapplicable", "does not apply")
_INITIALS = {"true": "t", "false": "f", "yes": "y", "no": "n"}
WORD = re.compile(r"[^\W\d_]+|\d+")
_NUMBERED = re.compile(r"([0-9]+)\s*[-–.:)=]?\s+(\D.*)")
# Only between letters: A+ and A- are different labels, and so are 1.5 and 15.
_JOINERS = re.compile(r"(?<=[^\W\d])[\s./\\_\-‐–]+(?=[^\W\d])|(?<=[^\W\d])\.$")


def _spelling(text: str) -> str:
    if (number := whole_number(text)) is not None:
        return str(number)
    return _JOINERS.sub("", unicodedata.normalize("NFKC", text).casefold().replace("&", " and ").strip())


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    meanings = defaultdict(set)
    for key, meaning in pairs:
        meanings[key].add(meaning)
    return {key: found.pop() for key, found in meanings.items() if key and len(found) == 1}


class Labels:
    """The labels of one scale. `chosen` gives a person's reading of other values, where "" means unanswered."""

    def __init__(self, scale: Sequence[Answer], chosen: Mapping[str, str] | None = None) -> None:
        self.scale = scale
        own = {label.label: label.label for label in scale}
        self._found: dict[str, str | None] = {"": "", **own}
        self._found |= {value: label for value, label in (chosen or {}).items() if label in own or not label}
        usual = [(_INITIALS[key], label) for label in own if (key := _spelling(label)) in _INITIALS]
        for label in scale:
            if label.counts_as == CountsAs.NOT_APPLICABLE:
                usual += [(_spelling(text), label.label) for text in _NOT_APPLICABLE]
        self._spellings = (
            _unambiguous(usual)
            | _unambiguous((_spelling(label.name), label.label) for label in scale)
            | _unambiguous((_spelling(label), label) for label in own)
        )

    def find(self, value: str) -> str | None:
        """The label; "" for no answer; None for a value that names no label."""
        if value not in self._found:
            self._found[value] = self._spellings.get(_spelling(value)) or self._numbered(value)
        return self._found[value]

    def why_not(self, code: str, value: str) -> str:
        return (
            f"{shown(value)} is not a label of {code}. Its labels are {', '.join(each.label for each in self.scale)}."
        )

    def as_write_in(self, value: str) -> str | None:
        return None

    def _numbered(self, value: str) -> str | None:
        """`2 available` is the label named Available, unless the scale gives 2 another meaning."""
        if not (parts := _NUMBERED.fullmatch(value)):
            return None
        label = self._spellings.get(_spelling(parts[2]))
        return label if self._spellings.get(_spelling(parts[1]), label) == label else None


class QuestionAnswers(Labels):
    """The answers to one question. Its options may be spelt as loosely as labels; its kind reads everything else."""

    def __init__(self, kind: Kind, chosen: Mapping[str, str] | None = None) -> None:
        super().__init__(kind.offered, chosen)
        self.kind = kind

    def find(self, value: str) -> str | None:
        if value not in self._found:
            try:
                self._found[value] = self.kind.parse(value)
            except Refused:
                self._found[value] = self._spellings.get(_spelling(value))
        return self._found[value]

    def as_write_in(self, value: str) -> str | None:
        """Reads whatever in a cell is no option as a write-in, if those are allowed."""
        if not self.kind.criterion.other or means_not_applicable(value):
            return None
        parts = filter(None, map(str.strip, value.split(";"))) if self.kind.takes_several else [value]
        return self.find("; ".join(self.find(part) or f"{OTHER}: {part}" for part in parts))

    def why_not(self, code: str, value: str) -> str:
        try:
            return self.kind.parse(value)
        except Refused as refusal:
            return str(refusal)


def reader_of(criterion: CriterionSpec, chosen: Mapping[str, str] | None) -> Labels:
    kind = kind_of(criterion)
    return Labels(criterion.scale, chosen) if kind.is_verdict else QuestionAnswers(kind, chosen)


def means_not_applicable(value: str) -> bool:
    return _spelling(value) in map(_spelling, _NOT_APPLICABLE)


class AnyLabel:
    """Tells whether a value is a label of any of many scales, without asking each of them."""

    def __init__(self, readers: Iterable[Labels]) -> None:
        self._spellings = {spelling for reader in set(readers) for spelling in reader._spellings}

    def __contains__(self, value: str) -> bool:
        numbered = _NUMBERED.fullmatch(value)
        return any(_spelling(text) in self._spellings for text in ([value, numbered[2]] if numbered else [value]))


def scale_keys(criteria: Sequence[CriterionSpec]) -> dict[str, str]:
    """For each code, the code of the first criterion with the same scale. A mapping names a scale by it.

    A question shares its answers with no other.
    """
    first: dict[Scale | str, str] = {}
    return {
        criterion.code: first.setdefault(criterion.scale or criterion.code, criterion.code) for criterion in criteria
    }


class Codes:
    """The criteria of a checklist, by code, by name or by both."""

    def __init__(self, criteria: Sequence[CriterionSpec], chosen: Mapping[str, str] | None = None) -> None:
        own = {criterion.code: criterion.code for criterion in criteria}
        self._found: dict[str, str | None] = {**own}
        self._found |= {value: code for value, code in (chosen or {}).items() if code in own or not code}
        self._names = _unambiguous(
            (column_key(text), criterion.code)
            for criterion in criteria
            for text in (criterion.name, criterion.question, f"{criterion.code} {criterion.name}")
        )
        self._codes = _unambiguous((_code_key(code), code) for code in own)

    def find(self, value: str) -> str | None:
        """The code; "" for one that a person chose to leave out; None for a value that names no criterion."""
        if value not in self._found:
            self._found[value] = self._codes.get(_code_key(value)) or self._names.get(column_key(value))
        return self._found[value]


def words(text: str) -> list[str]:
    """`Rev1_Data` is rev, 1, data."""
    return WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _code_key(text: str) -> str:
    return " ".join(words(text))  # keeps 1.11 and 11.1 apart
