"""Telling a fault of the machine from a fault of the program, in words for whoever is waiting."""

import errno
from dataclasses import dataclass

from django.db import InterfaceError, OperationalError


@dataclass(frozen=True)
class Outage:
    message: str
    status: int  # over HTTP


DISK_FULL = Outage(
    "The server’s disk is full, so this was not saved. Everything saved before is safe. "
    "Try again when whoever runs the server has made room.",
    507,
)
DATABASE_DOWN = Outage("The database is busy or not answering. Everything saved is safe. Try again in a moment.", 503)
STORAGE_DOWN = Outage(
    "The file storage is not answering, or refuses the server. Everything saved is safe. Try again in a moment.", 503
)
LONG_WRITE = Outage("The server is storing a large import, deletion or other change. Try again in a few seconds.", 503)


class HeldUp(Exception):
    """A long write is in a request's way. It is no refusal, so that nothing takes it for a final answer."""


# A full disk shows in SQLite as one of these, by which of its files had to grow.
_SQLITE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
_POSTGRES_FULL = "53100"


def outage_behind(error: BaseException | None) -> Outage | None:
    """Follows the chain of causes: a failed write is often hidden behind the failure of its clean-up."""
    found = None
    while error:
        if (
            (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG))
            or getattr(error, "sqlite_errorname", "") in _SQLITE_FULL
            or getattr(error, "sqlstate", "") == _POSTGRES_FULL
        ):
            return DISK_FULL
        if isinstance(error, HeldUp):
            return LONG_WRITE
        # SQLite calls a mistake in a query an operational error too.
        mistake = getattr(error.__cause__, "sqlite_errorname", "") == "SQLITE_ERROR"
        if isinstance(error, OperationalError | InterfaceError) and not mistake:
            found = DATABASE_DOWN
        if _is_storage_failure(error):
            found = STORAGE_DOWN
        error = error.__cause__ or error.__context__
    return found


def _is_storage_failure(error: BaseException) -> bool:
    """Told by the names of boto3's classes, since it is an extra. A file that is not there is no outage."""
    names = {f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__}
    if "botocore.exceptions.ClientError" in names:
        status = vars(error)["response"].get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        return bool(status == 403 or status >= 500)
    return bool(names & {"botocore.exceptions.ConnectionError", "botocore.exceptions.HTTPClientError"})
