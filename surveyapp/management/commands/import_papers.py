import json
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.management import CommandParser

from surveyapp import access
from surveyapp.errors import Problem, Refused
from surveyapp.formats.references import id_lists
from surveyapp.formats.references.columns import FIELDS, IGNORE
from surveyapp.imports.references import importing, reading
from surveyapp.imports.references.report import summary
from surveyapp.management.base import OperatorCommand, read_file
from surveyapp.text import plural
from surveyapp.worker import tasks


class Command(OperatorCommand):
    help = "Add papers from BibTeX, RIS, EndNote, nbib, a library's JSON, CSV, TSV, XLSX, ODS or HotCRP."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the survey")
        parser.add_argument("file", help="its format is told from its content")
        parser.add_argument("--year", type=int, help="for records that have none")
        parser.add_argument("--venue", default="", help="for records that have none")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="NAME=MEANING",
            help=f"read a table's column as {', '.join(FIELDS)} or {IGNORE}",
        )
        parser.add_argument(
            "--new-edition", action="store_true", help="for HotCRP: even if another edition has the same ids and titles"
        )
        parser.add_argument("--json", action="store_true", help="print the counts and problems as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        member = access.operator(options["slug"])
        upload = ContentFile(read_file(options["file"]), name=Path(options["file"]).name)
        job = importing.start(
            member,
            upload,
            year=options["year"],
            venue=options["venue"],
            new_edition=options["new_edition"],
            columns=list(map(_column, options["column"])),
        )
        result = summary(tasks.run_inline(job))
        if options["json"]:
            self.stdout.write(json.dumps(result, indent=2))
            return
        for problem in result["problems"]:
            prefix = "Skipped" if problem["skipped"] else "Warning"
            self.stdout.write(f"{prefix}. {Problem(problem['line'], problem['message'])}")
        if "lines" in result:
            self.stdout.write("\n".join([f"{result['format']}:", *result["lines"]]))
            return
        if result["format"] != id_lists.NAME:
            for name in result["missing"]:
                advice = f"--{name} gives one to all; --column names a column."
                self.stdout.write(f"Warning. No record has a {name}. {advice}")
        elif result["added"]:
            self.stdout.write(f"`surveyapp look_up {options['slug']}` fills in the details of these papers.")
        for note in filter(None, (reading.encoding_note(result), reading.sources_sentence(result))):
            self.stdout.write(note)
        self.stdout.write(
            f"{plural(result['records'], 'record')}, read as {result['format']}: {result['added']:,} added, "
            f"{plural(result['duplicates'], 'duplicate')}, {result['skipped']:,} skipped."
        )


def _column(option: str) -> tuple[str, str]:
    name, _, meaning = option.rpartition("=")
    if not name.strip():
        raise Refused(f"“{option}” needs a column and its meaning, as in --column Topic=title.")
    return name.strip(), meaning.strip().lower()
