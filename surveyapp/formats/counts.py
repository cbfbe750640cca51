"""The counts format: a row for each criterion and group. It is the safest export and the form of a baseline."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from surveyapp.errors import BadFile, Problem
from surveyapp.formats.sheets import csv_bytes
from surveyapp.formats.tables import Row, read_table, whole_number
from surveyapp.stats.counts import CountRow, Counts

_NUMBERS = ("applicable", "flawed", "underspecified")
_GROUP_COLUMNS = ("year", "venue", "decision", "version", "tag", "group")
_MOST_PAPERS = 10_000_000
_MOST_ROWS = 20_000
_ONE_GROUP = "all"
_TOTALS = ("total", "totals", "sum", "all")


def write_counts(counts: Counts) -> bytes:
    rows = ((row.criterion, row.group, row.applicable, row.flawed, row.underspecified) for row in counts.rows)
    return csv_bytes(("criterion", counts.by, *_NUMBERS), rows)


def read_counts(data: bytes) -> Counts:
    """A file without a group column is one group. Any problem refuses the whole file."""
    table = read_table(data, ("criterion", *_GROUP_COLUMNS, *_NUMBERS), max_rows=_MOST_ROWS)
    columns = {name: table.column(name) for name in ("criterion", *_NUMBERS)}
    if missing := [name for name, column in columns.items() if column is None]:
        expected = ", ".join(("criterion", "year", *_NUMBERS))
        raise BadFile([Problem(table.header_line, f"The header lacks {', '.join(missing)}. It needs: {expected}.")])
    by = next((name for name in _GROUP_COLUMNS if table.column(name) is not None), None)

    rows, problems = [], []
    first_seen: dict[tuple[str, str], int] = {}
    for row in table.rows:
        code = row.get(columns["criterion"])
        group = _group(row.get(table.column(by)), by) if by else _ONE_GROUP
        numbers = {name: row.get(columns[name]) for name in _NUMBERS}
        faults = list(_faults(row, code, numbers))
        if (line := first_seen.setdefault((code.casefold(), group), row.line)) != row.line:
            faults.append(f"{code} is already counted for {group} on line {line}. Keep one of the two rows.")
        problems += [Problem(row.line, fault) for fault in faults]
        if not faults:
            rows.append(CountRow(code, group, *_whole(numbers.values())))
    if problems or not rows:
        raise BadFile(problems or "The file has a header but no counts.")
    return Counts(by or "group", _without_totals(rows))


def _without_totals(rows: list[CountRow]) -> tuple[CountRow, ...]:
    """Drops each row that is called a total and is one, which would otherwise be counted twice."""

    def is_total(name: str) -> bool:
        return name.casefold() in _TOTALS

    sums: defaultdict[tuple[str | None, str | None], list[int]] = defaultdict(lambda: [0] * len(_NUMBERS))
    for row in rows:
        if not is_total(row.criterion) and not is_total(row.group):
            for key in ((row.criterion, None), (None, row.group), (None, None)):
                sums[key] = [total + getattr(row, name) for total, name in zip(sums[key], _NUMBERS, strict=True)]

    def repeats(row: CountRow) -> bool:
        covered = [(None, row.group), (None, None)] if is_total(row.criterion) else [(row.criterion, None)]
        numbers = [getattr(row, name) for name in _NUMBERS]
        return (is_total(row.criterion) or is_total(row.group)) and numbers in map(sums.get, covered)

    return tuple(row for row in rows if not repeats(row))


def _group(cell: str, by: str) -> str:
    year = whole_number(cell) if by == "year" else None
    return cell or "unknown" if year is None else str(year)


def _whole(cells: Iterable[str]) -> list[int]:
    return [number for cell in cells if (number := whole_number(cell)) is not None and number <= _MOST_PAPERS]


def _faults(row: Row, code: str, numbers: dict[str, str]) -> Iterator[str]:
    if row.overflow:
        yield f'The row has more cells than the header, such as "{row.overflow[0][:40]}".'
    if not code:
        yield "The criterion is empty. Give its code, such as B4."
    for name, cell in numbers.items():
        if not _whole([cell]):
            yield f'{name} is "{cell[:40]}". It must be a whole number from 0 to {_MOST_PAPERS}.'
    if len(whole := _whole(numbers.values())) == len(_NUMBERS) and whole[1] + whole[2] > whole[0]:
        yield f"{whole[1]} flawed and {whole[2]} underspecified are more than the {whole[0]} applicable."
