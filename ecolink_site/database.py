"""Telling whether the database is one that this release can use, and migrating it."""

import pkgutil
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder


def sqlite_file() -> Path | None:
    return Path(connection.settings_dict["NAME"]) if connection.vendor == "sqlite" else None


def is_current() -> bool:
    return _known_migrations() <= _applied_migrations()


def upgrade() -> None:
    if is_current():
        return
    if file := sqlite_file():
        file.touch(mode=0o600)
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def _known_migrations() -> set[tuple[str, str]]:
    # By file name: Django's own loader imports every migration, on every command.
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    }


def _applied_migrations() -> set[tuple[str, str]]:
    if (file := sqlite_file()) and not file.exists():
        return set()
    return set(MigrationRecorder(connection).applied_migrations())
