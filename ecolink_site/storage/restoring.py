"""Putting a backup in the pool's place."""

import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from django.utils.translation import gettext_lazy as _

from ecolink_site.service import running
from ecolink_site.storage import backups, database, home, sqlite_files
from memories.database.faults import storage_refusal
from memories.database.pool_file import Marks
from memories.errors import Damaged, Refusal


class StillRunning(Refusal):
    template = _("Ecolink is running. Run “%(ecolink)s stop” first.")


class StillOpen(Refusal):
    template = _("DSH or an MCP client has the damaged database open. Close it, then try again.")


class UnusableBackup(Refusal):
    template = _("%(file)s is not a whole Ecolink backup. Nothing was changed.")


def restore(backup: Path) -> Path | None:
    """Return where the database that it replaces has been kept, if there was one."""
    pool = backups.source()
    if running.services():
        raise StillRunning
    if not backup.is_file() or not _is_sound(backup) or _same_file(backup, pool):
        raise UnusableBackup(file=backup)
    database.refuse_newer(sqlite_files.migrations_in(backup))
    with home.setup_lock(), backups.copying():
        is_sound = pool.exists() and _is_sound(pool)
        previous = backups.take(backups.Reason.RESTORE) if is_sound else None
        # The pool is touched only once the draft is whole, so a kill leaves one or the other.
        with sqlite_files.draft_copy(backup, pool) as draft:
            _carry_over(pool, draft)
            if is_sound:
                # In place, since an MCP server or DSH's read-only service may have the file open.
                sqlite_files.copy_into(draft, pool)
            else:
                previous = _set_aside(pool)
                draft.replace(pool)
    home.prepare()
    return previous


def _same_file(one: Path, other: Path) -> bool:
    return other.exists() and one.samefile(other)


def _is_sound(file: Path) -> bool:
    try:
        sqlite_files.migrations_in(file)
        sqlite_files.verify(file)
    except Damaged:
        return False
    except sqlite3.Error as error:
        if isinstance(storage_refusal(error), Damaged):
            return False
        raise
    return True


def _carry_over(pool: Path, draft: Path) -> None:
    """What must not go back in time, as far as the file can still tell it."""
    with sqlite_files.opened(draft) as restored:
        with suppress(sqlite3.DatabaseError), sqlite_files.opened(pool) as current:
            revoked = current.execute(
                "SELECT revoked_at, secret_digest FROM ecolink_site_device WHERE revoked_at NOTNULL"
            )
            restored.executemany(
                "UPDATE ecolink_site_device SET revoked_at = ? WHERE secret_digest = ?", revoked
            )
            # Or a program that has the pool open would take it for overwritten.
            Marks.of(current).write_next(restored)
        restored.commit()


def _set_aside(pool: Path) -> Path | None:
    """Keep a damaged file: it may hold newer text that SQLite's `.recover` can salvage."""
    existed, kept = pool.exists(), backups.new_path(backups.Reason.DAMAGE)
    # Its holder would go on writing to the file that was moved, and Windows would not move it.
    if existed and sqlite_files.is_held(pool):
        raise StillOpen
    for file in sqlite_files.with_companions(pool):
        shutil.move(file, kept.with_name(file.name.replace(pool.name, kept.name)))
    return kept if existed else None
