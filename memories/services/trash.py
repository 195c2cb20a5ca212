"""The trash, and erasing from it for good."""

from collections.abc import Iterator

from django.contrib.admin.models import LogEntry
from django.db import connection, transaction
from django.utils import timezone

from memories import changes, search
from memories.models import Change, Entry, Kind, Merge, Suggestion, Tombstone
from memories.models.entries import EntryQuerySet
from memories.services.entries import entry_at_version, require_free_name
from memories.transactions import writing


@writing()
def entries_trash(entries: EntryQuerySet) -> int:
    now = timezone.now()
    changes.record_entries(Change.Action.DELETED, entries.live())
    return entries.live().update(trashed_at=now, changed_at=now)


@writing()
def entry_trash(handle: str, version: str) -> None:
    entries_trash(Entry.objects.filter(id=entry_at_version(handle, version).id))


@writing()
def entries_restore(entries: EntryQuerySet) -> int:
    """Take entries out of the trash: all of them, or none if a name has been taken since."""
    restored = list(entries.trashed())
    for entry in restored:
        require_free_name(entry.pool_id, entry.kind, entry.key)
        entry.trashed_at, entry.changed_at = None, timezone.now()
        entry.save(update_fields=["trashed_at", "changed_at"])
    changes.record_entries(Change.Action.ADDED, restored)
    return len(restored)


@writing()
def entries_erase(entries: EntryQuerySet) -> int:
    """Remove trashed entries and every copy of their text from the database."""
    erased = list(entries.trashed())
    for entry in erased:
        marks = Tombstone.objects.bulk_create(_tombstones(entry))
        Suggestion.objects.filter(digest__in=[mark.digest for mark in marks]).delete()
        Merge.objects.filter(members__entry=entry).delete()
        LogEntry.objects.filter(content_type__app_label="memories", object_id=entry.id).delete()
    changes.record_entries(Change.Action.ERASED, erased)
    search.forget([entry.id for entry in erased])
    entries.trashed().delete()
    transaction.on_commit(_scrub_files)
    return len(erased)


def _tombstones(entry: Entry) -> Iterator[Tombstone]:
    yield Tombstone(digest=Tombstone.identity(entry.uuid))
    if entry.kind == Kind.FACT:
        for digest in set(entry.versions.values_list("digest", flat=True)):
            yield Tombstone(digest=Tombstone.statement(entry.key, digest))
        if entry.key:
            yield Tombstone(digest=Tombstone.key(entry.key), pool_id=entry.pool_id)


def _scrub_files() -> None:
    """Deleted rows linger in the gaps of pages and in the write-ahead log."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
