"""Keeping SQLite's query planner informed. PostgreSQL does this by itself.

Uninformed, it takes a survey for ten papers, and an export of 5,000 takes several times as long.
"""

from contextlib import suppress

from django.db import DatabaseError, connection

from surveyapp.models import Event, Outcome, Paper, Review, Verdict

# Told that a table is small, the planner scans it, and goes on doing so while an import makes it large.
LARGE = 1_000


def inform(*, afresh: bool = False) -> None:
    """Measures the large tables that have doubled or halved, or all of them `afresh`. Failing to costs only speed."""
    if connection.vendor != "sqlite":
        return
    with suppress(DatabaseError), connection.cursor() as cursor:
        known: dict[str, int] = {}
        if not afresh and cursor.execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'").fetchone():
            known = dict(
                cursor.execute("SELECT tbl, max(CAST(stat AS INTEGER)) FROM sqlite_stat1 GROUP BY 1").fetchall()
            )
        for model in (Paper, Review, Verdict, Outcome, Event):
            table, rows = model._meta.db_table, model._base_manager.count()
            if rows >= LARGE and not rows / 2 < known.get(table, 0) < rows * 2:
                cursor.execute(f"ANALYZE {table}")
