"""What a sheet's mapping lacks or says twice. Each problem names the option that settles it."""

from collections.abc import Iterator, Sequence
from shlex import quote

from surveyapp.errors import Problem
from surveyapp.formats.ratings.columns import people_left_out
from surveyapp.formats.ratings.mapping import FINAL, Column, Role, SheetMapping
from surveyapp.formats.ratings.messages import Place, shown, some_of
from surveyapp.formats.tables import Table


def unreadable(table: Table, sheet: SheetMapping, codes: Sequence[str], header: Place) -> Iterator[Problem]:
    """With any of these, no row can be read."""
    roles = {column.role for column in sheet.columns}
    if not roles & {Role.TITLE, Role.DOI, Role.KEY} and not sheet.rows_are_papers:
        names = ", ".join(shown(name) for name in table.header[:12] if name)
        yield header.problem(
            f"No column says which paper a row is about; the file has {names}. Choose the one that holds the title, "
            "the DOI or the file’s own paper id, or take each row as a paper.",
            "--column NAME=title, --column NAME=key for an id, or --rows-are-papers",
        )
    if sheet.rows_are_papers and Role.CRITERION in roles:
        yield header.problem("A row of this sheet is about one criterion, so it cannot be a paper of its own.")
    if not roles & {Role.VERDICT, Role.UNDECIDED}:
        yield header.problem(
            f"No column holds verdicts. Name a column after each criterion ({some_of(codes)}), "
            "or have the columns “criterion” and “verdict”.",
            "--column NAME=CODE",
        )
    yield from _misfits(table, sheet, set(codes), header)


def _misfits(table: Table, sheet: SheetMapping, codes: set[str], header: Place) -> Iterator[Problem]:
    whos = {column.who for column in sheet.columns if column.role == Role.VERDICT}
    is_long = sheet.position(Role.CRITERION) is not None
    seen: dict[Column, int] = {}
    for at, (name, column) in enumerate(zip(table.header, sheet.columns, strict=True)):
        if column.role not in (Role.IGNORE, Role.UNDECIDED) and (first := seen.setdefault(column, at)) != at:
            meaning = column.criterion or column.role
            whose = f" or {_option(name, f'{meaning}:REVIEWER')}" if column.role == Role.VERDICT else ""
            yield header.problem(
                f"The columns {shown(table.header[first])} and {shown(name)} would both be read as {meaning}. "
                "Say whose each one is, or leave one out.",
                _option(name, Role.IGNORE) + whose,
            )
        if column.criterion and column.criterion not in codes:
            yield header.problem(
                f"The column {shown(name)} is read as {column.criterion}, which is not on the checklist."
            )
        if column.role == Role.VERDICT and not column.criterion and not is_long:
            yield header.problem(f"The column {shown(name)} holds verdicts, but no column says on which criterion.")
        if column.role == Role.REVIEWER and whos and column.who not in whos:
            yield header.problem(
                f"The column {shown(name)} names a reviewer, but the verdicts are read as those of "
                f"{some_of([shown(who) for who in sorted(whos)])}. Leave it out, or say whose name it gives.",
                f"{_option(name, Role.IGNORE)} or {_option(name, f'{Role.REVIEWER}:{min(whos)}')}",
            )


def open_questions(table: Table, sheet: SheetMapping, codes: Sequence[str], header: Place) -> Iterator[Problem]:
    """The rows can be read meanwhile, so that their labels show."""
    if sheet.needs_reviewer and not sheet.reviewer:
        people = [table.header[at] for at in people_left_out(table, sheet)]
        question = f"Say whose ratings these are: one reviewer’s, or “{FINAL}” for labels that the team has settled."
        options = f"--reviewer NAME or --reviewer {FINAL}"
        if people:
            question += f" Or read {' or '.join(map(shown, people[:5]))} as the name of each row’s reviewer."
            options += f", or {_option(people[0], Role.REVIEWER)}"
        yield header.problem(question, options)
    for name, column in zip(table.header, sheet.columns, strict=True):
        if column.role == Role.UNDECIDED:
            yield header.problem(
                f"The column {shown(name)} holds labels but names no criterion. The criteria are {some_of(codes)}. "
                "Rename it, say which it is, or leave it out.",
                f"{_option(name, 'CODE')} or {_option(name, Role.IGNORE)}",
            )


def _option(name: str, meaning: str) -> str:
    return f"--column {quote(f'{name[:200]}={meaning}')}"
