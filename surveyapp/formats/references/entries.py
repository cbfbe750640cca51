"""What every reader yields, and the checks that turn it into a record."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from surveyapp.errors import Problem
from surveyapp.formats.files import check_records
from surveyapp.formats.references.markup import plain
from surveyapp.paper.matching import normal_doi
from surveyapp.paper.record import LONGEST, YEARS, Record, References
from surveyapp.text import tidy

_YEAR = re.compile(r"(?<!\d)(\d{4})(?:[01]\d[0-3]\d)?(?!\d)")
_GROUPED_YEAR = re.compile(r"([12])[,.' ’](\d{3})(?:[.,]0+)?")  # a spreadsheet's thousands separator


@dataclass(slots=True)
class Entry:
    """One entry of a file, with its values unchecked."""

    line: int | None
    title: str = ""
    authors: Sequence[str] = ()
    date: str = ""
    venue: str = ""
    doi: str = ""
    url: str = ""
    abstract: str = ""
    submission_id: str = ""
    decision: str = ""
    tags: Sequence[str] = ()
    is_volume: bool = False
    unreadable: str = ""  # why
    warning: str = ""
    volume: str = ""
    pages: str = ""
    sources: dict[str, str] = field(default_factory=dict)  # for each field, the column or tag that gave it


class LineCounter:
    """The line numbers of positions in a text, asked for in rising order."""

    def __init__(self, text: str) -> None:
        self._text, self._position, self._line = text, 0, 1

    def at(self, position: int) -> int:
        self._line += self._text.count("\n", self._position, position)
        self._position = position
        return self._line


def collect(format_name: str, entries: Iterable[Entry]) -> References:
    found = References(format_name)
    line = None
    for number, entry in enumerate(entries, 1):
        check_records(number)
        title = tidy(entry.title)
        place = f"Record {number:,}: " if line and entry.line == line else ""  # XML and JSON may be all on one line
        line = entry.line
        if reason := _reason_to_skip(entry, title):
            found.skipped.append(Problem(line, place + reason))
            continue
        record, warnings = _record(entry, title)
        found.records.append(record)
        _count_sources(found, entry, record)
        found.warnings += [Problem(line, place + warning) for warning in warnings]
    return found


def without_markup(entry: Entry) -> Entry:
    return replace(entry, title=plain(entry.title), venue=plain(entry.venue), abstract=plain(entry.abstract))


def without_full_stop(title: str) -> str:
    """DBLP and PubMed add a full stop to every title."""
    title = title.strip()
    return title if re.search(r"\.\w?\.$", title[-3:]) else title.removesuffix(".")


def year_in(text: str) -> int | None:
    if grouped := _GROUPED_YEAR.fullmatch(text):
        text = grouped[1] + grouped[2]
    return next((int(digits) for digits in _YEAR.findall(text) if int(digits) in YEARS), None)


def _count_sources(found: References, entry: Entry, record: Record) -> None:
    sources = {"doi": entry.sources.get("url", "")} | entry.sources  # a link may hold the DOI
    for name, source in sources.items():
        name = "year" if name == "date" else name
        if source and getattr(record, name):
            counts = found.sources.setdefault(name, {})
            counts[source] = counts.get(source, 0) + 1


def _reason_to_skip(entry: Entry, title: str) -> str:
    if entry.unreadable:
        return f"This entry cannot be read: {tidy(entry.unreadable)}."
    if entry.is_volume:
        return f"{_quoted(title) if title else 'This'} is a whole volume or its front matter, not a paper."
    if not title:
        return "This entry has no title."
    for name, value in (("title", title), ("submission_id", entry.submission_id)):
        if len(value) > LONGEST[name]:
            return f"The {name.replace('_', ' ')} {_quoted(value)} is longer than {LONGEST[name]:,} characters."
    return ""


def _record(entry: Entry, title: str) -> tuple[Record, list[str]]:
    warnings = [entry.warning] if entry.warning else []

    def fitted(name: str, value: str) -> str:
        value = tidy(value)
        if len(value) > LONGEST[name]:
            warnings.append(f"The {name} {_quoted(value)} is cut to {LONGEST[name]:,} characters.")
        return value[: LONGEST[name]]

    date, written_doi, url = tidy(entry.date), tidy(entry.doi), tidy(entry.url).replace(" ", "%20")
    year = year_in(date)
    if date and year is None:
        warnings.append(f"{_quoted(date)} is not a year such as 2015, so the year is left empty.")
    doi = normal_doi(written_doi) or (normal_doi(url) if re.search(r"//(?:dx\.)?doi\.|/doi/", url) else "")
    if len(doi) > LONGEST["doi"]:
        doi = ""
    if written_doi and not doi:
        warnings.append(f"{_quoted(written_doi)} is not a DOI such as 10.1109/SP.2015.45, so the DOI is left empty.")
    if url.startswith("www."):
        url = f"https://{url}"
    record = Record(
        line=entry.line,
        title=title,
        authors=tuple(filter(None, map(tidy, entry.authors))),
        year=year,
        venue=fitted("venue", entry.venue),
        doi=doi,
        url=url if re.match("https?://", url, re.IGNORECASE) and len(url) <= LONGEST["url"] else "",
        abstract=fitted("abstract", entry.abstract),
        submission_id=tidy(entry.submission_id),
        decision=fitted("decision", entry.decision),
        tags=tuple(dict.fromkeys(filter(None, (fitted("tag", tag) for tag in entry.tags)))),
        volume=tidy(entry.volume)[: LONGEST["volume"]],
        pages=re.sub(" ?[-–—]+ ?", "-", tidy(entry.pages))[: LONGEST["pages"]],
    )
    return record, warnings


def _quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= 80 else f"“{text[:79]}…”"
