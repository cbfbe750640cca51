"""arXiv: preprints, by their id."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from surveyapp.formats.references.entries import Entry
from surveyapp.formats.references.latex import plain_text
from surveyapp.services.catalogue import Catalogue
from surveyapp.services.links import is_web_link
from surveyapp.services.works import PdfLink, Work, checked_record

NAME = "arXiv"
INTERVAL = 3
_ATOM = {"": "http://www.w3.org/2005/Atom"}


class Arxiv(Catalogue):
    def by_id(self, arxiv_id: str) -> list[Work]:
        reply = self._get("/api/query", INTERVAL, id_list=arxiv_id)
        if reply is None:
            return []
        try:
            feed = ElementTree.fromstring(reply.body)
        except (ParseError, ValueError, LookupError):
            feed = None
        if feed is None or feed.tag != f"{{{_ATOM['']}}}feed":
            raise reply.unexpected("a paper’s record")
        return [work for entry in feed.findall("entry", _ATOM) if (work := _work(entry))]


def _work(entry: Element) -> Work | None:
    title = entry.findtext("title", "", _ATOM)
    read = Entry(
        None,
        title=plain_text(title) if title.count("$") > 1 else title,
        authors=[name.text or "" for name in entry.findall("author/name", _ATOM)],
        date=entry.findtext("published", "", _ATOM),
        venue=NAME,
        abstract=entry.findtext("summary", "", _ATOM),
    )
    record = checked_record([read])
    if record is None or "/api/errors" in entry.findtext("id", "", _ATOM):
        return None
    urls = [link.get("href", "") for link in entry.findall("link[@title='pdf']", _ATOM)]
    return Work(NAME, record, tuple(PdfLink(url, preprint=True) for url in urls if is_web_link(url)), preprint=True)
