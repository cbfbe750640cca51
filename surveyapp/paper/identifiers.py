"""Papers that are known only by a DOI or an arXiv id, which stands in for the title until they are looked up."""

import re

from surveyapp.paper.record import Record

ARXIV_ID = r"(?:\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]{2,10}(?:\.[a-z]{2})?/\d{7})(?:v\d{1,3})?"
ARXIV_LINK = rf"(?:https?://)?(?:\w+\.)?arxiv\.org/(?:abs|pdf|html)/({ARXIV_ID})(?:\.pdf)?/?(?:[?#]\S*)?"
STAND_IN_STARTS = ("doi:10.", "arXiv:")

_ARXIV_DOI = "10.48550/arxiv."  # arXiv gives every paper one


def arxiv_doi(arxiv_id: str) -> str:
    return _ARXIV_DOI + re.sub(r"v\d+$", "", arxiv_id.lower())


def is_arxiv_doi(doi: str) -> bool:
    return doi.startswith(_ARXIV_DOI)


def arxiv_id_of(record: Record) -> str:
    """From its link, which may name a version, or else its DOI. Empty if it has none."""
    if linked := re.fullmatch(ARXIV_LINK, record.url, re.IGNORECASE):
        return linked[1]
    return record.doi.removeprefix(_ARXIV_DOI) if is_arxiv_doi(record.doi) else ""


def stand_in_title(doi: str) -> str:
    return f"arXiv:{doi.removeprefix(_ARXIV_DOI)}" if is_arxiv_doi(doi) else f"doi:{doi}"


def is_stand_in(title: str) -> bool:
    return title.startswith(STAND_IN_STARTS) and " " not in title


def lacks(record: Record, field: str) -> bool:
    return is_stand_in(record.title) if field == "title" else not getattr(record, field)
