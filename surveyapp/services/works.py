"""What a service knows of a paper, and whether that is the paper that was asked for."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from surveyapp.formats.references.entries import Entry, collect
from surveyapp.paper.identifiers import is_stand_in, lacks
from surveyapp.paper.record import Record
from surveyapp.planning.duplicates import authors_differ, titles_alike
from surveyapp.text import listing

DETAILS = ("title", "authors", "year", "venue", "doi", "abstract")


@dataclass(frozen=True)
class PdfLink:
    url: str
    preprint: bool | None = None  # None if nobody says


@dataclass(frozen=True)
class Work:
    service: str
    record: Record
    pdf_links: tuple[PdfLink, ...] = ()  # best first
    preprint: bool = False

    def as_data(self) -> dict[str, Any]:
        details = {name: getattr(self.record, name) for name in (*DETAILS, "url")}
        return {"service": self.service, "record": details, "pdf_links": list(map(asdict, self.pdf_links))}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Work":
        record = Record(**{**data["record"], "authors": tuple(data["record"]["authors"])})
        return cls(data["service"], record, tuple(PdfLink(**link) for link in data["pdf_links"]))


def checked_record(entries: Iterable[Entry]) -> Record | None:
    """A service's one entry, with the checks of an import. None if it is no paper."""
    return next(iter(collect("", entries).records), None)


def missing_details(paper: Record) -> list[str]:
    return [name for name in DETAILS if lacks(paper, name)]


def completed(paper: Record, found: Record) -> Record:
    """The paper with what it lacked. Nothing that it has is replaced."""
    return replace(paper, **{name: getattr(found, name) for name in missing_details(paper) if not lacks(found, name)})


def doubt_about_id(paper: Record, work: Work) -> str:
    """Why a work that has the paper's DOI or arXiv id may be another paper. Empty if there is no reason."""
    if is_stand_in(paper.title) or titles_alike(paper.title, work.record.title):
        return ""
    return f"{work.service} has another title under this paper’s {'id' if work.service == 'arXiv' else 'DOI'}."


def doubt_about_title(paper: Record, work: Work) -> str:
    """Why a work with the paper's title may be another paper. Empty only if year and authors agree."""
    found, doubts = work.record, []
    if not (paper.year and found.year):
        doubts.append("there is no year to compare")
    elif paper.year != found.year:
        doubts.append("the years differ")
    if not (paper.authors and found.authors):
        doubts.append("there are no authors to compare")
    elif authors_differ(paper, found):
        doubts.append("the authors differ")
    return f"The title fits, but {listing(doubts)}." if doubts else ""
