"""Each DSH workspace has a pool, so that projects do not overwrite each other's facts."""

from pathlib import PureWindowsPath
from typing import NamedTuple

from memories.text import digest_of, storable_name


class Workspace(NamedTuple):
    pool_id: str
    name: str


def workspace_at(path: str) -> Workspace:
    """The path stays out of both parts, since they are shown to browsers and models."""
    # This class reads either kind of separator, and the host may be another machine.
    folder = PureWindowsPath(path)
    # Only Windows, where a path has a drive, ignores case for certain.
    identity = folder.as_posix().lower() if folder.drive else folder.as_posix()
    name = storable_name(folder.name)
    return Workspace(f"dsh-{digest_of(identity)[:12]}", name or "DSH")
