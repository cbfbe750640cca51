"""Formats with one tagged value on a line: RIS, PubMed's nbib and Web of Science's plain text."""

import io
import re
from collections.abc import Iterator

import rispy

from surveyapp.formats.files import check_records
from surveyapp.formats.references.entries import Entry, without_full_stop, without_markup, year_in
from surveyapp.formats.references.names import given_first

RIS_START = re.compile(r"^[ \t]*TY {1,3}- ?[A-Za-z]", re.MULTILINE)
PUBMED_START = re.compile(r"^PMID- *\d", re.MULTILINE)
WEB_OF_SCIENCE_START = re.compile(r"^PT [A-Z] *\n[A-Z]{2} ", re.MULTILINE)

_RIS_LINE = re.compile(r" ?([A-Z][A-Z0-9])(?:  -|\s{1,3}-(?=\s|$))(.*)")
_PUBMED_LINE = re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-(.*)")
_WEB_OF_SCIENCE_LINE = re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)")

_RIS_TAGS = "TY TI T1 CT BT AU A1 PY Y1 DA JF T2 JO JA J2 C3 DO DI UR AB N2 M3"
_PUBMED_TAGS = "PMID TI BTI FAU AU CN DP JT TA LID AID AB"
_WEB_OF_SCIENCE_TAGS = "PT TI AF AU PY EA SO DI AB"

_Tags = dict[str, list[str]]  # a wrapped value keeps its line ends


class _Parser(rispy.RisParser):  # type: ignore[misc]
    """Reads the named tags, the first of which starts a record, and gives each record's line.

    rispy is handed one record at a time, properly opened and closed, since it drops any other without a word.
    """

    START_TAG, END_TAG = "<", ">"

    def __init__(self, pattern: re.Pattern[str], names: str) -> None:
        tags = names.split()
        mapping = {tag: tag for tag in (self.START_TAG, *tags)}
        super().__init__(mapping=mapping, list_tags=tags, delimiter_tags_mapping={}, skip_unknown_tags=True)
        self.pattern, self.first_tag = pattern, tags[0]

    def parse_line(self, line: str) -> tuple[str | None, str]:
        if line in (self.START_TAG, self.END_TAG):
            return line, ""
        found = self.pattern.match(line)
        return (found[1], "\0" + found[2].strip()) if found else (None, "\n" + line.strip())

    def records(self, text: str) -> Iterator[tuple[int, _Tags]]:
        check_records(text.count(f"\n{self.first_tag}"))
        start, lines = 0, list[str]()
        for number, line in enumerate(io.StringIO(text + "\n"), 1):
            tag = self.parse_line(line)[0]
            if lines and tag in (self.first_tag, "ER"):
                yield start, self._tags(lines)
                lines = []
            if line.strip() and (lines or tag not in (None, "ER", "EF", "FN", "VR")):
                start = start if lines else number
                lines.append(line)
        if lines:
            yield start, self._tags(lines)

    def _tags(self, lines: list[str]) -> _Tags:
        """rispy cannot tell a wrapped value from a repeated tag, so `parse_line` marks each value with a NUL."""
        (pieces,) = self.parse_lines(iter([self.START_TAG, *lines, self.END_TAG]))
        return {tag: list(filter(None, "".join(found).split("\0"))) for tag, found in pieces.items()}


def read_ris(text: str) -> Iterator[Entry]:
    for line, tags in _Parser(_RIS_LINE, _RIS_TAGS).records(text):
        kind = _first(tags, "TY").upper()
        authors = "\n".join(tags.get("AU") or tags.get("A1", [])).splitlines()
        dates = [date for tag in ("PY", "Y1", "DA") for date in tags.get(tag, []) if date.strip("/ ")]
        entry = Entry(
            line,
            title=_first(tags, "TI", "T1", "CT") or (_first(tags, "BT") if kind in ("BOOK", "UNPB") else ""),
            authors=[given_first(name) for name in authors],
            date=next(filter(year_in, dates), dates[0] if dates else ""),
            venue=_first(tags, "JF", "T2", "JO", "BT", "JA", "J2") or (_first(tags, "C3") if kind == "CONF" else ""),
            doi=_first(tags, "DO", "DI"),
            url=re.split(r"\n|; ?(?=http)", _first(tags, "UR"))[0],
            abstract=_first(tags, "AB", "N2"),
            is_volume=kind in ("JFULL", "EDBOOK") or _first(tags, "M3").lower() == "conference review",
        )
        yield without_markup(entry)


def read_pubmed(text: str) -> Iterator[Entry]:

    for line, tags in _Parser(_PUBMED_LINE, _PUBMED_TAGS).records(text):
        identifiers = tags.get("LID", []) + tags.get("AID", [])
        yield Entry(
            line,
            title=without_full_stop(_first(tags, "TI", "BTI")),
            authors=[given_first(name) for name in tags.get("FAU") or tags.get("AU", [])] or [_first(tags, "CN")],
            date=_first(tags, "DP"),
            venue=_first(tags, "JT", "TA", "BTI"),
            doi=next((value for value in identifiers if value.endswith("[doi]")), ""),
            url=f"https://pubmed.ncbi.nlm.nih.gov/{number}/" if (number := _first(tags, "PMID")).isdigit() else "",
            abstract=_first(tags, "AB"),
        )


def read_web_of_science(text: str) -> Iterator[Entry]:
    for line, tags in _Parser(_WEB_OF_SCIENCE_LINE, _WEB_OF_SCIENCE_TAGS).records(text):
        yield Entry(
            line,
            title=_first(tags, "TI"),
            authors=[given_first(name) for name in _first(tags, "AF", "AU").splitlines()],
            date=_first(tags, "PY", "EA"),
            venue=_first(tags, "SO"),
            doi=_first(tags, "DI"),
            abstract=_first(tags, "AB"),
        )


def _first(tags: _Tags, *names: str) -> str:
    return next((tags[name][0].strip() for name in names if tags.get(name)), "")
