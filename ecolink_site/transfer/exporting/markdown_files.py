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

from django.db.models import F

from ecolink_site.storage.export_drafts import draft_of
from ecolink_site.transfer.exporting import TEXTS_PER_FETCH, one_moment
from ecolink_site.transfer.readers.front_matter import FrontMatter
from memories.models import SHARED, UNDATED, Entry, Kind, Pool, Version

# Together with "facts" they leave about 130 of Windows' 260 characters for the folder's own path.
_FILE_NAME_BYTES = 180
_FILE_NAME_CHARS = 70
_FOLDER_NAME_CHARS = 40

# Obsidian cannot link to a name that holds any of the first four.
_FORBIDDEN = re.compile(r'[#^\[\]<>:"/\\|?*\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]')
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
    names, top = _Names(), PurePosixPath()
    pools = Pool.objects.filter(id__in=Entry.objects.live().values("pool")).order_by("id").in_bulk()
    folders = {
        pool.id: names.claim(top / "facts", safe_name(str(pool), _FOLDER_NAME_CHARS))
        for pool in pools.values()
    }
    texts = Version.objects.filter(entry__trashed_at=None, number=F("entry__number"))
    for text in texts.select_related("entry").order_by("entry").iterator(TEXTS_PER_FETCH):
        entry = text.entry
        folder = top if entry.kind == Kind.ARTIFACT else folders[entry.pool_id]
        stem = safe_name(entry.key or text.content[:_FILE_NAME_CHARS], _FILE_NAME_CHARS)
        note = _front_matter(text, pools[entry.pool_id]).above(text.content)
        yield names.claim(folder, stem, ".md"), note.encode(), text.timestamp


def _front_matter(version: Version, pool: Pool) -> FrontMatter:
    entry = version.entry
    own = (
        "kind",
        "policy",
        "private",
        "privacy_chosen",
        "importance",
        "pinned",
        "archived",
        "hints",
    )
    return FrontMatter(
        id=entry.uuid,
        name=entry.key or "",
        date=version.timestamp,
        sources=version.sources,
        digest=version.digest,
        pool=SHARED if pool.id == SHARED else pool.name or pool.id,
        pool_id=pool.id,
        pool_kind=Pool.Kind(pool.kind),
        pool_private=pool.private,
        **{name: getattr(entry, name) for name in own},
    )


def export_markdown(folder: Path) -> int:
    """Return the number of files."""
    written = 0
    with draft_of(folder) as draft, one_moment():
        draft.mkdir(mode=0o700)
        for relative, content, timestamp in _files():
            path = draft / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600, exist_ok=False)
            path.write_bytes(content)
            if timestamp > UNDATED:
                os.utime(path, (timestamp.timestamp(), timestamp.timestamp()))
            written += 1
    return written


def write_zip(stream: IO[bytes]) -> None:
    with one_moment(), zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for relative, content, _timestamp in _files():
            archive.writestr(str(relative), content)
