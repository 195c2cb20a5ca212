import os
from pathlib import Path


def user_path(written: str) -> Path:
    """Windows shells pass "~" on as it is."""
    # Path.expanduser raises for a name such as "~notes.md".
    return Path(os.path.expanduser(written))  # noqa: PTH111


def dsh_ecolink_folder() -> Path | None:
    """Where dsh-ecolink keeps its memories by default, if it has run on this machine."""
    folder = Path.home() / ".dsh-memory"
    return folder if folder.is_dir() else None
