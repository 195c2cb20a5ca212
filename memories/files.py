"""Paths that users type, and the small files that stand beside the pool."""

import os
import shutil
from pathlib import Path


def replace_file(file: Path, data: bytes) -> None:
    """Whole or not at all, with the old file's permissions, or else private."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        draft.touch(mode=0o600)
        with draft.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def user_path(written: str) -> Path:
    """Windows shells pass "~" on as it is."""
    # Path.expanduser raises for a name such as "~notes.md".
    return Path(os.path.expanduser(written))  # noqa: PTH111
