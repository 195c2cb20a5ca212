"""Copies of the SQLite database: taking them, rotating them, and looking into them."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from enum import StrEnum
from itertools import chain
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from filelock import FileLock

from ecolink_site import environment
from ecolink_site.storage import export_drafts, sqlite_files
from memories.errors import Refusal
from memories.models import Entry

SUFFIX = ".sqlite3"


class Reason(StrEnum):
    DAILY = "daily"
    MANUAL = "manual"
    MIGRATION = "before-migration"
    RESTORE = "before-restore"
    DAMAGE = "damaged"


class NotSQLite(Refusal):
    template = _("This pool is in PostgreSQL. Use pg_dump and pg_restore, or “%(ecolink)s export”.")


class WouldOverwrite(Refusal):
    template = _("%(file)s already exists. Choose another name.")


def folder() -> Path:
    return environment.backup_folder()


def source() -> Path:
    if file := sqlite_files.location():
        return file
    raise NotSQLite


def new_path(reason: Reason, parent: Path | None = None) -> Path:
    if parent is None:
        parent = folder()
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return parent / f"{timezone.localtime():%Y-%m-%d-%H%M%S-%f}-{reason}{SUFFIX}"


def kept(reason: Reason | None = None) -> list[Path]:
    """The files in the backup folder, in the order in which they were taken.

    Their names would not tell it, since the clock may have been wrong.
    """
    places = {file.name: place for place, file in enumerate(_noted(), start=1)}
    tomorrow = (timezone.localdate() + timedelta(days=1)).isoformat()
    return sorted(
        folder().glob(f"*{reason or ''}{SUFFIX}"),
        key=lambda file: (places.get(file.name, 0), file.name < tomorrow, file.name),
    )


def usable() -> list[Path]:
    return [file for file in kept() if not file.stem.endswith(Reason.DAMAGE)]


def take(reason: Reason) -> Path:
    return _copy(source(), new_path(reason))


def take_elsewhere(target: Path) -> Path:
    """Back up to a file or into a folder of the user's choice."""
    target = (new_path(Reason.MANUAL, target) if target.is_dir() else target).absolute()
    if target.exists():
        raise WouldOverwrite(file=target)
    target.parent.mkdir(parents=True, exist_ok=True)
    return _copy(source(), target)


def _copy(pool: Path, target: Path) -> Path:
    """`target` appears whole or not at all."""
    with copying():
        # Noted first, so that its draft is found if this process is killed.
        with _register().open("a", encoding="utf-8") as register:
            print(target, file=register)
        with sqlite_files.draft_copy(pool, target) as draft:
            draft.replace(target)
    return target


def take_daily_if_due() -> Path | None:
    """Old copies go only once a new one has passed its check, and never for an empty pool."""
    keep, today = settings.ECOLINK_DAILY_BACKUPS, timezone.localdate().isoformat()
    if not keep or not sqlite_files.location():
        return None
    if any(file.name.startswith(today) for file in kept(Reason.DAILY)[-1:]):
        return None
    if not Entry.objects.exists():
        return None
    newest = take(Reason.DAILY)
    sqlite_files.verify(newest, thorough=True)
    for stale in kept(Reason.DAILY)[:-keep]:
        stale.unlink(missing_ok=True)
    return newest


@contextmanager
def copying() -> Iterator[None]:
    """One copy is made at a time, so any draft found in here was left by a killed process."""
    with FileLock(settings.ECOLINK_HOME / "copying.lock", is_singleton=True):
        targets = [
            environment.database_file(),
            *(one for one in _noted() if one.parent != folder()),
        ]
        for draft in chain(folder().glob("*.draft*"), *map(sqlite_files.drafts_of, targets)):
            draft.unlink(missing_ok=True)
        yield


def backups_holding(uuids: Iterable[UUID]) -> list[Path]:
    """The backups that hold any of these entries, and those too damaged to tell.

    No other copy of Ecolink's making may be left to hold them, so abandoned drafts go first.
    """
    export_drafts.discard_abandoned()
    wanted = json.dumps([uuid.hex for uuid in uuids])
    with copying():
        candidates = dict.fromkeys([*kept(), *_noted()])
    return [file for file in candidates if file.exists() and _may_hold(file, wanted)]


def _may_hold(file: Path, uuids_json: str) -> bool:
    query = "SELECT 1 FROM memories_entry WHERE uuid IN (SELECT value FROM json_each(?)) LIMIT 1"
    try:
        with sqlite_files.opened(file) as backup:
            return backup.execute(query, [uuids_json]).fetchone() is not None
    except sqlite3.Error:
        return True


def _register() -> Path:
    """Every backup that was taken, a line each. The name is from when it listed only some."""
    return settings.ECOLINK_HOME / "backups-elsewhere.txt"


def _noted() -> list[Path]:
    lines = _register().read_text("utf-8").splitlines() if _register().exists() else []
    return [Path(line) for line in lines if line]
