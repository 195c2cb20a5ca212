"""Putting an export on disk: private, whole or not at all, and never over something else."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.utils import timezone
from django.utils.translation import gettext as _

from ecolink_site.transfer.exporting.json_file import write_json
from ecolink_site.transfer.exporting.markdown_files import write_folder
from memories.errors import Conflict, Invalid


def default_name() -> str:
    return f"ecolink-{timezone.localtime():%Y-%m-%d-%H%M%S}"


def export_json(path: Path) -> int:
    with _draft_of(path) as draft:
        draft.touch(mode=0o600)
        with draft.open("wb") as stream:
            written = write_json(stream)
            stream.flush()
            os.fsync(stream.fileno())
    return written


def export_markdown(path: Path) -> int:
    with _draft_of(path) as draft:
        draft.mkdir(mode=0o700)
        return write_folder(draft)


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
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
