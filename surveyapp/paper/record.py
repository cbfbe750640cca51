"""The one shape in which a paper comes out of any file."""

from dataclasses import dataclass, field

from surveyapp.errors import Problem

YEARS = range(1500, 2200)
LONGEST = {  # characters
    "title": 1000,
    "venue": 300,
    "doi": 200,
    "volume": 50,
    "pages": 50,
    "url": 2000,
    "abstract": 50_000,
    "submission_id": 50,
    "decision": 100,
    "tag": 200,
    "seed": 100,
    "reason": 200,  # for an exclusion
}


@dataclass(frozen=True, slots=True)
class Record:
    """A paper as a file describes it. Text is plain Unicode; names are written "Given Family"."""

    title: str
    line: int | None = None
    authors: tuple[str, ...] = ()
    year: int | None = None
    venue: str = ""
    doi: str = ""
    url: str = ""
    abstract: str = ""
    submission_id: str = ""
    decision: str = ""
    tags: tuple[str, ...] = ()
    volume: str = ""
    pages: str = ""  # as the file has them: "12-19", "12" or "e1042"


@dataclass
class References:
    """What a file holds. Each of its entries is either in `records` or in `skipped`."""

    format: str
    records: list[Record] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)  # about entries that were kept
    sources: dict[str, dict[str, int]] = field(
        default_factory=dict
    )  # by field, the records that each column or tag gave
    columns: list[str] = field(default_factory=list)  # all of them, if the file is a table
    encoding: str = ""  # empty for a workbook

    @property
    def entries(self) -> int:
        return len(self.records) + len(self.skipped)
