"""How a message points into a ratings file, and quotes from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from surveyapp.errors import Problem

_MOST_LISTED = 30


@dataclass(frozen=True)
class Question(Problem):
    """A problem that a person settles with the page's controls, or with these options of the command."""

    options: str

    def __str__(self) -> str:
        return f"{super().__str__()} The command takes {self.options}."


@dataclass(frozen=True, slots=True)
class Place:
    sheet: str  # "" where the file has only one
    line: int | None

    def problem(self, message: str, options: str = "") -> Problem:
        message = f"{message} (Sheet “{self.sheet}”)" if self.sheet else message
        return Question(self.line, message, options) if options else Problem(self.line, message)

    def __str__(self) -> str:
        return f"line {self.line} of sheet “{self.sheet}”" if self.sheet else f"line {self.line}"


def shown(value: str) -> str:
    """A value from the file, fit for a message."""
    value = " ".join(value.split())
    return f"“{value[:77]}…”" if len(value) > 80 else f"“{value}”"


def some_of(items: Sequence[str]) -> str:
    """A list that keeps a message short, whatever the size of the checklist or the file."""
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def lines_at(places: Iterable[Place]) -> str:
    """Such as "lines 2–4, 9", for places in the order of the file."""
    parts = []
    for sheet, on_sheet in groupby(places, lambda place: place.sheet):
        lines = sorted({place.line or 0 for place in on_sheet})
        runs = [[line for _, line in run] for _, run in groupby(enumerate(lines), lambda pair: pair[1] - pair[0])]
        spans = some_of([f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs])
        parts.append(f"{'line' if len(lines) == 1 else 'lines'} {spans}" + (f" of sheet “{sheet}”" if sheet else ""))
    return "; ".join(parts)
