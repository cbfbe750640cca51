"""A whole report, or one of its tables, as a file."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from surveyapp.formats.counts import write_counts
from surveyapp.reports import grid_writers, latex
from surveyapp.reports.as_json import as_data
from surveyapp.reports.findings import findings
from surveyapp.reports.grid import Grid
from surveyapp.reports.scope import left_out, scope
from surveyapp.reports.tables import all_tables
from surveyapp.stats.counts import counts_of
from surveyapp.stats.report import Report

FORMAT_VERSION = 1  # of the JSON
SYNTHETIC = "Synthetic data: made up, and not findings about real papers."


@dataclass(frozen=True)
class WriteUp:
    """A report with what a reader needs around it."""

    title: str
    report: Report
    methods: str = ""
    synthetic: bool = False
    selection: Mapping[str, Any] = field(default_factory=dict)  # from imported records to included papers

    def as_data(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "survey": self.title,
            "synthetic": self.synthetic,
            **as_data(self.report),
            "selection": dict(self.selection),
            "methods": self.methods,
        }

    @property
    def scope(self) -> list[str]:
        return [*([SYNTHETIC] if self.synthetic else []), *scope(self.report)]

    @property
    def remark(self) -> str:
        """What must travel with each figure."""
        return " ".join([*(["Synthetic data."] if self.synthetic else []), *left_out(self.report)])

    @property
    def sections(self) -> list[tuple[str, Sequence[str]]]:
        sections = {
            "": [" ".join(self.scope)],
            "Findings": [str(finding) for finding in findings(self.report)],
            "Methods (draft)": [self.methods] if self.methods else [],
        }
        return [(heading, paragraphs) for heading, paragraphs in sections.items() if paragraphs]


@dataclass(frozen=True)
class FileKind:
    name: str
    extension: str
    media_type: str
    report: Callable[[WriteUp], bytes]
    table: Callable[[Grid], bytes] | None = None


def write_table(table: Grid, kind: FileKind, about: Sequence[str]) -> bytes:
    """`about` says which papers the table counts, in the formats that have room for notes."""
    assert kind.table
    return kind.table(replace(table, notes=[*table.notes, " ".join(about)]))


def _text(write_up: WriteUp) -> bytes:
    blocks = [grid_writers.wrapped(write_up.title)]
    for heading, paragraphs in write_up.sections:
        blocks += [*filter(None, [heading]), *map(grid_writers.wrapped, paragraphs)]
    return "\n\n".join([*blocks, *map(grid_writers.as_text, all_tables(write_up.report))]).rstrip().encode() + b"\n"


def _markdown(write_up: WriteUp) -> bytes:
    blocks = [f"# {grid_writers.markdown_text(write_up.title)}\n"]
    for heading, paragraphs in write_up.sections:
        blocks += [f"## {heading}\n"] if heading else []
        blocks += [f"{grid_writers.markdown_text(paragraph)}\n" for paragraph in paragraphs]
    return "\n".join([*blocks, *map(grid_writers.as_markdown, all_tables(write_up.report))]).encode()


def _latex(write_up: WriteUp) -> bytes:
    return latex.document(write_up.title, write_up.sections, all_tables(write_up.report)).encode()


def _json(write_up: WriteUp) -> bytes:
    return (json.dumps(write_up.as_data(), indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()


def _xlsx(write_up: WriteUp) -> bytes:
    return grid_writers.as_xlsx(all_tables(write_up.report), [write_up.title, *write_up.scope])


def _counts(write_up: WriteUp) -> bytes:
    """The counts format holds only verdicts. A survey without any gets its first table."""
    if not write_up.report.criteria and (tables := all_tables(write_up.report)):
        return grid_writers.as_csv(tables[0])
    return write_counts(counts_of(write_up.report))


_SPREADSHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
KINDS: Mapping[str, FileKind] = {
    "text": FileKind("Text", "txt", "text/plain; charset=utf-8", _text),
    "json": FileKind("JSON", "json", "application/json", _json),
    "csv": FileKind("CSV", "csv", "text/csv; charset=utf-8", _counts, grid_writers.as_csv),
    "xlsx": FileKind("XLSX", "xlsx", _SPREADSHEET, _xlsx, lambda table: grid_writers.as_xlsx([table])),
    "markdown": FileKind(
        "Markdown",
        "md",
        "text/markdown; charset=utf-8",
        _markdown,
        lambda table: grid_writers.as_markdown(table).encode(),
    ),
    "latex": FileKind(
        "LaTeX", "tex", "application/x-tex; charset=utf-8", _latex, lambda table: latex.as_latex(table).encode()
    ),
}
