"""Names a file that we cannot read for what it is."""

import re
from collections.abc import Sequence

from surveyapp.errors import BadFile
from surveyapp.formats.references.entries import year_in

_ADVICE = "Export it as BibTeX, RIS or CSV."
XML = f"The file is a web page, or XML that is not EndNote's. {_ADVICE}"

_KINDS = {
    r"\A\s*\{\\rtf": "a word processor's document (RTF)",
    r"\ASQLite format": "a database, such as Zotero's or EndNote's own",
    r'\A\s*\[\s*["\[]': "JSON, but not a list of papers",
    r"^RT [A-Z].*\n(?:.*\n){0,5}(?:A1|T1) ": "RefWorks' tagged text",
    r"^<\d+>\s*\n": "Ovid's text",
    r"^Record #\d+ of \d+": "the Cochrane Library's text",
    r"\AScopus\s+EXPORT DATE": "Scopus's plain text",
    r"\A\s*1[.:] (?s:.*)\bPMID: \d": "PubMed's summary or abstract text",
    r"\\(?:bibitem|documentclass|entry\{)": "LaTeX, not the BibTeX file that it was made from",
    r"^(?:cff-version:|references:\s*\n\s*-|- +(?:id|title|type):)": "YAML",
    r"^@prefix ": "RDF",
    r"^(?:Title|Reference Type|TI): ": "text with labelled lines",
    r"^[A-Z][A-Z0-9]{1,3} {1,3}- ": "tagged text, but not RIS or nbib",
}
_FIELD_IN_EACH_ROW = re.compile(r'^"?TITLE"?[,;\t].*\n(?:.*\n){0,3}"?AUTHOR NAMES"?[,;\t]', re.MULTILINE)


def refuse_field_in_each_row(text: str) -> None:
    """It would pass for a table whose titles are "AUTHOR NAMES" and "SOURCE"."""
    if _FIELD_IN_EACH_ROW.search(text[:20_000]):
        raise BadFile("The file is Embase's CSV with a field in each row. Export it with fields by column, or as RIS.")


def refuse_other_formats(text: str) -> None:
    """For text that made no convincing table."""
    for pattern, kind in _KINDS.items():
        if re.search(pattern, text[:20_000], re.MULTILINE):
            raise BadFile(f"The file is {kind}, which cannot be imported. {_ADVICE}")


def refuse_prose(header: Sequence[str]) -> None:
    """For what passed for a header, but names no column that we know."""
    is_sentence = len(header) == 1 and len(header[0].split()) > 4
    if is_sentence or any(year_in(cell) and re.search(r"\(\d{4}\)|\d{4}\.|^\d{4}$", cell) for cell in header):
        raise BadFile(
            "The file is plain text, such as a list of references, or a table without a header. "
            f"{_ADVICE} A table needs a first row that names its columns, “title” among them."
        )
