"""Noticing that the SQLite file was deleted, replaced or overwritten while it is open.

SQLite would go on writing, to a file that is gone or over one that it has never read. A file that
is copied over the pool keeps the pool's inode, so the header carries two marks as well: which
pool this is, and how many writes it has had.
"""

import secrets
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from memories.errors import Replaced

_LARGEST_MARK = 2**31 - 1


class Marks(NamedTuple):
    pool: int
    writes: int

    @classmethod
    def of(cls, database: sqlite3.Connection) -> "Marks":
        return cls(*(_pragma(database, name) for name in ("application_id", "user_version")))

    def write_next(self, database: sqlite3.Connection) -> None:
        pool = self.pool or 1 + secrets.randbelow(_LARGEST_MARK)
        database.execute(f"PRAGMA application_id = {pool}")
        database.execute(f"PRAGMA user_version = {self.writes + 1}")


class _Fate(Enum):
    IN_PLACE = auto()
    # Deleted, renamed, or replaced by another file.
    MOVED = auto()
    OVERWRITTEN = auto()


@dataclass
class _Sighting:
    file: Path
    inode: int
    changed: int
    marks: Marks


_last: _Sighting | None = None


def watch(file: Path) -> None:
    """Take the file as it is now for the pool."""
    global _last
    status = file.stat()
    _last = _Sighting(file, status.st_ino, status.st_mtime_ns, _marks_on_disk(file))


def is_overwritten() -> bool:
    """Another file's bytes were copied into this one."""
    return _fate() is _Fate.OVERWRITTEN


def require_in_place() -> None:
    try:
        fate = _fate()
    except (OSError, sqlite3.Error) as error:
        # It went between two looks, or is half copied.
        raise Replaced from error
    if fate is not _Fate.IN_PLACE:
        raise Replaced


def _fate() -> _Fate:
    if _last is None:
        return _Fate.IN_PLACE
    try:
        status, earlier = _last.file.stat(), _last.marks
    except FileNotFoundError:
        return _Fate.MOVED
    if status.st_ino != _last.inode:
        return _Fate.MOVED
    if status.st_mtime_ns != _last.changed:
        marks = _marks_on_disk(_last.file)
        if earlier.pool not in {0, marks.pool} or marks.writes < earlier.writes:
            return _Fate.OVERWRITTEN
        _last.changed, _last.marks = status.st_mtime_ns, marks
    return _Fate.IN_PLACE


def count_write(database: sqlite3.Connection) -> None:
    """The last step of a transaction, which may have waited long for its turn."""
    if _last:
        require_in_place()
        Marks.of(database).write_next(database)


class Connection(sqlite3.Connection):
    """Opening a file that is gone would create an empty one."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        require_in_place()
        super().__init__(*arguments, **options)


def _marks_on_disk(file: Path) -> Marks:
    # "immutable" leaves out the write-ahead log. Python's own open() and close() would drop
    # every lock that this process holds on the file.
    uri = f"file:{quote(str(file))}?mode=ro&immutable=1"
    with closing(sqlite3.connect(uri, uri=True)) as database:
        try:
            # A checkpoint writes the header before the file has grown to match it.
            database.execute("PRAGMA writable_schema = ON")
            return Marks.of(database)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
                raise
    return Marks(0, 0)


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])
