"""Import and export. Readers turn each format into records, which `memories` stores."""

from pathlib import Path


def dsh_ecolink_folder() -> Path | None:
    """Where dsh-ecolink keeps its memories by default, if it has run on this machine."""
    folder = Path.home() / ".dsh-memory"
    return folder if folder.is_dir() else None
