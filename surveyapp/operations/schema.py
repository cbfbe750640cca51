"""Bringing the database's tables up to this release."""

import contextlib
import sqlite3
from pathlib import Path

from django import db
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from surveyapp.db import maintenance
from surveyapp.db.exclusive import exclusive
from surveyapp.errors import Refused
from surveyapp.operations.archive import SITE_TOKENS
from surveyapp.outages import DISK_FULL, outage_behind

COPIES_KEPT = 3


def connect() -> None:
    try:
        connection.ensure_connection()
    except db.Error as error:
        if outage_behind(error) == DISK_FULL:
            raise
        cause = str(error).strip().splitlines()[0]
        if connection.vendor == "sqlite":
            raise Refused(
                f"Cannot open {connection.settings_dict['NAME']}: {cause}. "
                "Check SURVEYAPP_DATA_DIR, or restore a backup into an empty folder."
            ) from None
        raise Refused(
            f"DATABASE_URL leads to no database: {cause}\nStart PostgreSQL, or correct the setting."
        ) from None


def prepare() -> None:
    """Set up a new database and migrate the embedded one. PostgreSQL is shared, so its upgrade is a person's step."""
    connect()
    if not pending():
        return
    with exclusive("schema", wait=True):
        if not pending():
            return
        if connection.vendor != "sqlite" and in_use():
            raise Refused(
                "The database is from an earlier release. Stop the servers and workers, "
                "run `surveyapp backup OUT.zip`, then run `surveyapp migrate`."
            )
        call_command("migrate", verbosity=0)


def require_usable() -> None:
    """Refuses to set up a PostgreSQL database that cannot hold the tables or their text."""
    if connection.vendor == "sqlite" or in_use():
        return
    fix = "Make one with: createdb --owner USER --encoding UTF8 --template template0 NAME"
    if (encoding := maintenance.encoding()) != "UTF8":
        raise Refused(f"DATABASE_URL leads to a database in {encoding}, and it must be in UTF8.\n{fix}")
    if not maintenance.may_create_tables():
        raise Refused(f"DATABASE_URL leads to a database in which its user may not create tables.\n{fix}")


def applied() -> set[tuple[str, str]]:
    return set(MigrationExecutor(connection).loader.applied_migrations)


def pending() -> bool:
    loader = MigrationExecutor(connection).loader
    if newer := [key for key in loader.applied_migrations if key[0] == "surveyapp" and key not in loader.graph.nodes]:
        raise Refused(f"The database is from a later release (migration {max(newer)[1]}). Install that release.")
    return bool(loader.graph.nodes.keys() - loader.applied_migrations.keys())


def in_use() -> bool:
    """A first set-up that was cut short has tables too, but no account and no survey."""
    return maintenance.has_rows("surveyapp_user") or maintenance.has_rows("surveyapp_survey")


def copy_aside() -> Path | None:
    """Keep the embedded database as it is before a migration. Returns where, if there was anything to keep."""
    if connection.vendor != "sqlite" or not in_use():
        return None
    folder = Path(settings.DATA_DIR, "before-migration")
    folder.mkdir(mode=0o700, exist_ok=True)
    copy = folder / f"{timezone.now():%Y-%m-%d-%H%M%S}.sqlite3"
    unfinished = copy.with_suffix(".part")
    try:
        with contextlib.closing(sqlite3.connect(unfinished)) as target:
            connection.connection.backup(target)
            if SITE_TOKENS in connection.introspection.table_names():
                target.executescript(f"PRAGMA secure_delete = ON; DELETE FROM {SITE_TOKENS};")
        unfinished.replace(copy)
    finally:
        unfinished.unlink(missing_ok=True)
    for old in sorted(folder.glob("*.sqlite3"))[:-COPIES_KEPT]:
        old.unlink()
    return copy
