"""Copies of the SQLite database: taking them, rotating them, and looking into them."""

import json
import sqlite3
from collections.abc import Iterable
from datetime import timedelta
from enum import StrEnum
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ecolink_site import environment
from ecolink_site.storage import sqlite_files
from memories.errors import Refusal
from memories.models import Entry

SUFFIX = ".sqlite3"
_ABANDONED_AFTER = timedelta(hours=1)


class Reason(StrEnum):
    DAILY = "daily"
    MANUAL = "manual"
    MIGRATION = "before-migration"
    RESTORE = "before-restore"
    DAMAGE = "damaged"


class NotSQLite(Refusal):
    template = _("This pool is in PostgreSQL. Use pg_dump and pg_restore, or “ecolink export”.")


class WouldOverwrite(Refusal):
    template = _("%(file)s already exists. Choose another name.")


def folder() -> Path:
    return environment.backup_folder()


def pool_file() -> Path:
    if file := sqlite_files.pool_file():
        return file
    raise NotSQLite


def new_path(reason: Reason, parent: Path | None = None) -> Path:
    if parent is None:
        parent = folder()
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return parent / f"{timezone.localtime():%Y-%m-%d-%H%M%S-%f}-{reason}{SUFFIX}"


def kept(reason: Reason | None = None) -> list[Path]:
    """The files in the backup folder, oldest first."""
    return sorted(folder().glob(f"*{reason or ''}{SUFFIX}"))


def usable() -> list[Path]:
    return [file for file in kept() if not file.stem.endswith(Reason.DAMAGE)]


def take(reason: Reason) -> Path:
    source, target = pool_file(), new_path(reason)
    sqlite_files.copy_as(source, target)
    return target


def take_elsewhere(target: Path) -> Path:
    """Back up to a file or into a folder of the user's choice."""
    target = (new_path(Reason.MANUAL, target) if target.is_dir() else target).absolute()
    if target.exists():
        raise WouldOverwrite(file=target)
    target.parent.mkdir(parents=True, exist_ok=True)
    sqlite_files.copy_as(pool_file(), target)
    # Noted, so that erasing can name this copy too.
    with _register().open("a", encoding="utf-8") as register:
        print(target, file=register)
    return target


def take_daily_if_due() -> Path | None:
    """Old copies go only once a new one has passed its check, and never for an empty pool."""
    keep, today = settings.ECOLINK_DAILY_BACKUPS, timezone.localdate().isoformat()
    if not keep or not sqlite_files.pool_file():
        return None
    if any(file.name.startswith(today) for file in kept(Reason.DAILY)):
        return None
    if not Entry.objects.exists():
        return None
    newest = take(Reason.DAILY)
    sqlite_files.verify(newest, thorough=True)
    # Not later ones: two services that rotate at once would remove each other's.
    earlier = [file for file in kept(Reason.DAILY) if file < newest]
    for stale in (*earlier[: max(len(earlier) + 1 - keep, 0)], *_abandoned_drafts()):
        stale.unlink(missing_ok=True)
    return newest


def backups_holding(uuids: Iterable[UUID]) -> list[Path]:
    """The backups that hold any of these entries, and those too damaged to tell."""
    wanted = json.dumps([uuid.hex for uuid in uuids])
    elsewhere = _register().read_text("utf-8").splitlines() if _register().exists() else []
    candidates = dict.fromkeys([*kept(), *map(Path, elsewhere)])
    return [file for file in candidates if file.exists() and _may_hold(file, wanted)]


def _may_hold(file: Path, uuids_json: str) -> bool:
    query = "SELECT 1 FROM memories_entry WHERE uuid IN (SELECT value FROM json_each(?)) LIMIT 1"
    try:
        with sqlite_files.opened(file) as backup:
            return backup.execute(query, [uuids_json]).fetchone() is not None
    except sqlite3.Error:
        return True


def _register() -> Path:
    return settings.ECOLINK_HOME / "backups-elsewhere.txt"


def _abandoned_drafts() -> list[Path]:
    """Half-written copies, left by a process that was killed."""
    cutoff = (timezone.now() - _ABANDONED_AFTER).timestamp()
    return [draft for draft in folder().glob("*.draft*") if draft.stat().st_mtime < cutoff]
