"""Markdown and text files. Each becomes an artifact named by its path, unless Ecolink wrote it."""

import unicodedata
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from ecolink_site.transfer.files import File
from ecolink_site.transfer.readers.front_matter import FrontMatter, split_front_matter
from memories.harvest.privacy import holds_secret
from memories.models import SHARED, Kind, Policy, Pool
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
        # By a passing id for each pool and name that front matter gives.
        self.pools: dict[str, PoolRecord] = {}
        # Those with a file in the folder of that name, where the export put its facts.
        self.confirmed: dict[str, PoolRecord] = {}
        # The first file with each name and text.
        self.firsts: dict[tuple[str, str], File] = {}

    def add(self, file: File, text: str) -> File | None:
        """Where two files are one memory, keep the later text and return the other's file."""
        fields, body = split_front_matter(text)
        check_content(body)
        if fields:
            return self._keep(file, self._exported(file, fields, body))
        first = self.firsts.setdefault((file.path.name, digest_of(body)), file)
        # Such as an archive beside its unpacked folder, or a folder given with its parent.
        is_same_file = file.location and file.location == first.location
        if first is not file and (first.archive != file.archive or is_same_file):
            return file
        return self._keep(file, _note(file, body))

    def _keep(self, file: File, entry: EntryRecord) -> File | None:
        if entry.id not in self.entries:
            self.entries[entry.id] = file, entry
            return None
        rivals = sorted([self.entries[entry.id], (file, entry)], key=_claim, reverse=True)
        (kept_file, kept), (other_file, other) = rivals
        self.entries[kept.id] = kept_file, kept
        is_older = other.current.timestamp < kept.current.timestamp
        if is_older or other.current.content == kept.current.content:
            return other_file
        # A file that was duplicated in an editor has the id and the date of its original.
        other.id = derived_id("markdown copy", str(kept.id), str(other_file.path))
        other.key, other.policy = other_file.path.stem, Policy.MANUAL
        other.private, other.privacy_chosen = other.private or None, False
        return self._keep(other_file, other)

    def records(self) -> Records:
        homes, pools = self._settle_pools()
        entries = [entry for _file, entry in self.entries.values()]
        for entry in entries:
            if written := self.pools.get(entry.pool):
                entry.pool = homes[entry.pool]
                if written.private and entry.pool != written.id:
                    entry.private = True
        return Records(entries, pools)

    def _settle_pools(self) -> tuple[dict[str, str], list[PoolRecord]]:
        """A file in which someone has typed another project's name goes to that project."""
        confirmed = self.confirmed.values()
        projects = {one.name: one.id for one in confirmed if one.kind == Pool.Kind.PROJECT}
        named = {SHARED, *projects.values()}
        projects[SHARED] = SHARED
        homes: dict[str, str] = {}
        pools = {pool.id: pool for pool in confirmed}
        for passing_id, pool in self.pools.items():
            home = pool
            if pool.name and passing_id not in self.confirmed and pool.id in named:
                made_up = derived_id("markdown project", pool.name).hex
                home = PoolRecord(
                    projects.get(pool.name, made_up), pool.name, kind=Pool.Kind.PROJECT
                )
            homes[passing_id] = home.id
            if home is pool or home.id != SHARED:
                pools.setdefault(home.id, home)
        return homes, list(pools.values())

    def _pool_of(self, file: File, fields: FrontMatter) -> str:
        passing_id = digest_of(fields.pool_id, fields.pool)
        name = "" if fields.pool == fields.pool_id else fields.pool
        self.pools[passing_id] = PoolRecord(
            fields.pool_id, name, kind=fields.pool_kind, private=fields.pool_private
        )
        is_in_its_folder = file.path.parent.name == fields.pool and fields.pool_id != SHARED
        if is_in_its_folder:
            self.confirmed[passing_id] = self.pools[passing_id]
        return passing_id

    def _exported(self, file: File, fields: FrontMatter, body: str) -> EntryRecord:
        is_edited = fields.digest != digest_of(body)
        # The choice to share a fact was not made for a password that is typed in later.
        if is_edited and fields.kind == Kind.FACT and holds_secret(fields.name, body):
            fields.private, fields.privacy_chosen = True, False
        is_judged = fields.private or fields.privacy_chosen or not is_edited
        return EntryRecord(
            fields.id,
            [TextRecord(body, fields.date, origin=_origin(file), sources=fields.sources)],
            fields.name or None,
            self._pool_of(file, fields),
            fields.kind,
            fields.policy,
            fields.importance,
            pinned=fields.pinned,
            archived=fields.archived,
            private=fields.private if is_judged else None,
            privacy_chosen=fields.privacy_chosen,
            hints=fields.hints,
            exported_digest=fields.digest,
        )


def _claim(rival: tuple[File, EntryRecord]) -> tuple[datetime, bool, int]:
    """The later text has the better claim to an id. Editors give a duplicate a longer name."""
    file, entry = rival
    return entry.current.timestamp, file.path.stem == entry.key, -len(file.path.name)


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
