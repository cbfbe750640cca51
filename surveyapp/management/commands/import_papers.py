import json
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.management import CommandParser

from surveyapp import access
from surveyapp.errors import Problem
from surveyapp.imports.references import importing
from surveyapp.imports.references.report import summary
from surveyapp.management.base import OperatorCommand, read_file
from surveyapp.text import plural
from surveyapp.worker import tasks


class Command(OperatorCommand):
    help = "Add papers from BibTeX, RIS, CSL-JSON, DBLP JSON, EndNote XML, PubMed, CSV, TSV, XLSX, ODS or HotCRP."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the survey")
        parser.add_argument("file", help="its format is told from its content")
        parser.add_argument("--year", type=int, help="for records that have none")
        parser.add_argument("--venue", default="", help="for records that have none")
        parser.add_argument(
            "--new-edition", action="store_true", help="for HotCRP: even if another edition has the same ids and titles"
        )
        parser.add_argument("--json", action="store_true", help="print the counts and problems as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        member = access.operator(options["slug"])
        upload = ContentFile(read_file(options["file"]), name=Path(options["file"]).name)
        job = importing.start(
            member, upload, year=options["year"], venue=options["venue"], new_edition=options["new_edition"]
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
        self.stdout.write(
            f"{plural(result['records'], 'record')}, read as {result['format']}: {result['added']:,} added, "
            f"{plural(result['duplicates'], 'duplicate')}, {result['skipped']:,} skipped."
        )
