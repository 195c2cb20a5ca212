"""One writer at a time, across threads and processes.

That makes "read, check, write" safe inside these blocks, and keeps the change feed in order.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError, connection, transaction

from memories.errors import Busy, ReadOnly
from memories.storage import storage_refusal

_POSTGRES_LOCK = 0xEC0117C
_MOMENT_MS = 200
_LOCK_TIMEOUT = {
    "sqlite": ("PRAGMA busy_timeout", "PRAGMA busy_timeout = {}"),
    "postgresql": ("SHOW lock_timeout", "SET lock_timeout = '{}'"),
}

# SQLite's own waiting is a sleep and a retry, which starves threads; a lock queues them.
_turn = threading.RLock()
read_only = threading.Event()


@contextmanager
def recording() -> Iterator[None]:
    """A transaction for records about conversations, which a read-only service keeps too."""
    outermost = not connection.in_atomic_block
    try:
        with _turn, transaction.atomic():
            if outermost and connection.vendor == "postgresql":
                with connection.cursor() as cursor:
                    cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_POSTGRES_LOCK])
            yield
    except DatabaseError as error:
        if refusal := storage_refusal(error):
            raise refusal from error
        raise


@contextmanager
def writing_if_free() -> Iterator[None]:
    """For a note that a reader makes in passing: `Busy` rather than a wait behind an import."""
    if not _turn.acquire(timeout=_MOMENT_MS / 1000):
        raise Busy
    try:
        with _waiting_briefly(), recording():
            yield
    finally:
        _turn.release()


@contextmanager
def _waiting_briefly() -> Iterator[None]:
    show, change = _LOCK_TIMEOUT[connection.vendor]
    with connection.cursor() as cursor:
        cursor.execute(show)
        (usual,) = cursor.fetchone()
        cursor.execute(change.format(_MOMENT_MS))
        try:
            yield
        finally:
            cursor.execute(change.format(usual))


@contextmanager
def writing() -> Iterator[None]:
    """A transaction that changes memories. Also usable as a decorator: `@writing()`."""
    if read_only.is_set():
        raise ReadOnly
    with recording():
        yield
