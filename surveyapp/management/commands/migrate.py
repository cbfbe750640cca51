from typing import Any

from django.core.management import call_command
from django.core.management.commands import migrate

from surveyapp.db import planner
from surveyapp.management.base import OperatorCommand
from surveyapp.operations import schema


class Command(OperatorCommand, migrate.Command):
    """Django's command, which here also copies the embedded database aside and makes the cache's table."""

    def prepare(self) -> None:
        schema.connect()

    def handle(self, *args: Any, **options: Any) -> None:
        if changing := not (options["plan"] or options["check_unapplied"]):
            schema.require_usable()
            if (schema.pending() or options["migration_name"]) and (copy := schema.copy_aside()):
                self.stderr.write(f"Migrating the database. A copy from before is in {copy}", str)
            call_command("createcachetable", verbosity=0)
        super().handle(*args, **options)
        if changing:
            planner.inform(afresh=True)  # it would take a new index for the best one, whatever the query
