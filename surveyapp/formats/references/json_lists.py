"""CSL-JSON, and the JSON of DBLP, OpenAlex, Semantic Scholar and Publish or Perish."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from surveyapp.errors import BadFile
from surveyapp.formats.references.entries import Entry, without_full_stop
from surveyapp.formats.references.fields import entry_from
from surveyapp.formats.references.json_items import items
from surveyapp.formats.references.names import bare, given_first, listed_names, split_names

START = re.compile(r'\s*(?:\[\s*(?:[{\]]|null)|\{\s*["}])')
DBLP_START = re.compile(r'\s*\{\s*"result"\s*:')

_Item = dict[str, Any]

_SAMPLE = 200_000  # characters from which the dialect is told
_TITLE_KEY = re.compile(r'"(?:title|display_name)"', re.IGNORECASE)
_ENVELOPES = ("info", "message", "data", "citingPaper", "citedPaper")
_NAME_PARTS = ("given", "firstName", "dropping-particle", "non-dropping-particle", "family", "lastName", "suffix")


@dataclass(frozen=True)
class Dialect:
    name: str
    mark: str  # a pattern that only its files have
    paths: dict[str, str]  # for each field, parted by spaces
    finish: Callable[[Entry, _Item], None]
    total: str = ""  # a pattern for the number of papers that the search found
    more: str = ""  # how to get those that the file lacks

    def read(self, text: str) -> Iterator[Entry]:
        places = {field: paths.split() for field, paths in self.paths.items()}
        has_titles = _TITLE_KEY.search(text)
        for line, item in items(text):
            if isinstance(item, str):
                yield Entry(line, unreadable=item)
            elif has_titles:
                yield self._entry(line, item, places)
            elif self is not _DBLP:  # whose answer without hits has no list
                keys = ", ".join(f"“{key[:40]}”" for key in list(item)[:8]) or "none"
                raise BadFile(
                    f"The file is JSON, but has no “title” keys; found {keys}. "
                    "Export it again with titles, or as CSL-JSON, BibTeX, RIS or CSV."
                )

    def shortfall(self, text: str, entries: int) -> str:
        """A warning, if the file is only a part of a search's answer."""
        found = re.search(self.total, text[:_SAMPLE]) if self.total else None
        if not found or int(found[1]) <= entries:
            return ""
        return f"Papers are missing: the file has {entries:,} of the {int(found[1]):,} that were found. {self.more}"

    def _entry(self, line: int, item: _Item, places: dict[str, list[str]]) -> Entry:
        if "title" not in item:
            item = next((item[key] for key in _ENVELOPES if isinstance(item.get(key), dict)), item)
        item = {key.lower(): value for key, value in item.items()}

        def values_at(path: str) -> list[str]:
            first, *others = path.split(".")
            value = item.get(first.lower())
            if isinstance(value, str) and path in places["authors"]:
                return split_names(value)
            values = _list(value)
            for key in others:
                values = [inner for outer in values if isinstance(outer, dict) for inner in _list(outer.get(key))]
            if path in places["authors"] or path in places.get("editors", ()):
                return [name for each in values for name in _names(each)]
            return list(map(_text, values))

        entry = entry_from(line, places, values_at, list)
        self.finish(entry, item)
        return entry


def _finish_csl(entry: Entry, item: _Item) -> None:
    entry.is_volume |= item.get("type") in ("proceedings", "periodical")


def _finish_dblp(entry: Entry, item: _Item) -> None:
    entry.title = without_full_stop(entry.title)
    entry.authors = [re.sub(r" \d{4}$", "", name) for name in entry.authors]  # DBLP numbers people of one name
    entry.is_volume |= item.get("type") == "Editorship"


def _finish_openalex(entry: Entry, item: _Item) -> None:
    """An abstract comes as its words, each with its positions."""
    entry.is_volume |= item.get("type") == "paratext" or item.get("type_crossref") == "proceedings"
    if isinstance(index := item.get("abstract_inverted_index"), dict):
        words = sorted((at, word) for word, places in index.items() for at in _list(places) if isinstance(at, int))
        entry.abstract, entry.sources["abstract"] = " ".join(word for _, word in words), "abstract_inverted_index"


def _finish_publish_or_perish(entry: Entry, item: _Item) -> None:
    """It writes 0 for what it does not know."""
    entry.date, entry.volume = (value if value != "0" else "" for value in (entry.date, entry.volume))
    entry.pages = re.sub(r"^0(?:-.*)?$|-0$", "", entry.pages)


_CSL = Dialect(
    "CSL-JSON",
    "",
    {
        "title": "title",
        "authors": "author authors creators",
        "date": "issued.date-parts issued.raw issued.literal issued year published.date-parts date",
        "venue": "container-title event-title event event.name venue journal booktitle "
        "publicationTitle proceedingsTitle",
        "doi": "DOI",
        "stray_doi": "note",
        "url": "URL",
        "abstract": "abstract abstractNote",
        "volume": "volume",
        "pages": "page pages",
        "editors": "editor",
        "kind": "type genre",
    },
    _finish_csl,
)
_DBLP = Dialect(
    "DBLP JSON",
    rf"\A{DBLP_START.pattern}",
    {
        "title": "title",
        "authors": "authors.author",
        "date": "year",
        "venue": "venue",
        "doi": "doi",
        "url": "ee url",
        "volume": "volume",
        "pages": "pages",
    },
    _finish_dblp,
    total=r'"hits"\s*:\s*\{[^{}]{0,200}?"@total"\s*:\s*"?(\d{1,12})',
    more="DBLP sends at most 1,000 at a time. Add &h=1000&f=0 to the address, then &h=1000&f=1000 and so on, "
    "and import each answer.",
)
_OPENALEX = Dialect(
    "OpenAlex JSON",
    r'"(?:authorships|primary_location|host_venue)"\s*:|"id"\s*:\s*"https://openalex\.org/W',
    {
        "title": "title display_name",
        "authors": "authorships.author.display_name authorships.raw_author_name",
        "date": "publication_year publication_date",
        "venue": "primary_location.source.display_name primary_location.raw_source_name host_venue.display_name",
        "doi": "doi ids.doi",
        "url": "primary_location.landing_page_url",
        "abstract": "abstract",
        "volume": "biblio.volume",
        "pages": "biblio.first_page",
        "last_page": "biblio.last_page",
    },
    _finish_openalex,
    total=r'"meta"\s*:\s*\{\s*"count"\s*:\s*(\d{1,12})',
    more="Add &page=2 to the address, and so on, and import each answer.",
)
_SEMANTIC_SCHOLAR = Dialect(
    "Semantic Scholar JSON",
    r'"(?:paperId|corpusId|corpusid|externalIds)"\s*:',
    {
        "title": "title",
        "authors": "authors",
        "date": "year publicationDate",
        "venue": "venue publicationVenue.name journal.name",
        "doi": "externalIds.DOI doi",
        "url": "url",
        "abstract": "abstract",
        "volume": "journal.volume",
        "pages": "journal.pages",
    },
    _finish_csl,
    total=r'\A\s*\{[^{}]{0,500}?"total"\s*:\s*"?(\d{1,12})',
    more="Ask for the other pages with “offset” or “token”, and import each answer.",
)
_PUBLISH_OR_PERISH = Dialect(
    "Publish or Perish JSON",
    r'"(?:uid|article_url|ecc)"\s*:',
    {
        "title": "title",
        "authors": "authors",
        "date": "year",
        "venue": "source",
        "doi": "doi",
        "url": "article_url fulltext_url",
        "abstract": "abstract",
        "volume": "volume",
        "pages": "startpage",
        "last_page": "endpage",
        "kind": "type",
    },
    _finish_publish_or_perish,
)


def dialect_of(text: str) -> Dialect:
    marked = (_DBLP, _OPENALEX, _SEMANTIC_SCHOLAR, _PUBLISH_OR_PERISH)
    if re.search(r'"(?:issued|container-title)"\s*:(?!\s*\[\s*\d)', text[:_SAMPLE]):  # not a word of an abstract
        return _CSL
    return next((dialect for dialect in marked if re.search(dialect.mark, text[:_SAMPLE])), _CSL)


def read_csl(text: str) -> Iterator[Entry]:
    return _CSL.read(text)


def read_dblp(text: str) -> Iterator[Entry]:
    return _DBLP.read(text)


def read_openalex(text: str) -> Iterator[Entry]:
    return _OPENALEX.read(text)


def _names(person: Any) -> list[str]:
    if not isinstance(person, dict) or "text" in person:
        return listed_names([_text(person)])
    if person.get("creatorType", "author") != "author":
        return []
    parts = " ".join(_text(person.get(part)) for part in _NAME_PARTS)
    name = _text(person.get("literal")) or given_first(_text(person.get("name"))) or bare(parts)
    return [name] if name else []


def _list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    """A value that may come bare, first in a list, or as the "text" of an object."""
    while value and isinstance(value, list | dict):
        value = value[0] if isinstance(value, list) else value.get("text")
    return str(value) if isinstance(value, str | int | float) else ""
