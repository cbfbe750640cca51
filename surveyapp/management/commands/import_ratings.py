from collections.abc import Iterator, Sequence
from typing import Any

from django.core.management import CommandParser

from surveyapp import access
from surveyapp.db import planner
from surveyapp.db.locks import require_open
from surveyapp.errors import BadFile, Refused
from surveyapp.formats.ratings.mapping import Column, RatingsMapping, Role
from surveyapp.formats.ratings.messages import shown
from surveyapp.formats.ratings.statements import Statements, correct
from surveyapp.formats.tables import column_key
from surveyapp.imports.ratings import importing, undoing
from surveyapp.imports.ratings.changes import TOTALS
from surveyapp.imports.ratings.reading import PaperFound, Reading
from surveyapp.management.base import OperatorCommand, read_file
from surveyapp.models import Membership
from surveyapp.text import plural

_MOST_PAPERS = 50  # of each list, unless it is a dry run


class Command(OperatorCommand):
    help = "Import reviewers' verdicts and final labels from a CSV, TSV, XLSX or ODS file: all of it, or nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file")
        parser.add_argument("--dry-run", action="store_true", help="show what would happen, and change nothing")
        parser.add_argument("--reviewer", metavar="NAME", help="whose ratings these are, or final, if no column says")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="NAME=MEANING",
            help="read a column as a criterion's code, or as title, year, venue, doi, key (the file's own paper id), "
            "reviewer, note or ignore; A1:Ann also says whose it is",
        )
        parser.add_argument(
            "--label", action="append", default=[], metavar="VALUE=LABEL", help="read a value as this label"
        )
        parser.add_argument("--rows-are-papers", action="store_true", help="take each row as a paper of its own")
        parser.add_argument("--undo", action="store_true", help="take back the latest import of this file")

    def handle(self, *, slug: str, file: str, **options: Any) -> None:
        member = access.operator(slug)
        require_open(member.survey)
        ratings_file = importing.RatingsFile(member, read_file(file), file)
        if options["undo"]:
            self._undo(member, ratings_file, options["dry_run"])
        else:
            self._import(member, ratings_file, _mapping(ratings_file, options), options["dry_run"])
        if options["dry_run"]:
            self.stdout.write("\nThis was a dry run: nothing is changed.")
        else:
            planner.inform()

    def _import(self, member: Membership, file: importing.RatingsFile, mapping: RatingsMapping, dry_run: bool) -> None:
        if dry_run:
            preview = importing.preview(member, file, mapping)
            if not (preview.plan and preview.reading):
                raise BadFile(preview.problems)
            result = importing.Imported(preview.plan.foreseen(), preview.plan.warnings, preview.reading)
        else:
            result = importing.import_file(member, file, mapping)
        for key, count in result.summary.items():
            self.stdout.write(f"{TOTALS[key]}: {count:,}")
        sections = {"Columns": list(_columns(file, mapping))} | _sections(
            result.reading, None if dry_run else _MOST_PAPERS
        )
        for heading, lines in sections.items():
            if lines:
                self.stdout.write("\n  ".join([f"\n{heading}", *lines]))
        for warning in result.warnings:
            self.stderr.write(f"Warning: {warning}")

    def _undo(self, member: Membership, file: importing.RatingsFile, dry_run: bool) -> None:
        source = importing.imports_of_file(member, file).first()
        if source is None:
            raise Refused("This file is not imported, or it has changed since. The import page lists all imports.")
        if reason := undoing.obstacle(member, source):
            raise Refused(reason)
        losses = undoing.losses(source)
        if not dry_run:
            undoing.undo(member, source.pk)
        for title, count in losses:
            self.stdout.write(f"{title}: {count:,}")


def _mapping(file: importing.RatingsFile, options: dict[str, Any]) -> RatingsMapping:
    columns, labels = ([_pair(option) for option in options[name]] for name in ("column", "label"))
    stated = Statements(options["reviewer"] or "", columns, labels, options["rows_are_papers"])
    mapping = file.guess()
    correct(mapping, file.tables, file.specs, stated)
    return mapping


def _pair(option: str) -> tuple[str, str]:
    left, equals, right = option.rpartition("=")
    if not equals:
        raise Refused(f"“{option}” needs an equals sign, as in --label ok=correct or --column Slowdown=A1.")
    return left.strip(), right.strip()


def _columns(file: importing.RatingsFile, mapping: RatingsMapping) -> Iterator[str]:
    """Those that are not read as just what they are called, in the words of --column."""
    for table, sheet in zip(file.tables, mapping.sheets, strict=True):
        where = f" of sheet {shown(table.sheet)}" if len(file.tables) > 1 else ""
        for name, column in zip(table.header, sheet.columns, strict=True):
            if name and not sheet.skip and column_key(name) != column_key(meaning := _meaning(column)):
                yield f"{shown(name)}{where}: {meaning}"


def _meaning(column: Column) -> str:
    if column.role == Role.IGNORE:
        return "left out"
    what = f"note on {column.criterion}" if column.role == Role.NOTE and column.criterion else column.criterion
    return f"{what or column.role}:{column.who}".removesuffix(":")


def _sections(reading: Reading, most: int | None) -> dict[str, list[str]]:
    return {
        "Reviewers": [
            f"{shown(name)}: {taken}; {plural(papers, 'paper')}" for name, taken, papers in reading.reviewers
        ],
        "Rows that join a paper of the survey": list(_papers(reading.joined, most)),
        "Rows that add a paper": list(_papers(reading.added, most)),
    }


def _papers(papers: Sequence[PaperFound], most: int | None) -> Iterator[str]:
    for paper in papers[:most]:
        yield f"{paper.lines}: {paper.description}"
        yield from (f"  written as {title}" for title in paper.other_titles)
        yield from (f"  looks like {other}" for other in paper.look_alikes)
    if most and len(papers) > most:
        yield f"and {len(papers) - most:,} more, which --dry-run lists"
