"""Crossref: what publishers say of their papers."""

import json
import re
from dataclasses import replace
from typing import Any

from surveyapp.formats.references.json_lists import read_csl
from surveyapp.services.catalogue import CANDIDATES, Catalogue, in_path, object_at, objects_at
from surveyapp.services.works import Work, checked_record

NAME = "Crossref"
_HEADING = re.compile(r"\A\s*<jats:title>\s*(?:abstract|summary)\W{0,3}</jats:title>", re.IGNORECASE)


class Crossref(Catalogue):
    """Its `credential` is the operator's mail address."""

    def by_doi(self, doi: str) -> list[Work]:
        reply = self._get(f"/works/{in_path(doi)}", 0.1 if self.credential else 0.2, mailto=self.credential)
        return _works([object_at(reply, "message")]) if reply else []

    def by_title(self, title: str) -> list[Work]:
        reply = self._get("/works", 1, **{"query.bibliographic": title}, rows=CANDIDATES, mailto=self.credential)
        return _works(objects_at(reply, "message", "items")) if reply else []


def _works(items: list[dict[str, Any]]) -> list[Work]:
    works = []
    for item in items:
        abstract = _HEADING.sub("", str(item.get("abstract") or ""))
        if record := checked_record(read_csl(json.dumps([{"title": "", **item, "abstract": abstract}]))):
            subtitle = checked_record(read_csl(json.dumps([{"title": item.get("subtitle")}])))
            if subtitle and subtitle.title.lower() not in record.title.lower():
                record = replace(record, title=f"{record.title.rstrip(':')}: {subtitle.title}")
            works.append(Work(NAME, record, preprint=item.get("type") == "posted-content"))
    return works
