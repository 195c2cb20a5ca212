"""Telling whether the database is one that this release can use, and migrating it."""

import pkgutil
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils.translation import gettext_lazy as _

from ecolink_site.storage import backups, sqlite_files
from memories.errors import Refusal

Migrations = set[tuple[str, str]]

_POSTGRES_MIGRATION_LOCK = 0xEC0117D


class FromNewerRelease(Refusal):
    template = _(
        "This database was written by a newer Ecolink, and has been left as it is. Upgrade"
        " Ecolink, or run “ecolink restore” to choose an older backup."
    )


class Vanished(Refusal):
    template = _(
        "%(file)s is missing, but it has backups. Run “ecolink restore” to choose one, or move"
        " %(folder)s away to start with an empty pool."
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
    file = sqlite_files.pool_file()
    if file is None:
        _migrate_postgresql()
    elif file.exists():
        backups.take(backups.Reason.MIGRATION)
        _migrate()
    elif backups.usable():
        raise Vanished(file=file, folder=backups.folder())
    else:
        _create(file)


def _create(file: Path) -> None:
    """Build it under another name, so that a pool file without tables always means damage."""
    draft = file.with_name(f"{file.name}.new")
    for leftover in (*sqlite_files.with_companions(draft), *sqlite_files.with_companions(file)):
        leftover.unlink()
    draft.touch(mode=0o600)
    connection.settings_dict["NAME"] = str(draft)
    try:
        _migrate()
        # Closing would do this too, but on a full disk it fails without a word.
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        connection.close()
        connection.settings_dict["NAME"] = str(file)
    draft.replace(file)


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
    if file := sqlite_files.pool_file():
        return sqlite_files.migrations_in(file) if file.exists() else set()
    return set(MigrationRecorder(connection).applied_migrations())
