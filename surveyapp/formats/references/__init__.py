"""Reads a file of references in any format that we know, told apart by content."""

import re
from collections.abc import Callable, Iterator

from surveyapp.errors import BadFile, Problem
from surveyapp.formats.files import check_size, decode
from surveyapp.formats.references import bibtex, endnote, json_lists, table, tagged
from surveyapp.formats.references.entries import Entry, collect
from surveyapp.formats.workbooks import is_workbook
from surveyapp.paper.record import References

_Reader = Callable[[str], Iterator[Entry]]

_BY_FIRST_ENTRY: tuple[tuple[str, re.Pattern[str], _Reader], ...] = (
    ("BibTeX", bibtex.START, bibtex.read),
    ("RIS", tagged.RIS_START, tagged.read_ris),
    ("PubMed", tagged.PUBMED_START, tagged.read_pubmed),
    ("Web of Science text", tagged.WEB_OF_SCIENCE_START, tagged.read_web_of_science),
)


def read_references(data: bytes) -> References:
    """The file's records, with its bad entries in `skipped`. Raises `BadFile` only when nothing can be used."""
    check_size(len(data))
    found = collect(*_entries(data))
    if not found.entries:
        raise BadFile("The file holds no papers.")
    found.skipped.sort(key=lambda problem: problem.line or 0)
    if not found.records:
        raise BadFile([Problem(None, f"No record of the file, read as {found.format}, can be used."), *found.skipped])
    return found


def _entries(data: bytes) -> tuple[str, Iterator[Entry]]:
    if is_workbook(data):
        return table.read(data)
    text = decode(data)
    if text.startswith("```"):  # copied from a web page or a chat, fences and all
        text = re.sub(r"^```\w*$", "", text, flags=re.MULTILINE)
        data = text.encode()
    if json_lists.DBLP_START.match(text):
        return "DBLP JSON", json_lists.read_dblp(text)
    if json_lists.START.match(text):
        return "CSL-JSON", json_lists.read_csl(text)
    if re.match(r"\s*<(?:[?!]|xml|html|records)", text, re.IGNORECASE):
        if not endnote.START.search(text):
            raise BadFile("The file is a web page, or XML that is not EndNote's. Export it as BibTeX, RIS or CSV.")
        return "EndNote XML", endnote.read(text)
    starts = [(found.start(), name, read) for name, start, read in _BY_FIRST_ENTRY if (found := start.search(text))]
    if not starts or table.has_header(text[: min(starts)[0]]):  # a cell may hold a whole BibTeX entry
        return table.read(data)
    _, name, read = min(starts)
    return name, read(text)
