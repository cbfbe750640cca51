"""The one parser of authors: lists however a file or a person writes them, as names in the order "Given Family"."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from surveyapp.formats.references import latex, markup

_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|IV|2nd|3rd)\.?")
_COMPANY = re.compile(r", (?:Inc|Ltd|LLC|GmbH|Corp)\.?$")
_NOBODY = re.compile(
    r"(?:others|et\.? al\.?|anon(?:ymous)?\.?|\[?no authors? .*|\[anonymous\]|…|\.\.\.)", re.IGNORECASE
)
_ET_AL = re.compile(r"(?:,? et\.? al\.?|…|\.\.\.)$")
_BRACKETED = re.compile(r" ?(?:\([^()]*\)|(?<=[^\s;])\s?\[[^][]*\])")  # an affiliation, or Scopus's author id
_ADDRESS = re.compile(
    r"(?:\b(?:e-?mail|orcid):? *)?<?(?:(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+|https?://[^\s,;|>]+)>?", re.IGNORECASE
)
_ONLY_NAMES = re.compile(r"[-A-Za-zÀ-ž .,;']*")
_FOOTNOTE = re.compile(r"<sup>[^<]{0,20}</sup>|[*†‡¹²³⁰⁴-⁹]")
_LATEX_ACCENT = re.compile(r"""\\["'`^~]|\{\\""")
_SEPARATOR = re.compile(r"[;\n|；、]")
_AND = re.compile(r"\s(?:and|AND|&)\s")
_LOOSE_AND = re.compile(r"^(?:and|&) | (?:and|&)$")
_PARTICLES = {"al", "bin", "da", "de", "del", "della", "den", "der", "di", "dos", "du", "el", "la", "le", "van", "von"}

_PROGRAM_LIST = re.compile(r"\[.*\]|c?\(\s*['\"].*\)", re.DOTALL)
_QUOTED = re.compile(r"""(?:['"](\w+)['"]\s*:\s*)?(?:'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)"|[\w\[{])""")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(['\"]))")


def split_names(text: str, family_first: bool = False) -> list[str]:
    """The names in one cell or form field, parted by semicolons, line ends, "and" or commas, or as a program's list.

    "Okoro Diaz, Cy Ed" alone is two people, unless `family_first` says that its file writes names that way.
    """
    text = text.strip()
    if _PROGRAM_LIST.fullmatch(text):
        if re.match(r"""(?:\[|c?\()\s*u?['"{]""", text):
            return listed_names(_quoted_items(text))
        if "]" not in text[:-1]:
            text = text[1:-1]
    text = _ET_AL.sub("", bare(text)).strip(" ;|")
    pieces = _parted_without_commas(text)
    if not pieces and family_first and _commas(text) == 1:
        pieces = [text]
    pieces = pieces or [name for group in _AND.split(text) for name in _split_at_commas(group)]
    return [name for piece in pieces if (name := _in_order(piece))]


def listed_names(values: Iterable[str]) -> list[str]:
    """The names of a file that gives each a line or an item of its own. Some put a whole list into one all the same."""
    names = []
    for line in (line for value in values for line in bare(value).splitlines()):
        parts = line.split(",")
        is_list = ";" in line or (len(parts) > 3 and all(is_initials(part.strip()) for part in parts[1::2]))
        names += split_names(line) if is_list else [_in_order(line)]
    return list(filter(None, names))


def given_first(name: str) -> str:
    """One name. Empty for a stand-in such as "others"."""
    return _in_order(bare(name))


class NameParts(NamedTuple):
    given: str
    family: str
    suffix: str


def name_parts(name: str) -> NameParts:
    """Of a name in the order "Given Family". The family name is its last word, with any "van" or "de" before it."""
    words = name.split()
    suffix = words.pop() if len(words) > 2 and _SUFFIX.fullmatch(words[-1]) else ""
    at = len(words) - 1
    while at > 1 and words[at - 1].lower() in _PARTICLES:
        at -= 1
    return NameParts(" ".join(words[:at]), " ".join(words[at:]), suffix)


def writes_family_first(cells: Iterable[str]) -> bool:
    """Whether a column's lists show that a comma stands inside a name, and never between two."""
    lists = [_parted_without_commas(text) for text in map(bare, cells) if _commas(text) > 1]
    return len(lists) > 1 and all(lists)


def bare(text: str) -> str:
    """Names without what clings to them: markup, addresses, affiliations and footnote marks."""
    if _ONLY_NAMES.fullmatch(text):  # as most are, and this is quick
        return text.strip()
    text = markup.plain(_FOOTNOTE.sub("", text)).replace("，", ", ").replace("\xa0", " ")
    if _LATEX_ACCENT.search(text):
        text = latex.plain_text(text)
    for _ in range(3):  # brackets nest
        text = _BRACKETED.sub("", text)
    without_addresses = _ADDRESS.sub("", text)
    return (without_addresses if re.search(r"\w", without_addresses) else text).strip()


def is_initials(word: str) -> bool:
    letters = re.sub(r"[-. ]", "", word)
    if not letters.isupper():
        return False
    return (
        len(letters) <= 2
        or (len(letters) == 3 and not re.search("[AEIOU]", letters[1:]))
        or (len(letters) <= 5 and word.count(".") >= len(letters) - 1)
    )


def split_glued_names(text: str) -> list[str]:
    """Springer writes authors with nothing between them: "Ana RuizJörn McDonald", "San Zhang 张三Si Li 李四"."""
    text = bare(text)
    names, start = [], 0
    for at in range(1, len(text)):
        ends_word = (text[at - 1].isalpha() and not text[at - 1].isupper()) or text.endswith(("Jr.", "Sr."), 0, at)
        if text[at].isupper() and ends_word:
            words = text[max(start, at - 100) : at].split()
            if len(words) > 1 and words[-1].lower() not in {"mc", "mac", "fitz", *_PARTICLES} - {"du", "le", "bin"}:
                names.append(text[start:at])
                start = at
    return [*names, text[start:]] if names and not _SEPARATOR.search(text) else split_names(text)


def _quoted_items(text: str) -> list[str]:
    """The texts of a list as Python, R or JSON print it. Of a list of objects, their names."""
    items = [single or double for key, single, double in _QUOTED.findall(text) if key in ("", "name", "display_name")]
    return [_ESCAPE.sub(lambda found: found[3] or chr(int(found[1] or found[2], 16)), item) for item in items]


def _parted_without_commas(text: str) -> list[str]:
    """The names, if something other than commas parts them all. Else empty."""
    if _SEPARATOR.search(text):
        return [_LOOSE_AND.sub("", piece.strip()) for piece in _SEPARATOR.split(text)]
    groups = _AND.split(text)
    commas = list(map(_commas, groups))
    # In prose, "and" stands once, and no comma follows it: "Ana Ruiz, Bo Lind and Cy Okoro".
    is_prose = len(groups) == 2 and not commas[-1]
    return groups if len(groups) > 1 and max(commas) <= 1 and not is_prose else []


def _commas(text: str) -> int:
    return sum(bool(part) and not _SUFFIX.fullmatch(part) for part in map(str.strip, text.split(",")[1:]))


def _in_order(name: str) -> str:
    name = " ".join(name.split()).strip(" ,;")
    if _NOBODY.fullmatch(name):
        return ""
    parts = [part.strip() for part in name.split(",") if part.strip()]
    suffixes = [part for part in parts[1:] if _SUFFIX.fullmatch(part)]
    parts = [part for part in parts if part not in suffixes]
    if len(parts) == 2 and not _COMPANY.search(name):
        return " ".join([parts[1], parts[0], *suffixes])
    if len(parts) != 1:
        return name
    words = parts[0].split()
    at = len(words)
    while at > 1 and is_initials(words[at - 1]) and not _SUFFIX.fullmatch(words[at - 1]):
        at -= 1
    if not " ".join(words[:at]).isupper():
        words = words[at:] + words[:at]  # "Phillips J. C."
    return " ".join([*words, *suffixes])


def _split_at_commas(text: str) -> list[str]:
    parts: list[str] = []
    for part in filter(None, map(str.strip, text.split(","))):
        if parts and _SUFFIX.fullmatch(part):
            parts[-1] += f" {part}"
        else:
            parts.append(part)
    if all(" " in part and is_initials(part.split()[-1]) and not is_initials(part) for part in parts):
        return parts  # "Heiner M., Sriram K."
    families, givens = parts[::2], parts[1::2]
    if len(families) == len(givens) and (
        all(map(is_initials, givens))
        or all(map(_is_family_name, families))
        or 2 * (sum(map(_is_family_name, families)) + sum(map(_is_given_name, givens))) >= len(parts)
    ):
        return [f"{family}, {given}" for family, given in zip(families, givens, strict=True)]
    return parts


def _is_family_name(text: str) -> bool:
    """Whether the text cannot be a whole name: one word, or words that open with "van" or "de"."""
    words = text.split()
    return all(word.lower() in _PARTICLES for word in words[:-1]) or words[0] in _PARTICLES


def _is_given_name(text: str) -> bool:
    """Whether the text cannot be a whole name: one word, and perhaps initials."""
    return " " not in re.sub(r" \w\.?(?= |$)", "", text)
