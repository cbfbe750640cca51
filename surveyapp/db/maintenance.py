"""What backup, restore, purging and the integrity check ask of the database itself."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.models import Model

from surveyapp.db.long_writes import short_waits


def has_rows(table: str) -> bool:
    """Works on the tables of any release, and on one that does not exist yet."""
    if table not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
        return cursor.fetchone() is not None


def encoding() -> str:
    """Of a PostgreSQL database."""
    with connection.cursor() as cursor:
        cursor.execute("SHOW server_encoding")
        return str(cursor.fetchone()[0])


def may_create_tables() -> bool:
    """In a PostgreSQL database."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT has_schema_privilege(current_schema(), 'CREATE')")
        return bool(cursor.fetchone()[0])


def damaged_pages(most: int) -> list[str]:
    """What SQLite finds wrong with its own file."""
    if connection.vendor != "sqlite":
        return []
    try:
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA integrity_check({most})")
            return [f"SQLite: {line}" for (line,) in cursor.fetchall() if line != "ok"]
    except DatabaseError as error:
        return [f"SQLite: {error}"]


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the database at one instant, and no writer waits for it."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        connection.ensure_connection()
        sqlite: Any = connection
        usual, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            sqlite.transaction_mode = usual
    else:
        with transaction.atomic():
            _execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield


def insert_as_given(table: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Saving a model would set its automatic times anew."""
    quote = connection.ops.quote_name
    names, places = ", ".join(map(quote, columns)), ", ".join("%s" for _ in columns)
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {quote(table._meta.db_table)} ({names}) VALUES ({places})", rows)


def defer_constraints() -> None:
    """Until the transaction ends, so that rows may come before those they point to."""
    if connection.vendor == "postgresql":
        _execute("SET CONSTRAINTS ALL DEFERRED")


def reset_sequences(tables: Iterable[type[Model]]) -> None:
    for statement in connection.ops.sequence_reset_sql(no_style(), list(tables)):
        _execute(statement)


def analyze_all() -> None:
    """Or PostgreSQL would plan its first queries for empty tables."""
    if connection.vendor == "postgresql":
        _execute("ANALYZE")


def empty_log() -> None:
    """SQLite's write-ahead log keeps what was deleted. Beside a long read this gives up, or writers would wait too."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        connection.ensure_connection()
        with suppress(DatabaseError), short_waits():
            _execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
