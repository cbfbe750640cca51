"""What `backup` and `restore` share: the archive's layout, and which tables it holds.

An archive is a ZIP file of `manifest.json`, `tables/<app>.<model>.jsonl` with one JSON list for each row, and
`files/<name in storage>`. Tables are read as the migrations describe them, never through today's models. So a new
model needs no change here, and an older release's rows go into that release's tables before they are migrated.
"""

import hashlib
from collections.abc import Iterable
from typing import Any

from django.core.files.storage import default_storage
from django.db import models
from django.db.migrations.loader import MigrationLoader

from surveyapp.text import plural

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
# Sessions are live credentials; the others hold only what `migrate` makes again.
APPS_LEFT_OUT = ("sessions", "auth", "contenttypes")
SITE_TOKENS = "surveyapp_sitetoken"  # a table that is left out, since a HotCRP token must not outlive its instance
BATCH = 1_000

Table = type[models.Model]


def all_tables(migrations: Iterable[tuple[str, str]]) -> list[Table]:
    """The models as they were after these migrations."""
    loader = MigrationLoader(None, replace_migrations=False)
    state = loader.project_state(sorted(set(migrations) & loader.graph.nodes.keys()))
    found = state.apps.get_models(include_auto_created=True)
    return [table for table in found if table._meta.managed and not table._meta.proxy]


def kept_tables(migrations: Iterable[tuple[str, str]]) -> dict[str, Table]:
    kept = (table for table in all_tables(migrations) if table._meta.app_label not in APPS_LEFT_OUT)
    return {table._meta.label_lower: table for table in kept if table._meta.db_table != SITE_TOKENS}


def columns(table: Table) -> list[Any]:
    return [field for field in table._meta.local_concrete_fields if not field.generated]


def stored_files(tables: Iterable[Table]) -> set[str]:
    """The names in storage that rows point to."""
    names: set[str] = set()
    for table in tables:
        for field in columns(table):
            if isinstance(field, models.FileField):
                names.update(filter(None, table._base_manager.values_list(field.name, flat=True)))
    return names


def digest(file: Any) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(name: str) -> str:
    with default_storage.open(name) as file:
        return digest(file)


def summary(manifest: dict[str, Any]) -> str:
    rows = {noun: manifest["tables"][f"surveyapp.{noun}"]["rows"] for noun in ("survey", "paper", "verdict")}
    counts = {**rows, "account": manifest["tables"]["surveyapp.user"]["rows"], "file": len(manifest["files"])}
    return ", ".join(plural(count, noun) for noun, count in counts.items())
