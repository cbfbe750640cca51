"""When two descriptions mean the same paper."""

import re
import unicodedata
from urllib.parse import unquote

WORD = re.compile(r"[^\W_]+")
_DOI = re.compile(r"(?<![\d.])10\.\d{4,9}(?:\.\d+)*/\S+")
# Letters that Unicode does not decompose into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})
_LATIN_ACCENTS = re.compile("[\u0300-\u036f]")
_NOT_IN_KEY = re.compile(r"[^\w+#\u0900-\u0dff\u0e00-\u0eff\u3099\u309a]|_")  # keeps C++, C# and vowel signs


def fold(text: str) -> str:
    """The text in lower case and without accents."""
    if text.isascii():
        return text.lower()
    return _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN_LETTERS)


def title_key(title: str) -> str:
    """Equal for titles that differ only in case, accents, spacing and punctuation. Empty only for an empty title."""
    return _NOT_IN_KEY.sub("", fold(title).replace("&", "and")) or title.strip()


def normal_doi(text: str) -> str:
    """The DOI in a text such as "https://doi.org/10.1109/SP.2015.45", in lower case. Empty if it holds none."""
    if "://" in text or "%2f" in text.lower():
        text = unquote(re.split("[?#]", text)[0])
    found = _DOI.search(text.replace("\\", ""))
    if not found:
        return ""
    doi = found[0].lower().rstrip(".,;'\"}")
    for opening, closing in ("()", "[]", "<>"):
        if doi.endswith(closing) and doi.count(closing) > doi.count(opening):
            doi = doi[:-1]
    return doi
