"""Links to DBLP's tables of contents. DBLP challenges programs, so a person downloads them and nothing here asks it."""

import re
from dataclasses import dataclass
from urllib.parse import urlencode

from surveyapp.errors import Refused
from surveyapp.paper.matching import title_key

PAGE_SIZE = 1000  # the most that DBLP sends at once

# Conferences that DBLP does not file under their usual short name.
_FILED_AS = {
    **dict.fromkeys(["usenixsecurity", "security"], "uss"),
    **dict.fromkeys(["sandp", "ieeesandp", "oakland"], "sp"),
    **dict.fromkeys(["usenixatc", "atc"], "usenix"),
    "acmccs": "ccs",
    "eurosandp": "eurosp",
}
_ADDRESS = re.compile(r"\bdb/((?:conf|journals)/[\w-]+/(?!index\b)[\w-]+)", re.ASCII)
_SERIES = re.compile(r"\bconf/([\w-]+)", re.ASCII)


@dataclass(frozen=True)
class Contents:
    key: str  # such as conf/ccs/ccs2023

    @classmethod
    def of(cls, venue: str, year: int | None) -> "Contents":
        """`venue` is a conference's short name, or the address of any table of contents."""
        if address := _ADDRESS.search(venue):
            return cls(address[1])
        series = _SERIES.search(venue)
        name = series[1] if series else _FILED_AS.get(title_key(venue), venue.strip().lower())
        if not re.fullmatch(r"[a-z0-9-]{2,30}", name):
            raise Refused("Give a conference’s short name, such as CCS, or the address of its contents at DBLP.")
        if year is None:
            raise Refused("Give the year of the conference.")
        return cls(f"conf/{name}/{name}{year}")

    @property
    def web_page(self) -> str:
        return f"https://dblp.org/db/{self.key}.html"

    def download(self, page: int) -> str:
        query = {"q": f"toc:db/{self.key}.bht:", "format": "json", "h": PAGE_SIZE, "f": (page - 1) * PAGE_SIZE}
        return f"https://dblp.org/search/publ/api?{urlencode(query, safe=':/')}"
