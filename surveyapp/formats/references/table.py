"""Tables of papers: our own columns, and those of the digital libraries."""

import re
from collections.abc import Iterator

from surveyapp.errors import BadFile, Problem
from surveyapp.formats.references.entries import Entry, without_markup, year_in
from surveyapp.formats.references.latex import plain_text
from surveyapp.formats.references.names import split_glued_names, split_names
from surveyapp.formats.tables import Row, Table, column_key, read_table, whole_number
from surveyapp.paper.matching import normal_doi

# For each field, the first of these columns that has a value counts.
COLUMNS = {
    "title": ("title", "document title", "article title", "item title", "paper title", "primary title", "TI", "paper"),
    "authors": ("author full names", "AF", "authors", "author", "author(s)", "author names", "AU"),
    "date": ("year", "publication year", "pub year", "PY", "date", "publication date", "early access date", "EA"),
    "venue": (
        *("venue", "source title", "publication title", "booktitle", "journal", "journal/book", "conference"),
        *("conference name", "proceedings title", "publication", "SO", "source"),
    ),
    "doi": ("doi", "item doi", "DI", "doi link"),
    "url": ("url", "article url", "link", "pdf link"),
    "abstract": ("abstract", "abstract note", "AB"),
    "submission_id": ("submission id", "submission number"),
    "decision": ("decision",),
    "tags": ("tags", "tag", "manual tags"),
}
# A column that only this library's export has.
_LIBRARIES = {
    "IEEE Xplore": ("document identifier", "date added to xplore"),
    "Scopus": ("EID",),
    "Web of Science": ("UT", "UT (unique WOS ID)"),
    "Springer": ("item doi",),
    "Zotero": ("abstract note",),
    "Publish or Perish": ("GSRank",),
}
_FRONT_MATTER = re.compile(
    r"\[?(?:table of contents|author index|(?:front|back) (?:cover|matter)|title page(?: i+)?|copyright \w+)\]?",
    re.IGNORECASE,
)
_MISSING = {"na", "n/a", "#n/a", "null", "nan", "none", "-", "[no abstract available]"}


def has_header(text: str) -> bool:
    """Whether one of the first lines names a title column among others."""
    titles = {column_key(name) for name in COLUMNS["title"]}
    rows = (re.split("[,;\t]", line) for line in text[:10_000].split("\n")[:10] if "=" not in line and line[:1] != "%")
    return any(len(cells) > 1 and titles & set(map(column_key, cells)) for cells in rows)


def read(data: bytes) -> tuple[str, Iterator[Entry]]:
    """The table's kind in words, and its entries."""
    table = read_table(data, [name for names in COLUMNS.values() for name in names], skip_bad_rows=True)
    columns = {
        field: [column for name in names if (column := table.column(name)) is not None]
        for field, names in COLUMNS.items()
    }
    if not columns["title"]:
        found = ", ".join(f"“{name[:40]}”" for name in table.header[:8])
        message = (
            f"There is no column named “title”; found {found}. A table needs that column, and may have authors, year, "
            "venue, doi, url, abstract, submission_id, decision and tags. BibTeX, RIS, CSL-JSON, DBLP JSON, "
            "EndNote XML and PubMed files work too."
        )
        raise BadFile([Problem(table.header_line, message)])
    library = next((name for name, marks in _LIBRARIES.items() if table.column(*marks) is not None), "")
    if len(columns["venue"]) > 1 and (source := table.column("source")) is not None:
        columns["venue"].remove(source)  # beside a venue, it names the database
    return f"{library} table" if library else "a table", _entries(table, columns, library)


def _entries(table: Table, columns: dict[str, list[int]], library: str) -> Iterator[Entry]:
    for problem in table.problems:
        yield Entry(problem.line, unreadable=problem.message[0].lower() + problem.message[1:].rstrip("."))
    for row in table.rows:
        entry = _entry(row, columns, split_glued=library == "Springer")
        if row.overflow:
            _check_shift(entry, row, columns, warn=not library)
        if library:
            entry.title, entry.abstract = _without_formulas(entry.title), _without_formulas(entry.abstract)
            entry = without_markup(entry)
            entry.is_volume = not entry.authors and _is_volume(entry.title, row)
        if library == "Publish or Perish" and entry.date == "0":
            entry.date = ""
        yield entry


def _entry(row: Row, columns: dict[str, list[int]], split_glued: bool) -> Entry:
    def cell(field: str) -> str:
        values = (row.cells[column] for column in columns[field])
        return next((value for value in values if value and value.lower() not in _MISSING), "")

    submission_id = cell("submission_id")
    return Entry(
        row.line,
        title=row.cells[columns["title"][0]],
        authors=(split_glued_names if split_glued else split_names)(cell("authors")),
        date=cell("date"),
        venue=cell("venue"),
        doi=cell("doi"),
        url=cell("url"),
        abstract=cell("abstract"),
        submission_id=str(whole_number(submission_id) or submission_id) if "." in submission_id else submission_id,
        decision=cell("decision"),
        tags=split_tags(cell("tags")),
    )


def _without_formulas(text: str) -> str:
    return plain_text(text) if text.count("$") > 1 else text


def _is_volume(title: str, row: Row) -> bool:
    """Scopus shifts its later cells, so the document type is looked for in all of them."""
    kinds = {cell.lower() for cell in row.cells} & {"conference review", "conference proceedings"}
    return bool(kinds or _FRONT_MATTER.fullmatch(title))


def split_tags(text: str) -> list[str]:
    return re.split(";" if ";" in text else ",", text)


def _check_shift(entry: Entry, row: Row, columns: dict[str, list[int]], warn: bool) -> None:
    """A row longer than the header has a cell that fell apart. A sound year or DOI after the title clears it."""
    checks = [(column, year_in) for column in columns["date"]] + [(column, normal_doi) for column in columns["doi"]]
    if not any(column > columns["title"][0] and check(row.cells[column]) for column, check in checks):
        entry.unreadable = "it has more cells than the header. Put quotes around a cell that holds a comma or semicolon"
    elif warn:
        entry.warning = "This row has more cells than the header. Its title is in place; check its other values."
