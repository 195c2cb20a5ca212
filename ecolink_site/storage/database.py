"""Telling whether the database is one that this release can use, and migrating it."""

import os
import pkgutil
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils.translation import gettext_lazy as _

from ecolink_site.storage import backups, sqlite_files
from memories.database import pool_file
from memories.database.pool_file import Marks
from memories.errors import Refusal

Migrations = set[tuple[str, str]]

_POSTGRES_MIGRATION_LOCK = 0xEC0117D
_SETTLE_SECONDS = 0.5


class FromNewerRelease(Refusal):
    template = _(
        "This database was written by a newer Ecolink, and has been left as it is. Upgrade"
        " Ecolink, or run “%(ecolink)s restore” to choose an older backup."
    )


class Vanished(Refusal):
    template = _(
        "%(file)s is missing, but it has backups. Run “%(ecolink)s restore” to choose one, or move"
        " %(folder)s away to start with an empty pool."
    )


class RestoreInterrupted(Refusal):
    template = _(
        "A restore was interrupted. Run it again, or delete %(file)s to start with an empty pool."
    )


def is_current() -> bool:
    """False if it needs creating or migrating. Refuses one that migrating would not mend."""
    applied = _applied_migrations()
    refuse_newer(applied)
    return applied == _known_migrations()


def refuse_newer(applied: Migrations) -> None:
    if applied - _known_migrations():
        raise FromNewerRelease


def upgrade() -> None:
    """The caller holds the data folder's lock."""
    if is_current():
        return
    file = sqlite_files.location()
    if file is None:
        _migrate_postgresql()
    elif file.exists():
        backups.take(backups.Reason.MIGRATION)
        _migrate_sqlite()
    elif drafts := sqlite_files.drafts_of(file):
        raise RestoreInterrupted(file=min(drafts))
    elif backups.kept():
        raise Vanished(file=file, folder=backups.folder())
    else:
        _create(file)


def watch() -> None:
    """From here on, refuse to work on a file that has been swapped."""
    if file := sqlite_files.location():
        pool_file.watch(file)


def keep_settled() -> None:
    """For a thread of the service. It connects at once, since a file that has moved cannot be."""
    if sqlite_files.location():
        connection.ensure_connection()
        while True:
            settle()
            time.sleep(_SETTLE_SECONDS)


def settle() -> None:
    """Empty the write-ahead log into its file, without waiting for anyone.

    People copy, move and replace that file without its log. A log that stayed behind would be
    missing from the one, and be applied to the other.
    """
    file = sqlite_files.location()
    log = file and file.with_name(f"{file.name}-wal")
    # Whatever stands in the way now, the next round tries again.
    with suppress(OSError, sqlite3.Error, DatabaseError, Refusal):
        if not log or not log.stat().st_size:
            return
        if pool_file.is_overwritten():
            # Its pages belong to the file that is gone.
            os.truncate(log, 0)
            return
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA busy_timeout = 0")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _create(file: Path) -> None:
    """Build it under another name, so that a pool file without tables always means damage."""
    draft = file.with_name(f"{file.name}.new")
    for leftover in (*sqlite_files.with_companions(draft), *sqlite_files.with_companions(file)):
        leftover.unlink()
    draft.touch(mode=0o600)
    connection.settings_dict["NAME"] = str(draft)
    try:
        _migrate_sqlite()
        # Closing would do this too, but on a full disk it fails without a word.
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        connection.close()
        connection.settings_dict["NAME"] = str(file)
    draft.replace(file)


def _migrate_sqlite() -> None:
    """All or nothing: Django notes a migration after its commit, and a kill may come between."""
    # Django needs the checks off while it alters tables, and cannot do that in a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        _migrate()
        Marks.of(connection.connection).write_next(connection.connection)


def _migrate_postgresql() -> None:
    # Services on other machines have other data folders, and so do not share that lock.
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_POSTGRES_MIGRATION_LOCK])
    try:
        _migrate()
    finally:
        connection.close()


def _migrate() -> None:
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def _known_migrations() -> Migrations:
    # By file name: Django's own loader imports every migration, on every command.
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    }


def _applied_migrations() -> Migrations:
    if file := sqlite_files.location():
        return sqlite_files.migrations_in(file) if file.exists() else set()
    return set(MigrationRecorder(connection).applied_migrations())
