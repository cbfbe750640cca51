import shutil
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.exports import exporting
from surveyapp.exports.deposit.options import RATINGS
from surveyapp.management.base import OperatorCommand
from surveyapp.operations.output import whole_file
from surveyapp.stats.anonymity import DEFAULT_K
from surveyapp.worker import tasks


class Command(OperatorCommand):
    help = "Export a survey. If OUT ends in .xlsx it is a workbook; otherwise a CSV file or a ZIP data package."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("out", type=Path)
        parser.add_argument("--kind", required=True, choices=exporting.KINDS)
        parser.add_argument("--year", type=int, help="only papers of this year")
        parser.add_argument("--venue", default="", help="only papers of this venue")
        parser.add_argument("--chair-only", action="store_true", help="hotcrp-tags: ~~ tags, which only chairs see")
        parser.add_argument(
            "-k", "--k", type=int, default=DEFAULT_K, help="the smallest group that an anonymous export may show"
        )
        parser.add_argument(
            "--ratings",
            choices=RATINGS,
            default=RATINGS[0],
            help="deposit: the rows about single papers. Named ones say which paper has which flaw",
        )
        parser.add_argument("--author", action="append", default=[], help="deposit: an author; give it once for each")
        parser.add_argument("--licence", "--license", default="", help="deposit: an SPDX identifier, as CC-BY-4.0")

    def handle(self, *, slug: str, out: Path, kind: str, **options: Any) -> None:
        member = access.operator(slug)
        if not out.parent.is_dir() or out.is_dir():
            raise Refused(f"Cannot write {out}: give a file name in a folder that exists.")
        format = "xlsx" if out.suffix.lower() == ".xlsx" else ""
        job = exporting.start(
            member,
            kind,
            format=format,
            k=options["k"],
            year=options["year"],
            venue=options["venue"],
            chair_only=options["chair_only"],
            ratings=options["ratings"],
            authors=options["author"],
            licence=options["licence"],
        )
        job = tasks.run_inline(job)
        try:
            with exporting.download(member, job, confirmed=True)[0] as file, whole_file(out) as copy:
                shutil.copyfileobj(file, copy)
        except OSError as error:
            raise Refused(f"Cannot write {out}: {error.strerror}.") from None
        report = exporting.report(member, job)
        self.stdout.write(f"Wrote {out}. Papers: {report['papers']:,}.")
        if not exporting.KINDS[kind].anonymous:
            self.stdout.write("It is confidential: it says which paper has which flaws.")
        if "smallest_group" in report:
            self.stdout.write(f"The smallest group holds {report['smallest_group']:,} papers.")
        for note in (report["reading"], *report["notes"]):
            self.stdout.write(note)
        written = f".{job.params['format']}"
        if out.suffix.lower() in {".csv", ".zip"} - {written}:
            self.stderr.write(f"Warning: {out} is a {written[1:].upper()} file. Rename it to end in {written}.")
        for warning in report["warnings"]:
            self.stderr.write(f"Warning: {warning}")
