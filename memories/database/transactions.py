"""One writer at a time, across threads and processes.

That makes "read, check, write" safe inside these blocks, and keeps the change feed in order.
"""

import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

from django.db import DatabaseError, connection, transaction

from memories.database import pool_file
from memories.database.faults import storage_refusal
from memories.errors import Busy, ReadOnly

# The server has more threads than this, so that waiting writers leave some to readers.
MAX_WRITERS = 40
PATIENCE_SECONDS = 60
_MOMENT_SECONDS = 0.2
_MAX_BACKLOG = 10_000
_POSTGRES_LOCK = 0xEC0117C

logger = logging.getLogger(__name__)
read_only = threading.Event()
# SQLite's own waiting is a sleep and a retry, which starves threads; a lock queues them.
_turn = threading.Lock()
_places = threading.Semaphore(MAX_WRITERS)
_starting = threading.Lock()
_this_thread = threading.local()
_backlog: queue.Queue[Callable[[], object]] = queue.Queue(_MAX_BACKLOG)


@contextmanager
def writing() -> Iterator[None]:
    """A transaction that changes memories. Also usable as a decorator: `@writing()`."""
    if read_only.is_set():
        raise ReadOnly
    with recording():
        yield


@contextmanager
def recording(patience: float = PATIENCE_SECONDS) -> Iterator[None]:
    """A transaction for records about conversations, which a read-only service keeps too."""
    try:
        with transaction.atomic() if _has_turn() else _in_turn(patience):
            yield
    except DatabaseError as error:
        if refusal := storage_refusal(error):
            raise refusal from error
        raise


@contextmanager
def recording_if_free() -> Iterator[None]:
    """For a reader that could use a write: `Busy` rather than a wait behind an import."""
    with recording(_MOMENT_SECONDS):
        yield


def record_soon(work: Callable[[], object]) -> None:
    """Run `work` in a transaction: now if the pool is free, else later, in the order given."""
    if _has_turn() or not _backlog.unfinished_tasks:
        with suppress(Busy), recording_if_free():
            work()
            return
    try:
        _backlog.put_nowait(work)
    except queue.Full:
        raise Busy from None
    with _starting:
        _start_backlog_thread()


def wait_for_records(seconds: float = 10) -> bool:
    """Whether all that `record_soon` put off was written within that time."""
    deadline = time.monotonic() + seconds
    while _backlog.unfinished_tasks and time.monotonic() < deadline:
        time.sleep(0.02)
    return not _backlog.unfinished_tasks


def _has_turn() -> bool:
    return getattr(_this_thread, "has_turn", False)


@contextmanager
def _in_turn(patience: float) -> Iterator[None]:
    with ExitStack() as stack:
        for lock, seconds in ((_places, 0), (_turn, patience)):
            if not lock.acquire(timeout=seconds):
                raise Busy
            stack.callback(lock.release)
        _this_thread.has_turn = True
        stack.callback(setattr, _this_thread, "has_turn", False)
        begin = _begin_on_sqlite if connection.vendor == "sqlite" else _begin_on_postgresql
        with begin(round(patience * 1000)):
            yield


@contextmanager
def _begin_on_sqlite(milliseconds: int) -> Iterator[None]:
    pool_file.require_in_place()
    connection.ensure_connection()
    sqlite = connection.connection
    sqlite.execute(f"PRAGMA busy_timeout = {milliseconds}")
    try:
        with transaction.atomic():
            yield
            pool_file.count_write(sqlite)
    finally:
        sqlite.execute(f"PRAGMA busy_timeout = {PATIENCE_SECONDS * 1000}")


@contextmanager
def _begin_on_postgresql(milliseconds: int) -> Iterator[None]:
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute(
                "SET LOCAL lock_timeout = %s; SELECT pg_advisory_xact_lock(%s)",
                [milliseconds, _POSTGRES_LOCK],
            )
        yield


@cache
def _start_backlog_thread() -> None:
    threading.Thread(target=_write_backlog, daemon=True).start()


def _write_backlog() -> None:
    while True:
        work = _backlog.get()
        try:
            while not _written(work):
                time.sleep(_MOMENT_SECONDS)
        except Exception as error:
            # Its message could quote a memory.
            logger.error("A record could not be written: %s", type(error).__name__)
        finally:
            connection.close()
            _backlog.task_done()


def _written(work: Callable[[], object]) -> bool:
    with suppress(Busy), recording():
        work()
        return True
    return False
