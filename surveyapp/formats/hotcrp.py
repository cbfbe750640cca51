"""HotCRP's exports: papers as JSON, alone or in a ZIP with their PDFs, and its CSV files of papers and people."""

import json
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from surveyapp.errors import BadFile, Problem
from surveyapp.formats import files
from surveyapp.formats.hotcrp_conflicts import are_withheld, author_addresses, is_address, writes_none_as_empty
from surveyapp.formats.references.entries import Entry, collect
from surveyapp.formats.references.names import bare, listed_names, split_names
from surveyapp.formats.tables import Row, Table, read_table, whole_number
from surveyapp.formats.workbooks import is_workbook
from surveyapp.paper.decisions import decision_from
from surveyapp.paper.record import References
from surveyapp.text import tidy

MAX_ZIP_BYTES = 20_000 * files.MB
LONGEST_NAME = 254
LIST_FORMAT = "HotCRP data.csv"

_COLUMNS = ("id", "title", "status", "paper", "email", "roles", "conflicttype", "given_name", "first", "affiliation")
_LEFT_OUT = {"withdrawn": "withdrawn", "draft": "draft", "not ready": "draft", "no submission": "draft"}
_ON_THE_COMMITTEE = {"pc", "unlistedpc", "chair"}
_NO_CONFLICTS = "{}. Unless they are already here, import pcconflicts.csv and authors.csv before you assign."
_WITHHELD = "HotCRP hid the conflicts of #{}, “{}”, from the exporter. Ask the paper’s administrator for their export."
_EXPECTED = "Choose HotCRP’s JSON, its JSON with attachments, data.csv, pcinfo.csv, pcconflicts.csv or authors.csv."


class Person(NamedTuple):
    email: str
    name: str
    is_chair: bool = False


class Conflict(NamedTuple):
    submission_id: str
    title: str
    person: Person
    line: int | None = None


class Attachment(NamedTuple):
    submission_id: str
    is_final: bool
    entry: str  # its name in the ZIP file
    sha256: str = ""  # if it is known without reading it


@dataclass
class Export:
    """`references.skipped` holds the entries that are faulty; `left_out`, those that are not submissions."""

    references: References
    left_out: Counter[str] = field(default_factory=Counter)  # draft, withdrawn or hidden
    withdrawn: list[str] = field(default_factory=list)  # their ids
    people: list[Person] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    archive: zipfile.ZipFile | None = None
    authors: list[Conflict] = field(default_factory=list)  # and contacts; unlike `conflicts`, not of the committee
    disabled: list[str] = field(default_factory=list)  # addresses of committee members, who are not in `people`


def is_hotcrp(file: IO[bytes]) -> bool:
    """Tells HotCRP's files from other lists of papers. It leaves the file at its start."""
    try:
        start = file.read(65_536)
        if files.is_zip(start):
            return bool(_json_entries(files.open_zip(file, MAX_ZIP_BYTES)))
        sample = files.decode(start[: len(start) // 4 * 4] if len(start) == 65_536 else start)
        if _is_json(sample):
            return bool(re.search(r'"pid"\s*:\s*(\d|"\d+")', sample))
        table = read_table(sample.encode(), _COLUMNS, skip_bad_rows=True)
        return bool(_people_reader(table)) or _is_list(table)
    except BadFile:
        return False
    finally:
        file.seek(0)


def read(file: IO[bytes]) -> Export:
    """The file must stay open while attachments are read from `archive`."""
    is_zip = files.is_zip(file.read(4))
    file.seek(0)
    if is_zip and (names := _json_entries(archive := files.open_zip(file, MAX_ZIP_BYTES))):
        if len(names) > 1:
            raise BadFile("The ZIP file holds several exports. Import one at a time.")
        export = _read_json(files.decode(files.read_entry(archive, names[0])), posixpath.dirname(names[0]))
        export.archive, export.references.format = archive, "HotCRP ZIP"
        return export
    file.seek(0)
    data = files.read_limited(file)
    if not is_zip and _is_json(decoded := files.decode(data)):
        return _read_json(decoded, "")
    if is_zip and not is_workbook(data):
        raise BadFile(f"The ZIP file has no file whose name ends in data.json. {_EXPECTED}")
    table = read_table(data, _COLUMNS)
    if not table.rows:
        raise BadFile("The file has a header but no rows.")
    return (_people_reader(table) or _read_list)(table)


def _is_list(table: Table) -> bool:
    """People's own sheets may start with the same three columns, but have editions, or statuses of their own."""
    if [table.column(name) for name in ("id", "title", "status")] != [0, 1, 2]:
        return False
    statuses = {row.get(2).lower() for row in table.rows}
    is_known = any(re.search(r"\baccept|reject|^submitted$", status) or status in _LEFT_OUT for status in statuses)
    return is_known and table.column("year", "venue", "doi") is None


def _is_json(content: str) -> bool:
    return content.lstrip()[:1] in ("[", "{")


def _json_entries(archive: zipfile.ZipFile) -> list[str]:
    names = (name for name in archive.namelist() if not posixpath.basename(name).startswith("._"))  # macOS adds these
    return [name for name in names if name.endswith("data.json")]


def _read_json(content: str, folder: str) -> Export:
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        raise BadFile([Problem(error.lineno, f"This is not valid JSON: {error.msg}. Download it again.")]) from None
    except (RecursionError, ValueError):
        raise BadFile(f"This JSON cannot be read. {_EXPECTED}") from None
    return read_papers(_papers_in(document), folder)


def read_papers(papers: list[Any], folder: str = "") -> Export:
    if not any(isinstance(paper, dict) and "pid" in paper for paper in papers):
        raise BadFile(f"The JSON holds no paper with a “pid”. {_EXPECTED}")
    export = Export(References(""))
    references = collect("HotCRP JSON", _once_each(_json_papers(papers, folder, export)))
    references.skipped += export.references.skipped
    export.references = references
    kept = {record.submission_id for record in export.references.records}
    export.conflicts = [conflict for conflict in export.conflicts if conflict.submission_id in kept]
    export.authors = [author for author in export.authors if author.submission_id in kept]
    export.attachments = [attachment for attachment in export.attachments if attachment.submission_id in kept]
    if kept and not any(isinstance(paper, dict) and "pc_conflicts" in paper for paper in papers):
        export.references.warnings.append(Problem(None, _NO_CONFLICTS.format("This file names no conflicts")))
    return export


def _papers_in(document: Any) -> list[Any]:
    """A download is a list, or one bare paper. HotCRP's API wraps either in an object."""
    if isinstance(document, dict) and "ok" in document:
        if not document["ok"]:
            said = " ".join(re.sub(r"^<\d>", "", _text(each, "message")) for each in _items(document, "message_list"))
            raise BadFile(f"This is HotCRP’s refusal, and holds no papers: “{tidy(said)[:200] or 'no reason given'}”.")
        document = document.get("papers", document.get("paper"))
    return document if isinstance(document, list) else [document]


def _json_papers(papers: list[Any], folder: str, export: Export) -> Iterator[Entry]:
    none_is_empty = writes_none_as_empty(papers)
    for place, paper in enumerate(papers, 1):
        number = whole_number(str(paper.get("pid"))) if isinstance(paper, dict) else None
        if number is None:
            yield Entry(None, unreadable=f"item {place} has no number as its “pid”")
            continue
        pid, status = str(number), _text(paper, "status")
        flag = next((name for name in ("withdrawn", "draft") if paper.get(name) is True), status)
        if "error" in paper and "title" not in paper:
            export.left_out["hidden"] += 1
        elif _leave_out(export, pid, flag):
            continue
        elif are_withheld(paper, none_is_empty):
            text = _WITHHELD.format(pid, tidy(_text(paper, "title"))[:200])
            export.references.skipped.append(Problem(None, text))
        else:
            yield _json_paper(paper, pid, folder, export)


def _json_paper(paper: dict[str, Any], pid: str, folder: str, export: Export) -> Entry:
    title = tidy(_text(paper, "title"))
    conflicts = paper.get("pc_conflicts") or []  # PHP writes an empty table as []
    # Taking in a paper without all its conflicts could show it to one of its authors.
    if not isinstance(conflicts, dict | list) or not all(is_address(address) for address in conflicts):
        return Entry(None, unreadable=f"the “pc_conflicts” of #{pid} are not all e-mail addresses")
    if not title:
        return Entry(None, unreadable=f"#{pid} has no title")
    export.conflicts += [Conflict(pid, title, Person(address.strip().lower(), "")) for address in conflicts]
    export.authors += [Conflict(pid, title, Person(address, "")) for address in author_addresses(paper)]
    for key in ("submission", "final"):
        if name := _text(paper.get(key), "content_file"):
            export.attachments.append(Attachment(pid, key == "final", posixpath.join(folder, name)))
    return Entry(
        None,
        title=title,
        authors=[name for author in _items(paper, "authors") for name in _author(author)],
        abstract=_text(paper, "abstract"),
        submission_id=pid,
        decision=decision_from(_text(paper, "decision"), _text(paper, "status")),
        tags=[topic for topic in _items(paper, "topics") if isinstance(topic, str)],
    )


def _text(item: Any, *keys: str) -> str:
    values = (item.get(key) for key in keys) if isinstance(item, dict) else ()
    return next((value for value in values if isinstance(value, str)), "")


def _items(item: dict[str, Any], key: str) -> list[Any]:
    value = item.get(key)
    return list(value) if isinstance(value, list | dict) else []


def _author(author: Any) -> list[str]:
    return listed_names([author]) if isinstance(author, str) else [bare(_name(author))]


def _name(author: Any) -> str:
    return f"{_text(author, 'given_name', 'first')} {_text(author, 'family_name', 'last')}".strip()


def _leave_out(export: Export, pid: str, status: str) -> bool:
    if reason := _LEFT_OUT.get(status.strip().lower()):
        export.left_out[reason] += 1
        export.withdrawn += [pid] if reason == "withdrawn" else []
    return bool(reason)


def _once_each(entries: Iterator[Entry]) -> Iterator[Entry]:
    titles: dict[str, str] = {}
    for entry in entries:
        if entry.submission_id and titles.setdefault(entry.submission_id, entry.title) != entry.title:
            problem = f"Two papers have the id {entry.submission_id}. Import each HotCRP site’s export by itself."
            raise BadFile([Problem(entry.line, problem)])
        yield entry


def _read_list(table: Table) -> Export:
    if table.column("id") is None or table.column("title") is None:
        raise BadFile([Problem(table.header_line, f"The header is not one of HotCRP’s. {_EXPECTED}")])
    export = Export(References(""))

    def entries() -> Iterator[Entry]:
        for row in table.rows:
            written, status = row.get(table.column("id")), row.get(table.column("status"))
            if written.upper() == "N/A":  # a heading
                continue
            if (pid := _paper_number(written)) is None or row.overflow:
                why = "it has more cells than the header" if pid else f"the ID “{written[:20]}” is not a number"
                yield Entry(row.line, unreadable=why)
            elif not _leave_out(export, pid, status):
                yield Entry(
                    row.line,
                    title=row.get(table.column("title")),
                    authors=split_names(row.get(table.column("authors"))),
                    abstract=row.get(table.column("abstract")),
                    submission_id=pid,
                    decision=decision_from(row.get(table.column("decision")) or status),
                    tags=re.split(r"[;\n]", row.get(table.column("topics"))),
                )

    export.references = collect(LIST_FORMAT, _once_each(entries()))
    export.references.warnings.append(Problem(None, _NO_CONFLICTS.format("data.csv brings no conflicts")))
    return export


def _paper_number(cell: str) -> str | None:
    number = whole_number(cell.removeprefix("#"))
    return None if number is None else str(number)


def _people_reader(table: Table) -> Callable[[Table], Export] | None:
    if table.column("email") is None:
        return None
    if table.column("paper") is not None and table.column("conflicttype") is not None:
        return _read_conflicts
    if table.column("roles") is not None:
        return _read_committee
    of_authors = [("paper",), ("title",), ("given_name", "first"), ("affiliation",)]
    return _read_authors if all(table.column(*names) is not None for names in of_authors) else None


def _person(table: Table, row: Row, problems: list[Problem]) -> Person:
    email = row.get(table.column("email"))
    if not is_address(email):
        problems.append(Problem(row.line, f"“{tidy(email)[:60]}” is not an e-mail address."))
    elif row.overflow:
        problems.append(Problem(row.line, "The row has more cells than the header. Put a cell with a comma in quotes."))
    name = f"{row.get(table.column('given_name', 'first'))} {row.get(table.column('family_name', 'last'))}"
    return Person(email.lower(), tidy(name)[:LONGEST_NAME])


def _read_committee(table: Table) -> Export:
    export = Export(References("HotCRP pcinfo.csv"))
    for row in table.rows:
        problems: list[Problem] = []
        person, roles = _person(table, row, problems), re.findall(r"\w+", row.get(table.column("roles")).lower())
        if not problems and _ON_THE_COMMITTEE.isdisjoint(roles):
            problems.append(Problem(row.line, f"{person.email} has none of the roles “pc”, “unlistedpc” and “chair”."))
        elif not problems and row.get(table.column("disabled")).lower() not in ("", "no", "false", "0"):
            problems.append(Problem(row.line, f"{person.email} is disabled in HotCRP."))
            export.disabled.append(person.email)
        export.references.skipped += problems
        export.people += [] if problems else [person._replace(is_chair="chair" in roles)]
    return export


def _read_conflicts(table: Table) -> Export:
    return Export(References("HotCRP pcconflicts.csv"), conflicts=_conflicts_in(table, table.rows))


def _read_authors(table: Table) -> Export:
    """HotCRP lets an author go without an address, or with any text in its place."""
    rows = [row for row in table.rows if row.overflow or "@" in row.get(table.column("email"))]
    return Export(References("HotCRP authors.csv"), authors=_conflicts_in(table, rows))


def _conflicts_in(table: Table, rows: list[Row]) -> list[Conflict]:
    """A conflict that is skipped could go unnoticed, so any faulty row refuses the file."""
    conflicts, problems = [], list[Problem]()
    for row in rows:
        person, written = _person(table, row, problems), row.get(table.column("paper"))
        if (pid := _paper_number(written)) is None:
            problems.append(Problem(row.line, f"The paper “{written[:20]}” is not a number."))
        else:
            conflicts.append(Conflict(pid, row.get(table.column("title")), person, row.line))
    if problems:
        raise BadFile(problems)
    return conflicts
