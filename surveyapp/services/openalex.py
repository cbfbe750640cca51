"""OpenAlex: abstracts, papers without a DOI, and where a PDF is open to all."""

import json
from typing import Any

from surveyapp.formats.references.json_lists import read_openalex
from surveyapp.paper.matching import WORD
from surveyapp.services.catalogue import CANDIDATES, Catalogue, in_path, object_at, objects_at, objects_in
from surveyapp.services.links import is_web_link, on_preprint_server
from surveyapp.services.works import PdfLink, Work, checked_record

NAME = "OpenAlex"
INTERVAL = 0.1
_IS_PREPRINT = {"publishedVersion": False, "acceptedVersion": False, "": None, "submittedVersion": True}  # best first


class OpenAlex(Catalogue):
    """Its `credential` is the operator's API key."""

    def by_doi(self, doi: str) -> list[Work]:
        reply = self._get(f"/works/doi:{in_path(doi)}", INTERVAL, api_key=self.credential)
        return _works([object_at(reply)]) if reply else []

    def by_title(self, title: str) -> list[Work]:
        words = " ".join(WORD.findall(title.lower()))  # punctuation and capitals are operators in a filter
        reply = self._get(
            "/works", INTERVAL, filter=f"title.search:{words}", per_page=CANDIDATES, api_key=self.credential
        )
        return _works(objects_at(reply, "results")) if reply else []


def _works(items: list[dict[str, Any]]) -> list[Work]:
    return [
        Work(NAME, record, _pdf_links(item), preprint=item.get("type") == "preprint")
        for item in items
        if (record := checked_record(read_openalex(json.dumps([{"title": "", **item}]))))
    ]


def _pdf_links(item: dict[str, Any]) -> tuple[PdfLink, ...]:
    """`oa_url` comes last, as it may be a landing page."""
    places = objects_in([item.get("best_oa_location"), item.get("primary_location")])
    places = [place for place in places + objects_in(item.get("locations")) if place.get("is_oa") is not False]
    links = [(place.get("pdf_url"), _version(place)) for place in places]
    links.sort(key=lambda link: list(_IS_PREPRINT).index(link[1]))
    links += [(access.get("oa_url"), "") for access in objects_in([item.get("open_access")])]
    found: dict[str, PdfLink] = {}
    for url, version in links:
        if isinstance(url, str) and is_web_link(url):
            preprint = _IS_PREPRINT[version] if version else on_preprint_server(url) or None
            found.setdefault(url, PdfLink(url, preprint))
    return tuple(found.values())


def _version(place: dict[str, Any]) -> str:
    version = str(place.get("version"))
    return version if version in _IS_PREPRINT else ""
