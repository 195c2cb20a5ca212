"""Creating entries, and changing one entry's name, text or classification."""

from datetime import datetime
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from memories import changes
from memories.errors import Invalid, NameInUse, StaleVersion
from memories.models import (
    SHARED,
    Change,
    ClassificationChange,
    Entry,
    Importance,
    Kind,
    Policy,
    Tombstone,
    Version,
)
from memories.models.entries import new_version_code
from memories.queries.lookup import entry_find, entry_named, nameless_fact, version_find
from memories.queries.pools import pool_with_id
from memories.services.pools import pool_ensure
from memories.text import check_content, clean_name, digest_of, required_name
from memories.transactions import recording, writing


class Provenance(NamedTuple):
    """Where a text comes from. `said_at` is the time of its message, if that is not now."""

    source: str
    origin: str = ""
    said_at: datetime | None = None

    def time(self) -> datetime:
        return self.said_at or timezone.now()

    def version(self, content: str, number: int) -> Version:
        return Version.of(
            check_content(content),
            number=number,
            timestamp=self.time(),
            source=self.source,
            origin=self.origin,
        )


def entry_at_version(handle: str, version: str) -> Entry:
    entry = entry_find(handle)
    if entry.version != version:
        raise StaleVersion(ref=entry.ref, version=entry.version)
    return entry


def require_free_name(pool_id: str, kind: str, key: str | None) -> None:
    if key and (holder := entry_named(pool_id, kind, key)):
        raise NameInUse(key=key, ref=holder.ref, version=holder.version)


def entry_add(entry: Entry, content: str, by: Provenance) -> Entry:
    """Store a new entry. The caller is writing, and has checked that its name is free."""
    first = by.version(content, number=1)
    entry.ref = Entry.ref_of(entry.uuid)
    entry.set_current(first)
    entry.changed_at = first.timestamp
    entry.save(force_insert=True)
    # Every reply names the pool, and this is quicker than leaving it to the ORM.
    entry.pool = pool_with_id(entry.pool_id) or entry.pool
    first.entry = entry
    first.save(force_insert=True)
    changes.record(Change.Topic.ENTRY, Change.Action.ADDED, entry.ref)
    return entry


def entry_revise(
    entry: Entry,
    by: Provenance,
    *,
    content: str | None = None,
    key: str | None = None,
    policy: str | None = None,
) -> Entry:
    """Change an entry that the caller has just read while writing.

    None leaves a part as it is, and an empty key removes a fact's name.
    """
    renamed = key is not None and _rename(entry, key)
    rewritten = content is not None and _rewrite(entry, content, by)
    reclassified = policy is not None and _reclassify(entry, policy, by)
    if renamed or rewritten or reclassified:
        entry.version = new_version_code()
        entry.changed_at = by.time()
        entry.save(force_update=True)
        changes.record(Change.Topic.ENTRY, Change.Action.CHANGED, entry.ref)
    return entry


def _rename(entry: Entry, name: str) -> bool:
    key = required_name(name) if entry.kind == Kind.ARTIFACT else clean_name(name)
    if key == entry.key:
        return False
    require_free_name(entry.pool_id, entry.kind, key)
    if entry.key and entry.kind == Kind.FACT:
        Tombstone.objects.create(digest=Tombstone.key(entry.key), pool_id=entry.pool_id)
    entry.key = key
    return True


def _rewrite(entry: Entry, content: str, by: Provenance) -> bool:
    version = by.version(content, number=entry.number + 1)
    if version.digest == entry.digest:
        return False
    version.entry = entry
    version.save(force_insert=True)
    entry.set_current(version)
    return True


def _reclassify(entry: Entry, policy: str, by: Provenance) -> bool:
    if policy not in Policy.values:
        raise Invalid(_("The classification is either “manual” or “universal”."))
    if policy == entry.policy:
        return False
    ClassificationChange.objects.create(entry=entry, policy=policy, source=by.source)
    entry.policy = policy
    return True


@writing()
def entry_update(
    handle: str,
    version: str,
    by: Provenance,
    *,
    content: str | None = None,
    key: str | None = None,
    policy: str | None = None,
) -> Entry:
    """Change an entry on behalf of someone who has seen it at `version`."""
    entry = entry_at_version(handle, version)
    return entry_revise(entry, by, content=content, key=key, policy=policy)


@writing()
def entry_restore_version(handle: str, version: str, number: int, by: Provenance) -> Entry:
    """Bring back an earlier text, as a new version."""
    entry = entry_at_version(handle, version)
    return entry_revise(entry, by, content=version_find(entry, number).content)


@writing()
def fact_write(
    content: str,
    by: Provenance,
    *,
    key: str | None = None,
    pool_id: str = SHARED,
    importance: str = Importance.CALLED,
) -> tuple[Entry, bool]:
    """Store a fact, and tell whether it is a new entry.

    A key that the pool has gets a new version. A nameless fact that the pool has is returned
    as it is, which makes a retry safe.
    """
    key, pool_id = clean_name(key), pool_ensure(pool_id)
    if key:
        existing = entry_named(pool_id, Kind.FACT, key)
    else:
        existing = nameless_fact(pool_id, digest_of(check_content(content)))
    if existing:
        return entry_revise(existing, by, content=content), False
    return entry_add(Entry(pool_id=pool_id, key=key, importance=importance), content, by), True


@recording()
def entries_mark_used(entry_ids: list[int]) -> None:
    """Note that entries reached a model. This is no change to them, so the feed stays quiet."""
    Entry.objects.filter(id__in=entry_ids).update(last_used_at=timezone.now())
