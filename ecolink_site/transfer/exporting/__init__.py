"""Taking the pool out, a batch at a time, as it stood at one moment."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _
from filelock import FileLock

from memories.errors import Conflict, Invalid
from memories.files import replace_file

# A text may take 1.5 MB.
TEXTS_PER_FETCH = 10
_UNFINISHED = "ecolink-unfinished-"


@contextmanager
def one_moment() -> Iterator[None]:
    """Reads in this block see one state of the pool, and keep no writer waiting."""
    if connection.in_atomic_block:
        yield
        return
    # Not `atomic`, which on SQLite is set to take the write lock.
    isolation = "" if connection.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def default_name() -> str:
    return f"ecolink-{timezone.localtime():%Y-%m-%d-%H%M%S}"


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Where to write what then appears at `path`: whole or not at all, and over nothing else."""
    if not path.parent.is_dir():
        raise Invalid(_("There is no folder at “%(path)s”."), path=str(path.parent))
    _require_free(path)
    # Not hidden: if this process is killed, the user must see that a copy of their texts is left.
    scratch = path.parent.absolute() / f"{_UNFINISHED}{secrets.token_hex(4)}"
    pointer = settings.ECOLINK_HOME / "unfinished-export"
    with FileLock(settings.ECOLINK_HOME / "export.lock"):
        _discard_draft(pointer)
        replace_file(pointer, os.fsencode(scratch))
        try:
            scratch.mkdir(mode=0o700)
            draft = scratch / "draft"
            yield draft
            _require_free(path)
            draft.rename(path)
        finally:
            _discard_draft(pointer)


def _discard_draft(pointer: Path) -> None:
    """One export is written at a time, so the draft is this one's or a killed one's."""
    with suppress(FileNotFoundError):
        scratch = Path(os.fsdecode(pointer.read_bytes()))
        if scratch.name.startswith(_UNFINISHED):
            shutil.rmtree(scratch, ignore_errors=True)
        pointer.unlink()


def _require_free(path: Path) -> None:
    if os.path.lexists(path):
        raise Conflict(_("“%(path)s” already exists. Choose a new name."), path=str(path))
