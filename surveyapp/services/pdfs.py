"""Fetching a paper's PDF from the links that are known for it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from hashlib import sha256

from surveyapp.errors import BadFile
from surveyapp.paper.record import Record
from surveyapp.pdf import reader
from surveyapp.pdf.first_page import FirstPage
from surveyapp.planning.pdf_matching import Matcher
from surveyapp.services import arxiv, links
from surveyapp.services.addresses import Target
from surveyapp.services.client import Client, Limits
from surveyapp.services.failures import BadReply, NotAllowed, ServiceError, Unreachable
from surveyapp.services.troubles import Troubles
from surveyapp.services.works import PdfLink

MOST_LINKS = 5
SECONDS = 120


@dataclass(frozen=True)
class Fetched:
    link: PdfLink
    data: bytes = field(repr=False)
    opening: str
    doubt: str  # empty if its first page is the paper's

    @property
    def key(self) -> str:
        return sha256(self.data).hexdigest()


@dataclass
class PdfSearch:
    pdf: Fetched | None = None
    failures: list[str] = field(default_factory=list)
    worth_repeating: bool = False


def links_to_try(paper: Record, found: Iterable[PdfLink]) -> list[PdfLink]:
    """Preprints come last. The paper's own link comes first if it names a PDF."""
    known = {link.url: link for link in found}
    own = []
    if paper.url and not links.is_catalogue_page(paper.url):
        own = [known.get(paper.url) or PdfLink(paper.url, links.on_preprint_server(paper.url) or None)]
    ordered = [*own, *known.values()] if links.names_a_pdf(paper.url) else [*known.values(), *own]
    return sorted(dict.fromkeys(ordered), key=lambda link: bool(link.preprint))[:MOST_LINKS]


def fetch(
    client: Client, troubles: Troubles, paper: Record, found: Iterable[PdfLink], dismissed: Collection[str]
) -> PdfSearch:
    """The first PDF that is the paper's, or else the first doubtful one whose key is not `dismissed`."""
    search = PdfSearch()
    for link in links_to_try(paper, found):
        try:
            pdf = _checked(paper, link, _download(client, troubles, link))
        except BadFile as error:
            search.failures.append(f"{Target.of(link.url).host}: {error}")
        except ServiceError as error:
            search.failures.append(str(error))
            search.worth_repeating |= not isinstance(error, NotAllowed | BadReply)
        else:
            if not pdf.doubt:
                return PdfSearch(pdf)
            if pdf.key in dismissed:
                search.failures.append("A chair has said that the PDF which was found is another paper’s.")
            else:
                search.pdf = search.pdf or pdf
    return search


def _download(client: Client, troubles: Troubles, link: PdfLink) -> bytes:
    limits = Limits(reader.MAX_BYTES, SECONDS, interval=arxiv.INTERVAL if links.on_arxiv(link.url) else 1)

    def request() -> bytes:
        reply = client.request("GET", link.url, limits, headers={"Accept": "application/pdf, */*;q=0.1"})
        if reply.status != 200:
            failure = Unreachable if reply.status >= 500 else BadReply
            raise failure(f"{reply.target.host} answered with the error {reply.status}.")
        return reply.body

    return troubles.ask(Target.of(link.url).authority, request, counted=Unreachable)


def _checked(paper: Record, link: PdfLink, data: bytes) -> Fetched:
    page = FirstPage.of(data)
    if Matcher({1: paper}).match("", page.text, page.headline).paper_id:
        doubt = ""
    elif page.opening:
        doubt = "Its first page does not have this paper’s title."
    else:
        doubt = "Its first page has no text to compare."
    return Fetched(link, data, page.opening, doubt)
