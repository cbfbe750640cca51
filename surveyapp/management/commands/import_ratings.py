from typing import Any

from django.core.management import CommandParser

from surveyapp import access
from surveyapp.db import planner
from surveyapp.errors import Refused
from surveyapp.formats.ratings.labels import scale_keys
from surveyapp.formats.ratings.mapping import Column, RatingsMapping, Role, reviewer_name
from surveyapp.imports.ratings import importing
from surveyapp.imports.ratings.plan import TOTALS
from surveyapp.management.base import OperatorCommand, read_file


class Command(OperatorCommand):
    help = "Import reviewers' verdicts and final labels from a CSV, TSV, XLSX or ODS file: all of it, or nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file")
        parser.add_argument("--reviewer", metavar="NAME", help="whose ratings these are, if no column says")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="NAME=MEANING",
            help="read a column as a criterion's code, or as title, year, venue, doi, reviewer, note or ignore",
        )
        parser.add_argument(
            "--label", action="append", default=[], metavar="VALUE=LABEL", help="read a value as this label"
        )

    def handle(self, *, slug: str, file: str, **options: Any) -> None:
        member, data = access.operator(slug), read_file(file)
        mapping = None
        if options["reviewer"] or options["column"] or options["label"]:
            mapping = _corrected(importing.RatingsFile(member, data), options)
        result = importing.import_ratings(member, data, mapping)
        planner.inform()
        for key, title in TOTALS.items():
            self.stdout.write(f"{title}: {result[key]:,}")
        for warning in result["warnings"]:
            self.stderr.write(f"Warning: {warning}")


def _corrected(file: importing.RatingsFile, options: dict[str, Any]) -> RatingsMapping:
    mapping, scales = file.guess(), scale_keys(file.specs)
    roles = [role for role in Role if role != Role.UNDECIDED]
    for name, meaning in map(_pair, options["column"]):
        if meaning not in scales and meaning not in roles:
            raise Refused(f"A column cannot be read as “{meaning}”. Choose from: {', '.join([*scales, *roles])}.")
        found = [(sheet, table.column(name)) for sheet, table in zip(mapping.sheets, file.tables, strict=True)]
        if all(at is None for _, at in found):
            raise Refused(f"The file has no column “{name}”.")
        for sheet, at in found:
            if at is not None:
                role, code = (Role.VERDICT, meaning) if meaning in scales else (Role(meaning), "")
                sheet.columns[at] = Column(role, code, sheet.columns[at].who if role.belongs_to_a_reviewer else "")
    for value, label in map(_pair, options["label"]):
        having = {scales[spec.code] for spec in file.specs if not label or label in (each.label for each in spec.scale)}
        if not having:
            raise Refused(f"“{label}” is not a label of this checklist.")
        for scale in having:
            mapping.labels.setdefault(scale, {})[value] = label
    if options["reviewer"]:
        for sheet in mapping.sheets:
            if sheet.position(Role.REVIEWER) is not None:
                raise Refused("The file has a reviewer column, so leave out --reviewer.")
            sheet.reviewer = reviewer_name(options["reviewer"])
    return mapping


def _pair(option: str) -> tuple[str, str]:
    left, equals, right = option.rpartition("=")
    if not equals:
        raise Refused(f"“{option}” needs an equals sign, as in --label ok=correct or --column Slowdown=A1.")
    return left.strip(), right.strip()
