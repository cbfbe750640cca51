"""The list of a survey's papers, as BibTeX and as a table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote

from surveyapp.formats.references.names import name_parts
from surveyapp.formats.sheets import plain_text
from surveyapp.reports import grid, latex
from surveyapp.reports.grid import Grid

_MARKUP = re.compile(r"[#$%&_{}\\~^<>|]")
_BRACES = {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}  # BibTeX counts braces even after a backslash
_PARTS_NAMES = re.compile(r",|\band\b", re.IGNORECASE)


class Citation(NamedTuple):
    title: str
    authors: Sequence[str]
    year: int | None
    venue: str
    volume: str = ""
    pages: str = ""
    doi: str = ""
    url: str = ""


def as_table(papers: Iterable[Citation]) -> Grid:
    columns = [grid.label(title) for title in ("Venue", "Year", "Authors", "Title")]
    rows = [
        [grid.words(text) for text in (paper.venue, str(paper.year or ""), _short_authors(paper.authors), paper.title)]
        for paper in _in_order(papers)
    ]
    return Grid("papers", "The papers included in the survey, by year and title", columns, rows)


def as_bibtex(papers: Iterable[Citation]) -> str:
    """In UTF-8."""
    entries, taken = [], Counter[str]()
    for paper in _in_order(papers):
        key = _key(paper)
        taken[key] += 1
        entries.append(_entry(f"{key}-{taken[key]}" if taken[key] > 1 else key, paper))
    return "\n".join([f"% Papers listed: {len(entries)}\n", *entries])


def _in_order(papers: Iterable[Citation]) -> list[Citation]:
    return sorted(papers, key=lambda paper: (paper.year is None, paper.year, paper.title.casefold(), paper.venue))


def _short_authors(authors: Sequence[str]) -> str:
    if not authors:
        return ""
    return name_parts(authors[0]).family + (" et al." if len(authors) > 1 else "")


def _key(paper: Citation) -> str:
    family = name_parts(paper.authors[0]).family if paper.authors else ""
    word = next((word for word in paper.title.split() if len(word) > 3), "")
    folded = unicodedata.normalize("NFKD", f"{family}{paper.year or ''}{word}").lower()
    return re.sub("[^a-z0-9]", "", folded)[:60] or "paper"


def _entry(key: str, paper: Citation) -> str:
    """A paper's record does not say what it appeared in, so one with a volume is taken for a journal's."""
    kind, venue_field = ("article", "journal") if paper.volume else ("inproceedings", "booktitle")
    fields = {
        "author": " and ".join(map(_name, paper.authors)),
        "title": f"{{{_text(paper.title)}}}",  # the second braces keep its capitals
        venue_field: _text(paper.venue),
        "year": str(paper.year or ""),
        "volume": _text(paper.volume),
        "pages": _text(paper.pages),
        "doi": _address(paper.doi),
        "url": "" if paper.doi else _address(paper.url),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind if paper.venue else 'misc'}{{{key},\n{lines}}}\n"


def _name(name: str) -> str:
    if _PARTS_NAMES.search(name):  # an organization
        return f"{{{_text(name)}}}"
    given, family, suffix = name_parts(name)
    return _text(f"{family}, {suffix}, {given}" if suffix else name)


def _text(text: str) -> str:
    return _MARKUP.sub(lambda sign: _BRACES.get(sign[0]) or latex.escape(sign[0]), " ".join(plain_text(text).split()))


def _address(text: str) -> str:
    """Styles set it verbatim, so only what would end its field is encoded."""
    return re.sub(r"[{}\\\s]", lambda sign: quote(sign[0]), plain_text(text))
