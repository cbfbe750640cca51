"""Names of groups that fit under an axis, and still tell the groups apart."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from surveyapp.paper.venues import series_name
from surveyapp.reports.drawing import shortened

LONGEST = 18
_LONGEST_IN_KEY = 120
_ACRONYM = re.compile(r"[(,] ?([A-Z][\w&/+-]*[A-Z][\w&/+-]*)(?:\)| ?['’]?\d\d)")
_FORMALITY = re.compile(
    r"\b(?:proceedings|proc|acm|ieee|sig[a-z]{2,4}(?<!sign)(?<!signal)|annual|international|conference|symposium)\b[./]?",
    re.IGNORECASE,
)
_SMALL_WORDS = frozenset(("of", "the", "on", "and", "in", "for"))


def axis_names(names: Sequence[str], *, venues: bool) -> tuple[list[str], str]:
    """A short name for each group, and a key that spells out those that were shortened."""
    whole = [shortened(name, _LONGEST_IN_KEY) for name in names]
    short = [shortened(_venue(name) if venues and len(name) > LONGEST else name, LONGEST) for name in whole]
    uses, seen = Counter(short), Counter[str]()
    for at, name in enumerate(short):
        if uses[name] > 1:
            seen[name] += 1
            short[at] = f"{shortened(name, LONGEST - 4)} ({seen[name]})"
    return short, key_to(dict(zip(whole, short, strict=True)))


def key_to(short_names: Mapping[str, str]) -> str:
    return " ".join(
        f"{name}: {shortened(full, _LONGEST_IN_KEY)}." for full, name in short_names.items() if name != full
    )


def _venue(name: str) -> str:
    """Its own acronym, or else the words that set it apart, or else their initials."""
    if acronym := _ACRONYM.search(name):
        return acronym[1]
    words = _FORMALITY.sub("", series_name(name)).split()
    telling = [word for word in words if word.lower() not in _SMALL_WORDS]
    if not telling:
        return name
    core = " ".join(words[words.index(telling[0]) :])
    if len(core.replace(" and ", " & ")) <= LONGEST or len(telling) < 3:
        return core.replace(" and ", " & ")
    return "".join(word[0].upper() for word in telling if word[0].isalnum())
