"""Asking the services about one paper, and deciding which answers count."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from surveyapp.paper.identifiers import arxiv_id_of, is_arxiv_doi, is_stand_in
from surveyapp.paper.record import Record
from surveyapp.planning.duplicates import titles_alike
from surveyapp.services import arxiv, crossref, openalex
from surveyapp.services.failures import ServiceError
from surveyapp.services.troubles import Troubles
from surveyapp.services.works import PdfLink, Work, completed, doubt_about_id, doubt_about_title, missing_details

MOST_DOUBTS = 3


@dataclass
class Finding:
    paper: Record  # with all that was found for certain
    services: list[str] = field(default_factory=list)  # that knew it
    pdf_links: list[PdfLink] = field(default_factory=list)
    doubts: list[tuple[Work, str]] = field(default_factory=list)  # each with its reason
    failures: list[str] = field(default_factory=list)

    def take(self, work: Work) -> None:
        self.paper = completed(self.paper, work.record)
        self.services = list(dict.fromkeys([*self.services, work.service]))
        self.pdf_links += work.pdf_links


@dataclass(frozen=True)
class Services:
    crossref: crossref.Crossref
    openalex: openalex.OpenAlex
    arxiv: arxiv.Arxiv
    troubles: Troubles

    def find(self, paper: Record) -> Finding:
        """Sends the paper's DOI and arXiv id; or, if it has neither, its title. The publisher's word comes first."""
        finding = Finding(paper)
        arxiv_id = arxiv_id_of(paper)
        if not (paper.doi or arxiv_id or is_stand_in(paper.title)):
            self._by_title(finding, openalex.NAME, self.openalex.by_title)
            if not finding.services:
                self._by_title(finding, crossref.NAME, self.crossref.by_title)
        if (doi := finding.paper.doi) and not is_arxiv_doi(doi):
            if missing_details(finding.paper) and crossref.NAME not in finding.services:
                self._by_id(finding, crossref.NAME, self.crossref.by_doi, doi)
            if openalex.NAME not in finding.services:
                self._by_id(finding, openalex.NAME, self.openalex.by_doi, doi)
        if arxiv_id:
            self._by_id(finding, arxiv.NAME, self.arxiv.by_id, arxiv_id)
        finding.doubts = [] if finding.services else finding.doubts[:MOST_DOUBTS]
        return finding

    def _by_id(self, finding: Finding, name: str, ask: Callable[[str], list[Work]], identifier: str) -> None:
        for work in self._ask(finding, name, lambda: ask(identifier))[:1]:
            if doubt := doubt_about_id(finding.paper, work):
                finding.doubts.append((work, doubt))
            elif work.preprint and name == arxiv.NAME and finding.paper.doi and not is_arxiv_doi(finding.paper.doi):
                finding.take(_as_preprint_of_it(work))
            else:
                finding.take(work)

    def _by_title(self, finding: Finding, name: str, ask: Callable[[str], list[Work]]) -> None:
        paper = finding.paper
        works = self._ask(finding, name, lambda: ask(paper.title))
        alike = [work for work in works if titles_alike(paper.title, work.record.title)]
        agreeing = [work for work in alike if not doubt_about_title(paper, work)]
        published = [work for work in agreeing if not work.preprint]
        if len({work.record.doi for work in published} - {""}) > 1:
            finding.doubts += [(work, "Several papers have this title, year and authors.") for work in published]
        elif agreeing:
            for work in published + [_as_preprint_of_it(work) for work in agreeing if work.preprint]:
                finding.take(work)
        else:
            finding.doubts += [(work, doubt_about_title(paper, work)) for work in alike]

    def _ask(self, finding: Finding, name: str, request: Callable[[], list[Work]]) -> list[Work]:
        try:
            return self.troubles.ask(name, request)
        except ServiceError as error:
            finding.failures.append(f"{name}: {error}")
            return []


def _as_preprint_of_it(work: Work) -> Work:
    """A preprint's DOI, venue and year are not those of the published paper."""
    return replace(work, record=replace(work.record, doi="", venue="", year=None))
