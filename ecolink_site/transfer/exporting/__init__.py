"""Taking the pool out, a batch at a time, as it stood at one moment."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _

from memories.errors import Conflict, Invalid

# A text may take 1.5 MB.
TEXTS_PER_FETCH = 10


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
    with tempfile.TemporaryDirectory(prefix=".ecolink-", dir=path.parent) as scratch:
        draft = Path(scratch, "draft")
        yield draft
        _require_free(path)
        draft.rename(path)


def _require_free(path: Path) -> None:
    if os.path.lexists(path):
        raise Conflict(_("“%(path)s” already exists. Choose a new name."), path=str(path))
