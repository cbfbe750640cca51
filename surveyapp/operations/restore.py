"""Bringing an archive back, into an empty instance on either database: whole, or not at all."""

import json
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django import db
from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, connections, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from surveyapp.db import maintenance, planner
from surveyapp.errors import Refused
from surveyapp.operations import archive, schema

_UNREADABLE = (BadZipFile, EOFError, NotImplementedError, RuntimeError, zlib.error)
_MALFORMED = (AttributeError, KeyError, SuspiciousFileOperation, TypeError, ValidationError, ValueError)


def restore(source: Path) -> dict[str, Any]:
    """Returns the archive's manifest."""
    _require_empty()
    try:
        with ZipFile(source) as zipped:
            manifest = _manifest(zipped)
            _restore(zipped, manifest)
    except (*_UNREADABLE, *_MALFORMED) as error:
        cause = error if isinstance(error, _UNREADABLE) else "its contents do not match its manifest"
        raise Refused(f"{source} is damaged or is not a backup ({cause}). Nothing was restored.") from None
    except db.IntegrityError:
        raise Refused(f"{source} is damaged: its rows contradict each other. Nothing was restored.") from None
    except OSError as error:
        place = error.filename or source
        raise Refused(f"Cannot restore: {place}: {error.strerror or error}. Nothing was restored.") from None
    return manifest


def _require_empty() -> None:
    if schema.in_use():
        raise Refused(
            "This instance already has accounts or surveys, and a restore never overwrites them. "
            "Point SURVEYAPP_DATA_DIR at a new folder, or DATABASE_URL at a new database."
        )


def _manifest(zipped: ZipFile) -> dict[str, Any]:
    if archive.MANIFEST not in zipped.namelist():
        raise BadZipFile(f"it has no {archive.MANIFEST}")
    manifest: dict[str, Any] = json.loads(zipped.read(archive.MANIFEST))
    later = Refused(f"This backup is from a later release. Install release {manifest.get('release')} to restore it.")
    if manifest["format_version"] != archive.FORMAT_VERSION:
        raise later
    manifest["migrations"] = [(app, name) for app, name in manifest["migrations"]]
    known = MigrationLoader(None).disk_migrations
    installed = {app for app, _ in known}
    manifest["migrations"] = [key for key in manifest["migrations"] if key[0] in installed]
    if any(key not in known for key in manifest["migrations"]):
        raise later
    return manifest


def _restore(zipped: ZipFile, manifest: dict[str, Any]) -> None:
    tables = archive.kept_tables(manifest["migrations"])
    if not tables or tables.keys() != manifest["tables"].keys():
        raise ValueError
    with ExitStack() as undo:
        for name, digest in manifest["files"].items():
            _restore_file(zipped, name, digest, undo)
        # SQLite changes tables inside a transaction only if its foreign keys were switched off outside it.
        with connection.constraint_checks_disabled(), transaction.atomic():
            _require_empty()
            _start_over(manifest["migrations"])
            for label, table in tables.items():
                _restore_table(zipped, label, table, manifest["tables"][label])
            connection.check_constraints()
            if archive.stored_files(tables.values()) != {*manifest["files"], *manifest["missing_files"]}:
                raise ValueError
            maintenance.reset_sequences(tables.values())
            _migrate()
        undo.pop_all()
    planner.inform()
    maintenance.analyze_all()


def _start_over(migrations: list[tuple[str, str]]) -> None:
    """Replace the empty instance's tables with those of the archive's release."""
    with connection.schema_editor() as editor:
        for table in archive.all_tables(schema.applied()):
            if not table._meta.auto_created:
                editor.delete_model(table)
    MigrationRecorder(connection).flush()
    _migrate(migrations)
    maintenance.defer_constraints()  # migrating made some immediate


def _migrate(only: list[tuple[str, str]] | None = None) -> None:
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(None, [step for step in plan if only is None or (step[0].app_label, step[0].name) in only])


def _restore_table(zipped: ZipFile, label: str, table: archive.Table, entry: dict[str, Any]) -> None:
    by_name = {field.attname: field for field in archive.columns(table)}
    fields = [by_name[name] for name in entry["columns"]]
    readers = [_reader(field) for field in fields]
    count = 0
    with zipped.open(f"tables/{label}.jsonl") as lines:
        while batch := list(islice(lines, archive.BATCH)):
            rows = [[read(value) for read, value in zip(readers, json.loads(line), strict=True)] for line in batch]
            try:
                maintenance.insert_as_given(table, [field.column for field in fields], rows)
            except db.DataError as error:
                cause = str(error).splitlines()[0]
                raise Refused(f"This database cannot hold a row of {label}: {cause}. Nothing was restored.") from None
            count += len(rows)
    if count != entry["rows"]:
        raise ValueError


def _reader(field: Any) -> Callable[[Any], Any]:
    database = connections[db.DEFAULT_DB_ALIAS]  # `connection` is a proxy, and slow for millions of values
    if isinstance(field, models.JSONField) and not field.null:  # there None is JSON's null
        return lambda value: field.get_db_prep_value(value, database)
    return lambda value: field.get_db_prep_save(field.to_python(value), database)


def _restore_file(zipped: ZipFile, name: str, digest: str, undo: ExitStack) -> None:
    """A file that is already there is kept, as when only the database changes."""
    with zipped.open(f"files/{name}") as packed:
        if archive.digest(packed) != digest:
            raise ValueError
        if default_storage.exists(name):
            if archive.digest_of(name) != digest:
                raise Refused(f"The file storage holds a different {name}. Move it away, and restore again.")
            return
        undo.callback(default_storage.delete, name)
        packed.seek(0)
        if default_storage.save(name, File(packed)) != name:
            raise Refused(f"Something else is writing {name}. Stop the instance, and restore again.")
