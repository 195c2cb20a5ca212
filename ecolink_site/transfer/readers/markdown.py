"""Markdown and text files. Each becomes an artifact named by its path, unless Ecolink wrote it."""

import unicodedata
from uuid import UUID

from django.utils import timezone

from ecolink_site.transfer.files import File
from ecolink_site.transfer.readers.front_matter import FrontMatter, split_front_matter
from memories.models import SHARED, Kind, Pool
from memories.services.importing.records import (
    EntryRecord,
    PoolRecord,
    Records,
    TextRecord,
    derived_id,
    note_id,
)
from memories.text import MAX_CONTENT_BYTES, MAX_NAME_CHARS, check_content, digest_of

SUFFIXES = {".md", ".markdown"}
# With room for front matter that lists sources.
MAX_NOTE_BYTES = 2 * MAX_CONTENT_BYTES


class Notes:
    def __init__(self) -> None:
        self.entries: dict[UUID, tuple[File, EntryRecord]] = {}
        self.pools: dict[str, PoolRecord] = {}

    def add(self, file: File, text: str) -> File | None:
        """Where two files are one memory, keep the later text and return the other's file."""
        fields, body = split_front_matter(text)
        check_content(body)
        entry = self._exported(file, fields, body) if fields else _note(file, body)
        rival = self.entries.get(entry.id)
        if rival and rival[1].current.timestamp >= entry.current.timestamp:
            return file
        self.entries[entry.id] = file, entry
        return rival[0] if rival else None

    def records(self) -> Records:
        entries = [entry for _file, entry in self.entries.values()]
        return Records(entries, list(self.pools.values()))

    def _exported(self, file: File, fields: FrontMatter, body: str) -> EntryRecord:
        # Someone has typed a project's name into the file of a shared memory.
        if fields.pool_id == SHARED != fields.pool:
            fields.pool_id = derived_id("markdown project", fields.pool).hex
            fields.pool_kind = Pool.Kind.PROJECT
        name = "" if fields.pool == fields.pool_id else fields.pool
        self.pools[fields.pool_id] = PoolRecord(
            fields.pool_id, name, kind=fields.pool_kind, private=fields.pool_private
        )
        is_judged = fields.private or fields.privacy_chosen or fields.digest == digest_of(body)
        return EntryRecord(
            fields.id,
            [TextRecord(body, fields.date, origin=_origin(file), sources=fields.sources)],
            fields.name or None,
            fields.pool_id,
            fields.kind,
            fields.policy,
            fields.importance,
            pinned=fields.pinned,
            archived=fields.archived,
            private=fields.private if is_judged else None,
            privacy_chosen=fields.privacy_chosen,
            hints=fields.hints,
        )


def _note(file: File, content: str) -> EntryRecord:
    # macOS stores an accented letter as two characters, which nobody types.
    name = unicodedata.normalize("NFC", str(file.path.with_suffix("")))
    written = min(file.modified or timezone.now(), timezone.now())
    text = TextRecord(content, written, origin=_origin(file))
    return EntryRecord(note_id(name, text.digest), [text], name, kind=Kind.ARTIFACT, is_note=True)


def _origin(file: File) -> str:
    """A whole path, by which the next import knows the file again, or else only its name."""
    path = file.location
    if len(path) > MAX_NAME_CHARS:
        return f"{path[:40]}…{digest_of(path)}…{path[-120:]}"
    return path or file.path.name[-MAX_NAME_CHARS:]
