"""Inserts and deletes hundreds of thousands of rows, where Django would spend most of its time on each object."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import CASCADE, SET_NULL, DateTimeField, Field, JSONField, Model, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete

MANY = 100  # rows or papers


BATCH = 1000
_ROWS_AT_ONCE = 500  # in one INSERT. SQLite takes 32,766 values


def batches(ids: list[int], size: int = BATCH) -> Iterator[list[int]]:
    """Parts that are small enough to be the parameters of one query."""
    return (ids[start : start + size] for start in range(0, len(ids), size))


def insert(model: type[Model], names: Sequence[str], rows: Iterable[Sequence[str | int | None]]) -> None:
    """Each row has a plain value for each of the named fields. Other fields take their default."""
    fields = {field.name: field for field in _written_fields(model)}
    named = [fields.pop(name) for name in names]
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in fields.values()]
    target = _target(model, [*named, *fields.values()])
    whole_rows = ((*row, *defaults) for row in rows)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in whole_rows:
                    copy.write_row(row)
        else:
            for statement, values in _inserts(target, whole_rows):
                cursor.execute(statement, values)


def create(objects: Sequence[Model]) -> None:
    """As `bulk_create`, for new objects of one model whose fields hold plain values, times and JSON."""
    if not objects:
        return
    model, database = type(objects[0]), connections[DEFAULT_DB_ALIAS]
    fields = _written_fields(model)
    columns = []
    for field in fields:
        values = [getattr(each, field.attname) for each in objects]
        if isinstance(field, DateTimeField | JSONField):
            values = [field.get_db_prep_save(value, database) for value in values]
        columns.append(values)
    ids: list[int] = []
    with database.cursor() as cursor:
        for statement, values in _inserts(_target(model, fields), zip(*columns, strict=True)):
            ids += sorted(pk for (pk,) in cursor.execute(f"{statement} RETURNING id", values).fetchall())
    for each, pk in zip(objects, ids, strict=True):
        each.pk, each._state.adding, each._state.db = pk, False, DEFAULT_DB_ALIAS


def _written_fields(model: type[Model]) -> list["Field[Any, Any]"]:
    return [field for field in model._meta.concrete_fields if not (field.primary_key or field.generated)]


def _target(model: type[Model], fields: Sequence["Field[Any, Any]"]) -> str:
    quote = connection.ops.quote_name
    return f"{quote(model._meta.db_table)} ({', '.join(quote(str(field.column)) for field in fields)})"


def _inserts(target: str, rows: Iterator[Sequence[Any]]) -> Iterator[tuple[str, list[Any]]]:
    """Many rows in each statement, since SQLite sets up a table's checks anew for every one."""
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        places = f"({', '.join(['%s'] * len(batch[0]))})"
        yield f"INSERT INTO {target} VALUES {', '.join([places] * len(batch))}", list(chain.from_iterable(batch))


def delete(rows: QuerySet[Any]) -> None:
    """In one statement, with no cascade: nothing may refer to these rows."""
    ids, params = rows.values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"DELETE FROM {connection.ops.quote_name(rows.model._meta.db_table)} WHERE id IN ({ids})", params
        )


def delete_with_dependants(rows: QuerySet[Any]) -> None:
    """As `rows.delete()`, but reads no row. Which rows these are must not depend on what refers to them.

    The caller deletes what protects them first, and includes any row of their own table that cascades from them.
    """
    relations: Iterable[Any] = get_candidate_relations_to_delete(rows.model._meta)
    for relation in relations:
        referring = relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": rows})
        if relation.on_delete is SET_NULL:
            referring.update(**{relation.field.name: None})
        elif relation.on_delete is CASCADE and relation.related_model is not rows.model:
            delete_with_dependants(referring)
    delete(rows)


def analyze(written: int, *models: type[Model]) -> None:
    """Until PostgreSQL learns of many new rows it plans for none, and a query of a second can take minutes."""
    if written > MANY and connection.vendor == "postgresql":
        tables = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in models)
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {tables}")
