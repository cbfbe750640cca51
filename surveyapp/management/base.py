"""What all our commands share."""

from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from surveyapp import __version__
from surveyapp.errors import Refused
from surveyapp.operations import schema
from surveyapp.outages import outage_behind


class OperatorCommand(BaseCommand):
    """Sets up the database when needed, and prints a refusal without a traceback."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {  # Django's options work, but would crowd ours out of the help
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }

    def get_version(self) -> str:
        return __version__

    def prepare(self) -> None:
        schema.prepare()

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.prepare()
            return super().execute(*args, **options)
        except Refused as refusal:
            raise CommandError(str(refusal)) from None
        except Exception as error:
            if outage := outage_behind(error):
                raise CommandError(f"{outage.message} ({str(error).strip()})") from None
            raise


def read_file(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.") from None
