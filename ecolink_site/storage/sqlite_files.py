"""Looking at and copying SQLite files directly: Django's connection would write to them."""

import glob
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from django.db import connection

from memories.database.faults import storage_refusal
from memories.errors import Busy, Damaged


def location() -> Path | None:
    """The pool's own file, or None on PostgreSQL."""
    return Path(connection.settings_dict["NAME"]) if connection.vendor == "sqlite" else None


def opened(file: Path) -> closing[sqlite3.Connection]:
    # "rw" never creates a file. Unlike "ro", it leaves no -wal and -shm files behind.
    uri = f"file:{quote(str(file))}?mode=rw"
    return closing(sqlite3.connect(uri, uri=True, timeout=60))


def migrations_in(file: Path) -> set[tuple[str, str]]:
    """Refuses a file that is not a pool, an empty one included."""
    with opened(file) as database:
        if not database.execute("PRAGMA table_info(memories_entry)").fetchall():
            raise Damaged
        return set(database.execute("SELECT app, name FROM django_migrations"))


def verify(file: Path, *, thorough: bool = False) -> None:
    """Read every page. `thorough` also compares each index with its table."""
    check = "integrity_check" if thorough else "quick_check"
    with opened(file) as database:
        # Table by table, to leave out virtual ones. From 3.44 on, SQLite's own check would work
        # through the whole search index, which is slow, and which `doctor` can rebuild anyway.
        stored = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
        for (table,) in [("sqlite_master",), *database.execute(stored)]:
            if database.execute(f'PRAGMA {check}("{table}")').fetchone() != ("ok",):
                raise Damaged


def copy_into(source: Path, target: Path) -> None:
    """SQLite's online backup: a consistent copy, even while others write to either file."""
    with opened(source) as reader, opened(target) as writer:
        reader.backup(writer)


@contextmanager
def draft_copy(source: Path, target: Path) -> Iterator[Path]:
    """A checked, private, self-contained copy, beside the `target` that it is meant to become."""
    draft = target.with_name(f"{target.name}.{os.getpid()}.draft")
    try:
        draft.touch(mode=0o600)
        copy_into(source, draft)
        with opened(draft) as database:
            database.execute("PRAGMA journal_mode=DELETE")
        verify(draft)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def drafts_of(target: Path) -> list[Path]:
    """With their journals. A process that is killed leaves these behind."""
    return list(target.parent.glob(f"{glob.escape(target.name)}.*.draft*"))


def is_held(file: Path) -> bool:
    """Whether another connection has it open, even an idle one."""
    with opened(file) as database:
        try:
            database.executescript(
                "PRAGMA busy_timeout=1000; PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE"
            )
        except sqlite3.DatabaseError as error:
            return isinstance(storage_refusal(error), Busy)
    return False


def with_companions(file: Path) -> list[Path]:
    """A database file and its write-ahead files, as far as they exist."""
    names = (file.name + suffix for suffix in ("", "-wal", "-shm"))
    return [path for path in map(file.with_name, names) if path.exists()]
