from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from surveyapp.errors import Refused
from surveyapp.management.base import OperatorCommand
from surveyapp.operations import archive, schema
from surveyapp.operations.backup import back_up, found_no_file


class Command(OperatorCommand):
    help = "Copy the whole instance, with files and unrevealed work, into one archive. The server may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", metavar="OUT.zip", type=Path)

    def prepare(self) -> None:
        """An earlier release's database is copied as it is: this is the step before an upgrade."""
        schema.connect()
        if schema.pending() and not schema.in_use():
            schema.prepare()

    def handle(self, out: Path, **options: Any) -> None:
        if out.exists() and not schema.in_use():
            raise Refused(
                f"This instance is empty, so its backup will not replace {out}. "
                "Check SURVEYAPP_DATA_DIR and DATABASE_URL."
            )
        manifest = back_up(out)
        self.stdout.write(f"Wrote {out}: {archive.summary(manifest)}. It holds unrevealed work, so keep it private.")
        for name in manifest["missing_files"]:
            self.stderr.write(f"The file {name} is missing from storage, so it is not in the backup.")
        if found_no_file(manifest):
            self.stderr.write("The backup has no files at all. Are SURVEYAPP_DATA_DIR and SURVEYAPP_S3_BUCKET right?")
