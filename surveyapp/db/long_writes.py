"""Keeping a long write from taking all of the server's threads with the requests that wait for it.

A transaction that changes many papers puts up a sign. A request that would have to wait for it takes one of a few
places, or is turned away before it has changed anything. Without a sign, and outside a request, everybody just waits.
"""

import os
import threading
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.core.files import locks
from django.db import OperationalError, connection, transaction

from surveyapp.db.exclusive import lock_folder
from surveyapp.outages import HeldUp

MANY_PAPERS = 500  # fewer are written in well under a second
PLACES = 4  # for waiting requests, in each web process

_SIGN = "long-write"
_ADVISORY_KEY = zlib.crc32(_SIGN.encode()) % 2**31
_SHORT_WAIT = 25  # ms
_SQLITE_WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")


@dataclass
class _Request:
    patient: bool
    until_answered: ExitStack
    admitted: bool = False  # it has a place, or has written and can no longer be told that nothing was done


_places = threading.BoundedSemaphore(PLACES)
_request: ContextVar[_Request | None] = ContextVar("request", default=None)


def announce(survey_id: int, papers: int) -> None:
    """A step of an action that holds the survey's lock. The sign stays until its transaction ends, in any way."""
    if papers < MANY_PAPERS:
        return
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_ADVISORY_KEY, survey_id % 2**31])
    elif not _file_sign_is_up():
        transaction.on_commit(_FileSign())


class _FileSign:
    """SQLite's. A commit calls it, and a rollback forgets it. Either closes the file, which lets go of its lock."""

    def __init__(self) -> None:
        file = _open_sign()
        self._take_down = weakref.finalize(self, os.close, file)
        locks.lock(file, locks.LOCK_EX)

    def __call__(self) -> None:
        self._take_down()


def _open_sign() -> int:
    return os.open(lock_folder() / _SIGN, os.O_RDWR | os.O_CREAT, 0o600)


def _file_sign_is_up() -> bool:
    file = _open_sign()
    try:
        return not locks.lock(file, locks.LOCK_SH | locks.LOCK_NB)
    finally:
        os.close(file)


def _advisory_sign_is_up(survey_id: int) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT CASE WHEN pg_try_advisory_lock_shared(%s, %s) THEN NOT pg_advisory_unlock_shared(%s, %s)"
            " ELSE true END",
            [_ADVISORY_KEY, survey_id % 2**31] * 2,
        )
        return bool(cursor.fetchone()[0])


def _holds_sqlite() -> bool:
    """Inside a transaction, the sign could only be its own."""
    return not connection.in_atomic_block and _file_sign_is_up()


@contextmanager
def answering(*, patient: bool) -> Iterator[None]:
    """Around a request. One that is easily sent again is not patient, and never takes a place."""
    with ExitStack() as stack:
        stack.callback(_request.reset, _request.set(_Request(patient, stack)))
        if connection.vendor == "sqlite":
            stack.enter_context(connection.execute_wrapper(_before_first_write))
        yield


@contextmanager
def unless_held_up() -> Iterator[None]:
    """Around a write that a request can do without, so that one which only reads never waits."""
    with ExitStack() as stack:
        if request := _request.get():
            stack.callback(setattr, request, "patient", request.patient)
            request.patient = False
        with suppress(HeldUp):
            yield


def before_row_lock(survey_id: int) -> None:
    """PostgreSQL's check, before a lock that a long write in this survey would hold. It may raise HeldUp."""
    request = _request.get()
    if request and not request.admitted and connection.vendor == "postgresql" and _advisory_sign_is_up(survey_id):
        _take_place(request)


def _before_first_write(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
    """SQLite's check. Any write waits for any other, so it looks at the statements."""
    request = _request.get()
    if request is None or request.admitted or not sql.startswith(_SQLITE_WRITES):
        return execute(sql, *arguments)
    # The writer that it waits for may yet turn out to be a long one, so it keeps looking for the sign.
    with short_waits() as waits:
        for _ in range(waits):
            if not request.admitted and _holds_sqlite():
                _take_place(request)
            try:
                result = execute(sql, *arguments)
            except OperationalError as error:
                if getattr(error.__cause__, "sqlite_errorname", "") != "SQLITE_BUSY":
                    raise
                busy = error
            else:
                request.admitted = True
                return result
    raise HeldUp if _holds_sqlite() else busy


@contextmanager
def short_waits() -> Iterator[int]:
    """SQLite waits only briefly for a lock inside. Yields how many such waits make its usual one."""
    usual = connection.settings_dict["OPTIONS"]["timeout"] * 1000
    connection.connection.execute(f"PRAGMA busy_timeout = {_SHORT_WAIT}")
    try:
        yield usual // _SHORT_WAIT
    finally:
        connection.connection.execute(f"PRAGMA busy_timeout = {usual}")


def _take_place(request: _Request) -> None:
    if not (request.patient and _places.acquire(blocking=False)):
        raise HeldUp
    request.until_answered.callback(_places.release)
    request.admitted = True
