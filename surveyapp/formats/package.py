"""Tables with their column dictionary: as a Frictionless data package in a ZIP file, or as one workbook."""

import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any, Literal

from surveyapp.errors import BadFile
from surveyapp.formats.files import open_zip, read_entry
from surveyapp.formats.sheets import Cell, Sheet, csv_cell, plain_text, write_csv, write_xlsx

FORMAT_VERSION = 2  # the latest, which has questions, gates and papers read once
DESCRIPTOR = "datapackage.json"

_READING = """\
## Reading the files

The files are UTF-8. Only an empty cell is missing. By default pandas and R take the labels `n/a` and `NA`
for missing values and `TRUE` for a truth value, so read them like this:

```python
import pandas as pd
{table} = pd.read_csv("{table}.csv", dtype=str, keep_default_na=False, na_values=[""])
```

```r
{table} <- read.csv("{table}.csv", colClasses = "character", na.strings = "", check.names = FALSE, encoding = "UTF-8")
```

Text that a spreadsheet would run as a formula, because it starts with `=`, `+`, `-` or `@`, has an apostrophe
put before it. `datapackage.json` describes every column for programs.
"""


@dataclass(frozen=True)
class Field:
    name: str
    description: str
    type: Literal["string", "integer", "number", "boolean", "datetime"] = "string"
    allowed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Resource:
    """A table. Its rows are read once, while it is written."""

    name: str
    description: str
    fields: Sequence[Field]
    rows: Iterable[Sequence[Cell]]

    @property
    def header(self) -> list[str]:
        return [each.name for each in self.fields]


@dataclass(frozen=True)
class Package:
    name: str
    title: str
    about: str  # Markdown
    resources: Sequence[Resource]
    files: Mapping[str, str | bytes] = field(default_factory=dict)  # other files, by name; a workbook takes the texts
    format_version: int = 1  # the earliest that can say what it holds
    authors: Sequence[str] = ()
    licence: str = ""  # an SPDX identifier

    @property
    def introduction(self) -> str:
        return f"{self.about.strip()}\n\nThis is an export of Second Reader, in format version {self.format_version}.\n"


def write_zip(out: IO[bytes], package: Package) -> None:
    files = {
        "README.md": _readme(package),
        DESCRIPTOR: json.dumps(_descriptor(package), indent=2) + "\n",
        **package.files,
    }
    # Level 3 takes a third of the default's time. An entry opened by its name has no real time: it is dated 1980.
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for name, content in files.items():
            with archive.open(name, "w") as file:
                file.write(content.encode() if isinstance(content, str) else content)
        for resource in package.resources:
            with archive.open(f"{resource.name}.csv", "w") as file:
                write_csv(file, resource.header, resource.rows)
        for entry in archive.infolist():
            entry.external_attr = 0o100644 << 16


def read_resource(data: bytes, name: str) -> bytes:
    """A table's CSV from a ZIP file, which need not be one of ours."""
    archive = open_zip(data)
    if DESCRIPTOR in archive.namelist():
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            if json.loads(read_entry(archive, DESCRIPTOR))["format_version"] > FORMAT_VERSION:
                raise BadFile("This export comes from a newer release. Upgrade to read it.")
    return read_entry(archive, f"{name}.csv")


def write_workbook(out: IO[bytes], package: Package) -> None:
    sheets = [Sheet(resource.name, resource.header, resource.rows) for resource in package.resources]
    sheets.append(Sheet("dictionary", ["sheet", "column", "type", "meaning", "allowed"], _dictionary(package)))
    texts = {"README": f"{package.title}\n\n{package.introduction}"}
    texts |= {name: content for name, content in package.files.items() if isinstance(content, str)}
    sheets += [Sheet(name, [name], ([line] for line in text.splitlines())) for name, text in texts.items()]
    write_xlsx(out, sheets)


def _descriptor(package: Package) -> dict[str, Any]:
    credits = {
        "contributors": [{"title": name, "role": "author"} for name in package.authors],
        "licenses": [{"name": package.licence}] if package.licence else [],
    }
    return {
        "profile": "tabular-data-package",
        "format_version": package.format_version,
        "name": package.name,
        "title": package.title,
        **{key: value for key, value in credits.items() if value},
        "resources": [
            {
                "profile": "tabular-data-resource",
                "name": resource.name,
                "path": f"{resource.name}.csv",
                "description": resource.description,
                "format": "csv",
                "mediatype": "text/csv",
                "encoding": "utf-8",
                "dialect": {"delimiter": ",", "quoteChar": '"', "doubleQuote": True, "lineTerminator": "\n"},
                "schema": {"fields": [_field(each) for each in resource.fields], "missingValues": [""]},
            }
            for resource in package.resources
        ],
    }


def _field(column: Field) -> dict[str, Any]:
    described: dict[str, Any] = {"name": csv_cell(column.name), "type": column.type, "description": column.description}
    if column.allowed:
        described["constraints"] = {"enum": [csv_cell(value) for value in column.allowed]}
    return described


def _dictionary(package: Package) -> Iterator[list[Cell]]:
    for resource in package.resources:
        for each in resource.fields:
            yield [resource.name, each.name, each.type, each.description, ", ".join(each.allowed)]


def _readme(package: Package) -> str:
    parts = [f"# {_inline(package.title)}\n", package.introduction, _READING.format(table=package.resources[0].name)]
    for resource in package.resources:
        rows = (
            f"| {_inline(each.name)} | {each.type} | {_inline(each.description)} | {_inline(', '.join(each.allowed))} |"
            for each in resource.fields
        )
        table = "\n".join(["| Column | Type | Meaning | Allowed |", "| --- | --- | --- | --- |", *rows])
        parts.append(f"## {resource.name}.csv\n\n{resource.description}\n\n{table}\n")
    return "\n".join(parts)


def _inline(text: str) -> str:
    return " ".join(plain_text(text).split()).translate({ord(mark): f"\\{mark}" for mark in "\\|<[*`"})
