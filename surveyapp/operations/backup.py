"""Writing an archive of a running instance. It holds unrevealed work, so no page may import this."""

import base64
import hashlib
import json
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.core.files.storage import default_storage
from django.utils import timezone

from surveyapp import __version__
from surveyapp.db import maintenance
from surveyapp.errors import Refused
from surveyapp.operations import archive, schema
from surveyapp.operations.output import whole_file

ATTEMPTS = 5


class FileWasReplaced(Exception):
    """A file of the snapshot was deleted before its turn came."""


def back_up(target: Path) -> dict[str, Any]:
    """Returns the manifest."""
    for _ in range(ATTEMPTS):
        try:
            with whole_file(target) as file:
                manifest = _write(file)
                if found_no_file(manifest) and _holds_files(target):
                    raise Refused(
                        f"None of this instance’s files is in storage, so its backup will not replace {target}. "
                        "Check SURVEYAPP_DATA_DIR and SURVEYAPP_S3_BUCKET, or give the backup another name."
                    )
                return manifest
        except FileWasReplaced:
            continue
        except OSError as error:
            raise Refused(f"Cannot write {target}: {error.strerror or error}. No backup was made.") from None
    raise Refused("Files kept being replaced or deleted during the backup. Try again when the instance is quieter.")


def found_no_file(manifest: dict[str, Any]) -> bool:
    """Whether the instance has files, and none was in storage."""
    return bool(manifest["missing_files"]) and not manifest["files"]


def _holds_files(earlier: Path) -> bool:
    if not earlier.is_file():
        return False
    try:
        with ZipFile(earlier) as zipped:
            return any(name.startswith("files/") for name in zipped.namelist())
    except (BadZipFile, OSError):
        return False


def _write(file: IO[bytes]) -> dict[str, Any]:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as zipped:
        with maintenance.snapshot():
            created_at, migrations = timezone.now(), sorted(schema.applied())
            tables = archive.kept_tables(migrations)
            written = {label: _write_table(zipped, label, table) for label, table in tables.items()}
            names = archive.stored_files(tables.values())
        digests = {name: _write_file(zipped, name) for name in sorted(names)}
        missing = {name for name, digest in digests.items() if digest is None}
        # A file that a row still points to was lost earlier, and must not keep the rest from being saved.
        if missing - archive.stored_files(tables.values()):
            raise FileWasReplaced
        manifest = {
            "format_version": archive.FORMAT_VERSION,
            "release": __version__,
            "created_at": created_at.isoformat(),
            "migrations": migrations,
            "tables": written,
            "files": {name: digest for name, digest in digests.items() if digest},
            "missing_files": sorted(missing),
        }
        zipped.writestr(archive.MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _write_table(zipped: ZipFile, label: str, table: archive.Table) -> dict[str, Any]:
    names = [field.attname for field in archive.columns(table)]
    encode, count = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode, 0
    with zipped.open(f"tables/{label}.jsonl", "w", force_zip64=True) as out:
        for row in table._base_manager.order_by("pk").values_list(*names).iterator(archive.BATCH):
            out.write(encode(row).encode() + b"\n")
            count += 1
    return {"columns": names, "rows": count}


def _as_text(value: object) -> str:
    """In the form that the field's `to_python` reads back. Django's own JSON encoder would drop microseconds."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _write_file(zipped: ZipFile, name: str) -> str | None:
    try:
        source = default_storage.open(name)
    except FileNotFoundError:
        return None
    digest = hashlib.sha256()
    with source, zipped.open(f"files/{name}", "w", force_zip64=True) as out:
        for chunk in source.chunks():
            digest.update(chunk)
            out.write(chunk)
    return digest.hexdigest()
