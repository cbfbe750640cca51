"""What can be told from a link without following it."""

import re

from surveyapp.paper.record import LONGEST

_PREPRINT_SERVERS = r"(?:arxiv|biorxiv|medrxiv|techrxiv|eprint\.iacr)\.org|ssrn\.com"
_CATALOGUES = r"(?:doi|dblp|openalex|semanticscholar|arxiv)\.org|dblp\.uni-trier\.de|scopus\.com"


def is_web_link(url: str) -> bool:
    return len(url) <= LONGEST["url"] and url.isprintable() and bool(re.match("https?://", url, re.IGNORECASE))


def on_preprint_server(url: str) -> bool:
    return _is_on(_PREPRINT_SERVERS, url)


def on_arxiv(url: str) -> bool:
    return _is_on(r"arxiv\.org", url)


def names_a_pdf(url: str) -> bool:
    return bool(re.search(r"[./=]pdf\b", url, re.IGNORECASE))


def is_catalogue_page(url: str) -> bool:
    return _is_on(_CATALOGUES, url) and not names_a_pdf(url)


def _is_on(domains: str, url: str) -> bool:
    return bool(re.match(rf"https?://(?:[\w-]+\.)*(?:{domains})/", url, re.IGNORECASE))
