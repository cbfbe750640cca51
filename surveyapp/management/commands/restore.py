from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from surveyapp.management.base import OperatorCommand
from surveyapp.operations import archive
from surveyapp.operations.restore import restore
from surveyapp.operations.services import require_storage
from surveyapp.queries import site


class Command(OperatorCommand):
    help = "Bring a backup of this or an earlier release into an empty instance, on either database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", metavar="IN.zip", type=Path)

    def handle(self, source: Path, **options: Any) -> None:
        require_storage()
        manifest = restore(source)
        made = manifest["created_at"][:16].replace("T", " ")
        self.stdout.write(f"Restored the backup of {made} UTC: {archive.summary(manifest)}.")
        if manifest["tables"]["surveyapp.user"]["rows"]:
            self.stdout.write(site.who_manages())
        for name in manifest["missing_files"]:
            self.stderr.write(f"The file {name} was already missing when the backup was made.")
