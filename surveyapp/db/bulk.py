"""Inserts hundreds of thousands of rows, where `bulk_create` would spend most of its time building objects."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet

MANY = 100  # rows or papers


BATCH = 1000


def batches(ids: list[int]) -> Iterator[list[int]]:
    """Parts that are small enough to be the parameters of one query."""
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))


def insert(model: type[Model], names: Sequence[str], rows: Iterable[Sequence[str | int | None]]) -> None:
    """Each row has a plain value for each of the named fields. Other fields take their default."""
    fields = {field.name: field for field in model._meta.concrete_fields if not (field.primary_key or field.generated)}
    named = [fields.pop(name) for name in names]
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in fields.values()]
    columns = [connection.ops.quote_name(str(field.column)) for field in (*named, *fields.values())]
    target = f"{connection.ops.quote_name(model._meta.db_table)} ({', '.join(columns)})"
    whole_rows = ((*row, *defaults) for row in rows)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in whole_rows:
                    copy.write_row(row)
        else:
            statement = f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})"
            cursor.executemany(statement, whole_rows)  # type: ignore[arg-type]  # SQLite takes any iterable


def delete(rows: QuerySet[Any]) -> None:
    """In one statement, with no cascade: nothing may refer to these rows."""
    ids, params = rows.values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"DELETE FROM {connection.ops.quote_name(rows.model._meta.db_table)} WHERE id IN ({ids})", params
        )


def analyze(written: int, *models: type[Model]) -> None:
    """Until PostgreSQL learns of many new rows it plans for none, and a query of a second can take minutes."""
    if written > MANY and connection.vendor == "postgresql":
        tables = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in models)
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {tables}")
