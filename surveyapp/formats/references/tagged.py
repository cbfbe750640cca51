"""Formats with one tagged value on a line: RIS, EndNote's tagged text, nbib and Web of Science's plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from surveyapp.formats.references.entries import Entry, without_full_stop
from surveyapp.formats.references.fields import entry_from
from surveyapp.formats.references.tagged_records import Syntax, Tags, records

RIS_START = re.compile(r"^[ \t]*(?:TY {1,3}[-–—] ?[A-Za-z]|ER  - *$)", re.MULTILINE)
ENDNOTE_START = re.compile(r"^%0 [A-Z]|^%[AT] .*\n%[A-Z0-9] ", re.MULTILINE)
PUBMED_START = re.compile(r"^(?:PMID- *\d|OWN - NLM)", re.MULTILINE)
ERIC_START = re.compile(r"^(?:OWN - ERIC|OID - E[DJ]\d)", re.MULTILINE)
WEB_OF_SCIENCE_START = re.compile(r"^PT [A-Z] *\n[A-Z][A-Z0-9] ", re.MULTILINE)


@dataclass(frozen=True)
class _Format:
    syntax: Syntax
    tags: dict[str, str]  # for each field, parted by spaces

    def entries(self, text: str) -> Iterator[tuple[Entry, Tags]]:
        places = {field: names.split() for field, names in self.tags.items()}
        wanted = {*self.syntax.once, *(tag for tags in places.values() for tag in tags)}
        for line, tags in records(text, self.syntax, wanted):
            entry = entry_from(line, places, tags.__getitem__)
            entry.url = re.split(r"\n|; ?(?=http)", entry.url)[0]
            yield entry, tags


_RIS = _Format(
    Syntax(
        re.compile(r"[ \t]?([A-Z][A-Z0-9])(?:  -|\s{1,3}[-–—](?=\s|$))(.*)"),
        once=("TY",),
        core=("TI", "T1", "AU", "A1"),
    ),
    {
        "title": "TI T1 CT",
        "authors": "AU A1",
        "date": "PY Y1 DA",
        "venue": "JF T2 JO BT JA J2 J1 C3",
        "doi": "DO DI",
        "stray_doi": "L3 M3 N1 UR L2 LK",
        "url": "UR",
        "abstract": "AB N2",
        "volume": "VL",
        "pages": "SP",
        "last_page": "EP",
        "editors": "ED A2 A3",
        "kind": "TY M3",
    },
)
_ENDNOTE = _Format(
    Syntax(re.compile(r"(%[^\s%])(?: |$)(.*)"), once=("%0", "%T")),
    {
        "title": "%T",
        "authors": "%A",
        "date": "%D %8",
        "venue": "%J %B",
        "doi": "%R",
        "stray_doi": "%U %M %1",
        "url": "%U",
        "abstract": "%X",
        "volume": "%V",
        "pages": "%P",
        "editors": "%E",
        "kind": "%0 %9",
    },
)
_NBIB = _Format(
    Syntax(re.compile(r"(?=.{4}[-–—])([A-Z]{2,4}) *[-–—](.*)"), once=("PMID", "OWN", "TI")),
    {
        "title": "TI BTI",
        "authors": "FAU AU CN",
        "date": "DP DEP",
        "venue": "JT TA BTI",
        "stray_doi": "LID AID",
        "abstract": "AB",
        "volume": "VI",
        "pages": "PG",
        "editors": "FED ED",
        "kind": "PT",
    },
)
_ERIC = _Format(_NBIB.syntax, _NBIB.tags | {"url": "LID"})
_WEB_OF_SCIENCE = _Format(
    Syntax(re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)"), once=("PT",), core=("TI", "AU")),
    {
        "title": "TI",
        "authors": "AF AU CA",
        "date": "PY EA",
        "venue": "SO CT",
        "doi": "DI",
        "abstract": "AB",
        "volume": "VL",
        "pages": "BP",
        "last_page": "EP",
        "editors": "BE",
        "kind": "DT",
    },
)


def read_ris(text: str) -> Iterator[Entry]:
    for entry, tags in _RIS.entries(text):
        kinds = {kind.upper() for kind in tags["TY"] + tags["M3"]}
        if not entry.title and tags["BT"] and kinds & {"BOOK", "UNPB"}:
            entry.title, entry.sources["title"] = tags["BT"][0], "BT"
        if entry.sources.get("venue") == "C3" and not kinds & {"CONF", "CPAPER"}:  # elsewhere it means other things
            entry.venue = ""
        if not entry.date.strip("/ "):
            entry.date = ""
        entry.is_volume |= bool(kinds & {"JFULL", "EDBOOK", "CONFERENCE REVIEW"})
        yield entry


def read_endnote(text: str) -> Iterator[Entry]:
    for entry, tags in _ENDNOTE.entries(text):
        entry.is_volume |= "Edited Book" in tags["%0"]
        yield entry


def read_pubmed(text: str) -> Iterator[Entry]:
    for entry, tags in _NBIB.entries(text):
        entry.title = without_full_stop(entry.title)
        if (number := "".join(tags["PMID"])).isdigit():
            entry.url, entry.sources["url"] = f"https://pubmed.ncbi.nlm.nih.gov/{number}/", "PMID"
        yield entry


def read_eric(text: str) -> Iterator[Entry]:
    return (entry for entry, _ in _ERIC.entries(text))


def read_web_of_science(text: str) -> Iterator[Entry]:
    return (entry for entry, _ in _WEB_OF_SCIENCE.entries(text))
