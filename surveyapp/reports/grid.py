"""A table of results, ready for any writer: each cell has its text for people and its numbers for spreadsheets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from surveyapp import text as text_text
from surveyapp.formats import sheets
from surveyapp.reports import numbers
from surveyapp.stats.agreement import Interval
from surveyapp.stats.intervals import Estimate
from surveyapp.stats.lazy_list import list_of
from surveyapp.stats.undefined import Undefined

NO_VALUE = "–"
SHARE = ("", "share")
WITH_INTERVAL = ("", "low", "high")


@dataclass(frozen=True)
class Cell:
    main: str
    aside: str = ""  # a percentage or an interval, shown in brackets
    values: tuple[sheets.Cell, ...] = ()  # one for each of the column's parts
    reason: str = ""  # why there is no value
    strong: bool = False
    papers: Mapping[str, str] | None = None  # says which papers are behind a count
    criterion: str = ""  # the code of the criterion that the cell names
    numeric: bool = True
    axis: tuple[float, float] | None = None  # if set, a page also draws the interval between these ends

    @property
    def text(self) -> str:
        return f"{self.main} ({self.aside})" if self.aside else self.main


@dataclass(frozen=True)
class Column:
    title: str
    span: str = ""  # a heading over this column and its neighbours
    parts: tuple[str, ...] = ("",)  # the columns that it becomes in a spreadsheet
    numeric: bool = True

    @property
    def full_title(self) -> str:
        return f"{self.span}: {self.title}" if self.span else self.title


@dataclass(frozen=True)
class Grid:
    key: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    total: Sequence[Cell] = ()
    notes: Sequence[str] = field(default_factory=tuple)
    stub: int = 1  # the leading columns that name a row

    @property
    def all_rows(self) -> list[Sequence[Cell]]:
        return [*self.rows, self.total] if self.total else list(self.rows)

    @property
    def spans(self) -> list[tuple[str, int]]:
        """Each upper heading with its width in columns; empty if the table has none."""
        spans = [(span, len(list(run))) for span, run in groupby(column.span for column in self.columns)]
        return spans if any(span for span, _ in spans) else []

    @property
    def footnotes(self) -> list[str]:
        rows_of: dict[str, list[str]] = {}
        for row in self.all_rows:
            if reason := next((cell.reason for cell in row if cell.reason), ""):
                rows_of.setdefault(reason, []).append(row[0].criterion or row[0].main)
        rows_of = {reason: list(dict.fromkeys(names)) for reason, names in rows_of.items()}
        dashes = [
            f"{text_text.listing(names) if len(names) < 6 else f'{len(names):,} rows'}: {reason[0].lower()}{reason[1:]}"
            for reason, names in rows_of.items()
        ]
        return [*self.notes, *([" ".join(["A dash is an undefined value.", *dashes])] if dashes else [])]

    def panels(self, widths: Sequence[float], room: float) -> Iterator["Grid"]:
        """The table cut into pieces no wider than `room`. Each repeats the stub and keeps a span's columns together."""
        blocks: list[list[int]] = []
        for at in range(self.stub, len(self.columns)):
            if blocks and self.columns[at].span and self.columns[at].span == self.columns[at - 1].span:
                blocks[-1].append(at)
            else:
                blocks.append([at])
        stub = list(range(self.stub))
        kept = stub
        for block in blocks:
            if kept != stub and sum(widths[at] for at in kept + block) > room:
                yield self._only(kept)
                kept = stub
            kept = kept + block
        yield self._only(kept)

    def sorted_by(self, column: int, *, descending: bool) -> "Grid":
        """A count sorts by its share. Rows without a value stay last."""
        part = 1 if self.columns[column].parts == SHARE else 0

        def value(row: Sequence[Cell]) -> sheets.Cell:
            return row[column].values[part] if len(row[column].values) > part else None

        def key(row: Sequence[Cell]) -> tuple[float, str]:
            found = value(row)
            return (0, found.casefold()) if isinstance(found, str) else (found or 0, "")

        filled = sorted((row for row in self.rows if value(row) is not None), key=key, reverse=descending)
        return replace(self, rows=[*filled, *(row for row in self.rows if value(row) is None)])

    def without(self, *titles: str) -> "Grid":
        return self._only(
            [at for at, column in enumerate(self.columns) if at < self.stub or column.title not in titles]
        )

    def _only(self, kept: Sequence[int]) -> "Grid":
        return replace(
            self,
            columns=[self.columns[at] for at in kept],
            rows=list_of(lambda row: [row[at] for at in kept], self.rows),
            total=[self.total[at] for at in kept] if self.total else (),
        )


def label(title: str) -> Column:
    return Column(title, numeric=False)


def words(text: str, criterion: str = "") -> Cell:
    return Cell(" ".join(sheets.plain_text(text).split()), values=(text,), criterion=criterion, numeric=False)


def missing(value: Undefined) -> Cell:
    return Cell(NO_VALUE, reason=value.reason)


def count(value: int, papers: Mapping[str, str] | None = None) -> Cell:
    return Cell(f"{value:,}", values=(value,), papers=papers if value else None)


def share(hits: int, total: int, papers: Mapping[str, str] | None = None) -> Cell:
    if not total:
        return count(hits)
    counted = count(hits, papers)  # `replace` is too slow for thousands of cells
    return Cell(counted.main, numbers.percent(hits / total), (hits, hits / total), papers=counted.papers)


def out_of(hits: int, total: int) -> Cell:
    return Cell(f"{hits:,} of {total:,}", values=(hits, total))


def amount(value: float | Undefined) -> Cell:
    return missing(value) if isinstance(value, Undefined) else Cell(numbers.amount(value), values=(value,))


def rate(estimate: Estimate | Undefined, *, drawn: bool = False) -> Cell:
    if isinstance(estimate, Undefined):
        return missing(estimate)
    return Cell(
        numbers.percent(estimate.value),
        numbers.percent_range(estimate),
        _ends(estimate),
        axis=(0, 1) if drawn else None,
    )


def difference(estimate: Estimate | Undefined) -> Cell:
    if isinstance(estimate, Undefined):
        return missing(estimate)
    interval = f"{numbers.points(estimate.low)} to {numbers.points(estimate.high)}"
    return Cell(numbers.points(estimate.value), interval, _ends(estimate), axis=(-1, 1))


def decimal(value: float | Undefined, interval: Interval | Undefined | None = None, digits: int = 2) -> Cell:
    if isinstance(value, Undefined):
        return missing(value)
    if not interval:
        return Cell(numbers.decimal(value, digits), values=(value,))
    ends = f"{numbers.decimal(interval.low, digits)} to {numbers.decimal(interval.high, digits)}"
    return Cell(numbers.decimal(value, digits), ends, (value, interval.low, interval.high))


def p_value(p: float | Undefined, *, strong: bool = False) -> Cell:
    return missing(p) if isinstance(p, Undefined) else Cell(numbers.p_value(p), values=(p,), strong=strong)


def _ends(estimate: Estimate) -> tuple[float, float, float]:
    return estimate.value, estimate.low, estimate.high
