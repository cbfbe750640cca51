"""Locks that are held across transactions and die with their process, so that a crash leaves nothing to time out."""

import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django import db
from django.conf import settings
from django.core.files import locks
from django.db import connection

# SQLite's locks are files, which cannot be deleted safely, so numbers share them. Sharing only makes one wait.
FILES_PER_NAME = 256


@contextmanager
def exclusive(name: str, number: int = 0, *, wait: bool = False) -> Iterator[bool]:
    """Yields whether this is now the lock's one holder among all the instance's processes."""
    attempt = _file_lock if connection.vendor == "sqlite" else _advisory_lock
    while True:
        with attempt(name, number) as held:
            if held or not wait:
                yield held
                return
        time.sleep(0.1)


def lock_folder() -> Path:
    folder = Path(settings.DATA_DIR, "locks")
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


@contextmanager
def _file_lock(name: str, number: int) -> Iterator[bool]:
    with open(lock_folder() / f"{name}-{number % FILES_PER_NAME}", "a") as file:
        yield locks.lock(file, locks.LOCK_EX | locks.LOCK_NB)


@contextmanager
def _advisory_lock(name: str, number: int) -> Iterator[bool]:
    key = [zlib.crc32(name.encode()) % 2**31, number % 2**31]
    with connection.cursor() as cursor:
        # Without keepalives, PostgreSQL takes two hours to notice that the holder's machine is gone.
        cursor.execute(
            "SELECT pg_try_advisory_lock(%s, %s), set_config('tcp_keepalives_idle', '30', false),"
            " set_config('tcp_keepalives_interval', '10', false)",
            key,
        )
        held = cursor.fetchone()[0]
    try:
        yield held
    finally:
        if held:
            try:
                with connection.cursor() as cursor:
                    cursor.execute("SELECT pg_advisory_unlock(%s, %s)", key)
            except db.Error:
                connection.close()  # which also lets go
