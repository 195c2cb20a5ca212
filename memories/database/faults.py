"""Telling a fault of the disk or the database server from a bug."""

import sqlite3

from django.db import OperationalError

from memories.errors import Busy, Damaged, DiskFull, Refusal, Unreachable

_POSTGRES_DISK_FULL = "53100"
_POSTGRES_LOCK_TIMEOUT = "55P03"
# SQLite's extended codes add detail above the low byte.
_PRIMARY_CODE = 0xFF


def storage_refusal(error: BaseException) -> Refusal | None:
    """The refusal that explains a database error, or None if the error is not of that kind."""
    cause = error if isinstance(error, sqlite3.Error) else error.__cause__
    if isinstance(cause, sqlite3.Error):
        return _sqlite_refusal(cause)
    if getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL:
        return DiskFull()
    if getattr(cause, "sqlstate", None) == _POSTGRES_LOCK_TIMEOUT:
        return Busy()
    if isinstance(error, OperationalError):
        return Unreachable(reason=str(error).partition("\n")[0])
    return None


def _sqlite_refusal(error: sqlite3.Error) -> Refusal | None:
    match getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE:
        case sqlite3.SQLITE_BUSY:
            return Busy()
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_READONLY:
            return DiskFull()
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return Damaged()
        case sqlite3.SQLITE_CANTOPEN:
            return Unreachable(reason=str(error))
    return None
