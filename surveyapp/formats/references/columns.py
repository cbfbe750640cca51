"""Which column of a table of papers holds which field: by its name, unless a person says otherwise."""

from collections import Counter
from collections.abc import Iterable, Sequence

from surveyapp.errors import BadFile, Problem, Refused
from surveyapp.formats.tables import Table, column_key

# For each field, the first of these columns that has a value counts.
COLUMNS = {
    "title": (
        *("title", "document title", "article title", "item title", "paper title", "primary title", "TI", "titles"),
        *("paper", "display name"),
    ),
    "authors": (
        *("author full names", "AF", "authors", "author", "author names", "AU", "contributors"),
        *("authorships.author.display_name", "authorships.raw_author_name"),
    ),
    "date": (
        *("year", "publication year", "pub year", "PY", "published year", "year published", "year of publication"),
        *("publication date year", "date", "publication date", "date of publication", "date published", "pub date"),
        *("cover date", "early access date", "EA"),
    ),
    "venue": (
        *("venue", "source title", "publication title", "booktitle", "journal", "journal/book", "journal title"),
        *("journal name", "secondary title", "container title", "publication name", "pub title"),
        *("primary_location.source.display_name", "primary_location.raw_source_name", "host_venue.display_name"),
        *("conference", "conference name", "proceedings title", "publication", "SO", "conference title", "source"),
    ),
    "doi": ("doi", "item doi", "DI", "doi link", "doi url", "digital object identifier"),
    "url": ("url", "article url", "link", "pdf link", "full text link", "primary_location.landing_page_url"),
    "abstract": ("abstract", "abstract note", "AB"),
    "volume": ("volume", "journal volume", "vol", "VL", "biblio.volume"),
    "pages": ("pages", "pagination", "start page", "page start", "first page", "BP", "biblio.first_page"),
    "submission_id": ("submission id", "submission number"),
    "decision": ("decision",),
    "tags": ("tags", "tag", "manual tags"),
}
_ASIDES = {
    "last_page": ("end page", "page end", "last page", "EP", "biblio.last_page"),
    "editors": ("editors", "editor", "book editors", "BE"),
    "kind": ("document type", "item type", "content type", "publication type", "type", "entry type", "DT"),
}
# A column that only this library's export has.
_LIBRARIES = {
    "IEEE Xplore": ("document identifier", "date added to xplore"),
    "Scopus": ("EID",),
    "Web of Science": ("UT", "UT (unique WOS ID)"),
    "Springer": ("item doi",),
    "Zotero": ("abstract note",),
    "Publish or Perish": ("GSRank",),
    "OpenAlex": ("authorships.author.display_name", "primary_location.source.display_name"),
    "Covidence": ("covidence #",),
    "Embase": ("emtree drug index terms", "emtree medical index terms", "embase accession id", "embase link"),
    "ERIC": ("publication date year", "eric number"),
}

IGNORE = "ignore"
FIELDS = {"year" if field == "date" else field: field for field in COLUMNS}  # by the word that people use

Choices = Sequence[Sequence[str]]  # pairs of a column and one of FIELDS or IGNORE. No column leaves the field empty


class WrongColumns(BadFile):
    """A table that another choice of columns may make readable."""

    def __init__(self, problems: Iterable[Problem], columns: Sequence[str]) -> None:
        super().__init__(problems)
        self.columns = list(columns)


def check_choices(choices: Choices) -> None:
    for _, meaning in choices:
        if meaning not in FIELDS and meaning != IGNORE:
            raise Refused(f"A column cannot be read as “{meaning[:40]}”. Choose from {', '.join(FIELDS)} or {IGNORE}.")


def labels_of(table: Table) -> list[str]:
    """A name of its own for every column, also where the header leaves one out or repeats it."""
    seen = Counter[str]()
    labels = []
    for number, written in enumerate(table.header, 1):
        name = " ".join(written.split())[:200]
        seen[name] += 1
        labels.append(name if name and seen[name] == 1 else f"{name} (column {number})".strip())
    return labels


def library_of(table: Table) -> str:
    return next((name for name, marks in _LIBRARIES.items() if table.column(*marks) is not None), "")


def places_in(table: Table, choices: Choices) -> dict[str, list[str]]:
    """For each field, the labels of its columns, best first. Without a column of titles, "title" has none."""
    labels, library = labels_of(table), library_of(table)
    by_key = {column_key(name): label for name, label in reversed(list(zip(table.header, labels, strict=True)))}
    stated = [(_label(column, labels, by_key) if column else "", meaning) for column, meaning in choices]
    taken = {label for label, _ in stated}
    names = COLUMNS | _ASIDES | ({"abstract": ("abstract", "description")} if library == "ERIC" else {})
    places = {
        field: [label for name in known if (label := by_key.get(column_key(name))) and label not in taken]
        for field, known in names.items()
    }
    del places["title"][1:]  # beside a title, "Paper" is its number
    if len(places["venue"]) > 1 and (source := by_key.get("source", "")) in places["venue"]:
        places["venue"].remove(source)  # beside a venue, it names the database
        if library == "Embase":
            places["venue"].insert(int("sourcetitle" in by_key), source)
    for meaning, field in FIELDS.items():
        if chosen := [label for label, given in stated if given == meaning]:
            places[field] = list(filter(None, chosen))
    return places


def listed(labels: Sequence[str], most: int = 8) -> str:
    return ", ".join(f"“{label[:40]}”" for label in labels[:most])


def _label(column: str, labels: list[str], by_key: dict[str, str]) -> str:
    if column in labels:
        return column
    if column_key(column) and column_key(column) in by_key:
        return by_key[column_key(column)]
    raise WrongColumns(
        [Problem(None, f"There is no column named “{column[:40]}”; found {listed(labels, 50)}.")], labels
    )
