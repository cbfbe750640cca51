"""EndNote XML. Records are parsed one by one, so that a broken one costs no other."""

import re
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from surveyapp.formats.files import check_records
from surveyapp.formats.references.entries import Entry, LineCounter
from surveyapp.formats.references.fields import entry_from

START = re.compile(r"<records>\s*(?:<record[\s>]|</records>)")

_RECORD = re.compile(r"<record[\s>]")
_FORBIDDEN_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_PATHS = {
    "title": ("titles/title",),
    "authors": ("contributors/authors/author",),
    "date": ("dates/year", "dates/pub-dates/date"),
    "venue": ("titles/secondary-title", "periodical/full-title", "titles/alt-title"),
    "doi": ("electronic-resource-num",),
    "url": ("urls/related-urls/url", "urls/web-urls/url"),
    "abstract": ("abstract",),
    "volume": ("volume",),
    "pages": ("pages",),
    "editors": ("contributors/secondary-authors/author",),
    "kind": ("work-type",),
}


def read(text: str) -> Iterator[Entry]:
    starts = [found.start() for found in _RECORD.finditer(text)]
    check_records(len(starts))
    lines = LineCounter(text)
    for start, end in pairwise([*starts, len(text)]):
        body, closing, _ = text[start:end].partition("</record>")
        try:
            record = ElementTree.fromstring(_FORBIDDEN_IN_XML.sub(" ", body + closing))
        except (ParseError, DefusedXmlException) as error:
            yield Entry(lines.at(start), unreadable=f"its XML is broken ({str(error).partition(':')[0]})")
        else:
            yield _entry(lines.at(start), record)


def _entry(line: int, record: Element) -> Entry:
    entry = entry_from(line, _PATHS, lambda path: list(map(_text, record.findall(path))))
    entry.is_volume |= record.find("ref-type[@name='Edited Book']") is not None
    return entry


def _text(element: Element) -> str:
    return "".join(element.itertext()).strip()
