"""Reads a file of references in any format that we know, told apart by content."""

import re
from collections.abc import Callable, Iterator

from surveyapp.errors import BadFile, Problem
from surveyapp.formats.files import check_size, decode_with_encoding
from surveyapp.formats.references import bibtex, endnote, id_lists, json_lists, table, tagged, unknown
from surveyapp.formats.references.columns import Choices, WrongColumns
from surveyapp.formats.references.entries import Entry, collect
from surveyapp.formats.workbooks import is_workbook
from surveyapp.paper.record import References

_Reader = Callable[[str], Iterator[Entry]]

_BY_FIRST_ENTRY: tuple[tuple[str, re.Pattern[str], _Reader], ...] = (
    ("BibTeX", bibtex.START, bibtex.read),
    ("RIS", tagged.RIS_START, tagged.read_ris),
    ("EndNote tagged", tagged.ENDNOTE_START, tagged.read_endnote),
    ("PubMed", tagged.PUBMED_START, tagged.read_pubmed),
    ("ERIC", tagged.ERIC_START, tagged.read_eric),
    ("Web of Science text", tagged.WEB_OF_SCIENCE_START, tagged.read_web_of_science),
)
_LEADING_COMMENTS = re.compile(r"\A(?:\s*+//.*+)+")
_FIRST_ENTRY_WITHIN = 2_000_000  # characters after any blank lines, so that a large table is not searched whole
_XML_START = re.compile(r"\s*<(?:[?!]|[a-zA-Z][\w:.-]*(?:\s+[\w:.-]+=|\s*>\s*<)|(?i:xml|html|records))")


def read_references(data: bytes, columns: Choices = ()) -> References:
    """The file's records, with its bad entries in `skipped`. Raises `BadFile` only when nothing can be used.

    `columns` says what columns of a table mean, where their names do not.
    """
    check_size(len(data))
    text, encoding = ("", "") if is_workbook(data) else decode_with_encoding(data)
    if text.startswith("```"):  # copied from a web page or a chat, fences and all
        text = re.sub(r"^```\w*$", "", text, flags=re.MULTILINE)
        data = text.encode()
    found = _read_text(text) or _read_table(data, text, columns)
    if columns and not found.columns:
        raise BadFile(f"The file is {found.format}, which has no columns to choose from.")
    if not found.entries:
        raise BadFile("The file holds no papers.")
    found.encoding = encoding
    found.skipped.sort(key=lambda problem: problem.line or 0)
    if not found.records:
        problems = [Problem(None, f"No record of the file, read as {found.format}, can be used."), *found.skipped]
        raise WrongColumns(problems, found.columns) if found.columns else BadFile(problems)
    return found


def _read_text(text: str) -> References | None:
    """None for text that can only be a table."""
    text = _LEADING_COMMENTS.sub(lambda comments: "\n" * comments[0].count("\n"), text.replace("\xa0", " "))
    if json_lists.START.match(text):
        dialect = json_lists.dialect_of(text)
        found = collect(dialect.name, dialect.read(text))
        if shortfall := dialect.shortfall(text, found.entries):
            found.warnings.insert(0, Problem(None, shortfall))
        return found
    if id_lists.is_list(text):
        return collect(id_lists.NAME, id_lists.read(text))
    if _XML_START.match(text):
        if not endnote.START.search(text):
            raise BadFile(unknown.XML)
        return collect("EndNote XML", endnote.read(text))
    end = len(text) - len(text.lstrip()) + _FIRST_ENTRY_WITHIN
    begin = text.rfind("\n", 0, end - _FIRST_ENTRY_WITHIN) + 1
    starts = [
        (at.start(), name, read) for name, start, read in _BY_FIRST_ENTRY if (at := start.search(text, begin, end))
    ]
    if not starts or table.has_header(text[: min(starts)[0]]):  # a cell may hold a whole BibTeX entry
        return None
    _, name, read = min(starts)
    return collect(name, read(text))


def _read_table(data: bytes, text: str, columns: Choices) -> References:
    papers = table.PaperTable(data, columns, text)
    found = collect(papers.format, papers.entries())
    found.columns = papers.labels
    return found
