from typing import Any

from surveyapp.errors import Refused
from surveyapp.management.base import OperatorCommand
from surveyapp.operations import integrity, schema


class Command(OperatorCommand):
    help = "Check the database, the stored files and the rules that the data must obey. Changes nothing."

    def handle(self, **options: Any) -> None:
        if faults := integrity.faults():
            raise Refused(
                "\n".join(["The instance is damaged. Keep a copy of it before you change anything.", *faults])
            )
        self.stdout.write("The database and the files are sound.")
        if not schema.in_use():
            self.stderr.write("They hold no account and no survey. Are SURVEYAPP_DATA_DIR and DATABASE_URL right?")
