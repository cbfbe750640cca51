"""The ways in which the product says no. Pages, the API and commands each map these to their own form, once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any


class Refused(Exception):
    """The request cannot be carried out. The message gives the reason and the next step."""

    status = 400  # over HTTP


class Forbidden(Refused):
    """The person may see the thing, but not do this to it."""

    status = 403


class SecondFactorNeeded(Forbidden):
    """A survey requires a second factor, and the request did not come with one."""


class Gone(Refused):
    """Something that a form names is not there, or not the person's to see. Unlike Http404, it keeps the form."""

    status = 404


class Busy(Refused):
    """Too much of this is going on already. The same request will work a moment later."""

    status = 429


class Stale(Refused):
    """The write was based on a version that has since changed. `current` is what is stored now."""

    status = 409

    def __init__(self, message: str, current: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.current = dict(current or {})


@dataclass(frozen=True)
class Problem:
    """One thing wrong with a file. `line` is None when it concerns the whole file."""

    line: int | None
    message: str

    def __str__(self) -> str:
        return self.message if self.line is None else f"Line {self.line}: {self.message}"


class BadFile(Refused):
    """A file that cannot be used, with everything that is wrong with it."""

    SHOWN = 20

    def __init__(self, problems: str | Iterable[Problem]) -> None:
        self.problems = [Problem(None, problems)] if isinstance(problems, str) else list(problems)
        lines = [str(problem) for problem in self.problems[: self.SHOWN]]
        if len(self.problems) > self.SHOWN:
            lines.append(f"There are {len(self.problems) - self.SHOWN:,} more problems.")
        super().__init__("\n".join(lines))
