"""The current texts as Markdown files, with names that Windows, macOS and Linux all accept."""

import os
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import IO

from ecolink_site.transfer.exporting import snapshot
from memories.models import UNDATED, Entry, Kind, Pool

# Together with "facts" they leave about 130 of Windows' 260 characters for the folder's own path.
_FILE_NAME_BYTES = 180
_FILE_NAME_CHARS = 70
_FOLDER_NAME_CHARS = 40

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]')
_RESERVED = re.compile(r"(con(in\$|out\$)?|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


def safe_name(wanted: str, limit: int) -> str:
    name = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", " ".join(wanted.split())))[:limit]
    name = name.encode()[:_FILE_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if not name or _RESERVED.match(name) else name


class _Names:
    """Hands out paths that differ even where the file system ignores case."""

    def __init__(self) -> None:
        self.uses: Counter[str] = Counter()

    def claim(self, folder: PurePosixPath, stem: str, suffix: str = "") -> PurePosixPath:
        path = folder / f"{stem}{suffix}"
        wanted = _folded(path)
        while self.uses[_folded(path)]:
            self.uses[wanted] += 1
            path = folder / f"{stem} ({self.uses[wanted]}){suffix}"
        self.uses[_folded(path)] = 1
        return path


def _folded(path: PurePosixPath) -> str:
    return unicodedata.normalize("NFKD", str(path).upper().casefold())


def _files() -> Iterator[tuple[PurePosixPath, bytes, datetime]]:
    """Artifacts lie at the top, so that importing the folder gives them their names back."""
    names, top = _Names(), PurePosixPath()
    folders = {
        pool.id: names.claim(top / "facts", safe_name(str(pool), _FOLDER_NAME_CHARS))
        for pool in Pool.objects.filter(id__in=Entry.objects.live().values("pool")).order_by("id")
    }
    entries = Entry.objects.live().with_content().order_by("id")
    rows = entries.values_list("kind", "pool", "key", "timestamp", "content")  # type: ignore[misc]
    for kind, pool_id, key, timestamp, content in rows.iterator(snapshot.TEXTS_PER_FETCH):
        folder = top if kind == Kind.ARTIFACT else folders[pool_id]
        stem = safe_name(key or content[:_FILE_NAME_CHARS], _FILE_NAME_CHARS)
        yield names.claim(folder, stem, ".md"), content.encode(), timestamp


def write_folder(folder: Path) -> int:
    """Fill an empty folder, and return the number of files."""
    written = 0
    with snapshot.one_moment():
        for relative, content, timestamp in _files():
            path = folder / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600, exist_ok=False)
            path.write_bytes(content)
            if timestamp > UNDATED:
                os.utime(path, (timestamp.timestamp(), timestamp.timestamp()))
            written += 1
    return written


def write_zip(stream: IO[bytes]) -> None:
    with snapshot.one_moment(), zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for relative, content, _timestamp in _files():
            archive.writestr(str(relative), content)
