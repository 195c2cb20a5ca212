"""An export while it is being written, and what a killed one leaves behind."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import FileLock, Timeout

from memories.errors import Conflict, Invalid
from memories.files import replace_file

_UNFINISHED = "ecolink-unfinished-"


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Where to write what then appears at `path`: whole or not at all, and over nothing else."""
    if not path.parent.is_dir():
        raise Invalid(_("There is no folder at “%(path)s”."), path=str(path.parent))
    _require_free(path)
    # Not hidden: if this process is killed, the user must see that a copy of their texts is left.
    scratch = path.parent.absolute() / f"{_UNFINISHED}{secrets.token_hex(4)}"
    with _lock():
        _discard_draft()
        replace_file(_pointer(), os.fsencode(scratch))
        try:
            scratch.mkdir(mode=0o700)
            draft = scratch / "draft"
            yield draft
            _require_free(path)
            draft.rename(path)
        finally:
            _discard_draft()


def discard_abandoned() -> None:
    """Leaves alone an export that is still running."""
    with suppress(Timeout), _lock().acquire(blocking=False):
        _discard_draft()


def _lock() -> FileLock:
    return FileLock(settings.ECOLINK_HOME / "export.lock")


def _pointer() -> Path:
    return settings.ECOLINK_HOME / "unfinished-export"


def _discard_draft() -> None:
    """One export is written at a time, so the draft is this one's or a killed one's."""
    with suppress(FileNotFoundError):
        scratch = Path(os.fsdecode(_pointer().read_bytes()))
        if scratch.name.startswith(_UNFINISHED):
            shutil.rmtree(scratch, ignore_errors=True)
        _pointer().unlink()


def _require_free(path: Path) -> None:
    if os.path.lexists(path):
        raise Conflict(_("“%(path)s” already exists. Choose a new name."), path=str(path))
