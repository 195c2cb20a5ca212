"""The trash, and erasing from it for good."""

import time
from collections.abc import Iterator

from django.contrib.admin.models import LogEntry
from django.db import OperationalError, connection, transaction
from django.db.backends.utils import CursorWrapper
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories import changes, search
from memories.database.transactions import writing
from memories.errors import Busy, NameInUse
from memories.models import Change, Entry, Kind, Suggestion, Tombstone, Version
from memories.models.entries import EntryQuerySet, new_version_code
from memories.queries.suggestions import fact_replaced_by, suggestions_waiting
from memories.services.bulk import entry_batches, in_batches
from memories.services.entries import entry_at_version
from memories.services.erasing_copies import copies_erase
from memories.services.organising import Placed, entries_change, names_for
from memories.text import digest_of, unnumbered

_CHECKPOINT_SECONDS = 5


class NotScrubbed(Busy):
    code = "not_scrubbed"
    template = _(
        "The memories are erased, but the database file could not be rewritten, so traces of "
        "them may remain in it until you next erase something. Check that the disk has room "
        "and that no other program has the file open."
    )


@writing()
def entries_trash(entries: EntryQuerySet) -> int:
    return entries_change(entries.live(), Change.Action.DELETED, trashed_at=timezone.now())


@writing()
def entry_trash(handle: str, version: str) -> None:
    entries_trash(Entry.objects.filter(id=entry_at_version(handle, version).id))


@writing()
def entries_restore(entries: EntryQuerySet, *, renaming: bool = False) -> Placed:
    """Take entries out of the trash.

    One whose name has been taken since gets a number after it, or without `renaming` stops all.
    """
    total = renamed = 0
    for batch in entry_batches(entries.trashed().newest_first()):
        for entry_id, key in names_for(batch).items():
            clashing = Entry.objects.filter(id=entry_id)
            if not renaming:
                raise NameInUse(key=clashing.get().key)
            renamed += clashing.update(key=key, version=new_version_code())
        total += entries_change(batch, Change.Action.ADDED, trashed_at=None)
    return Placed(total, renamed)


@writing()
def entries_erase(entries: EntryQuerySet) -> int:
    """Remove trashed entries and every copy of their names and text from the database."""
    batches = list(entry_batches(entries.trashed()))
    erased = [entry for batch in batches for entry in batch.only("ref")]
    if not erased:
        return 0
    changes.record_entries(Change.Action.ERASED, erased)
    search.forget([entry.id for entry in erased])
    _erase_suggestions(batches)
    for batch in batches:
        Tombstone.objects.bulk_create(_tombstones(batch))
        copies_erase(batch)
        # Versions, mentions and vectors go with their entry, and snapshots with their version.
        batch.delete()
    # Ecolink's own pages log nothing; a line from any other could quote any memory.
    LogEntry.objects.filter(content_type__app_label="memories").delete()
    transaction.on_commit(_scrub_files)
    return len(erased)


def _erase_suggestions(batches: list[EntryQuerySet]) -> None:
    """Drop what waits with an erased text, or with an erased name that no other fact answers to."""
    texts: set[str] = set()
    names: set[str] = set()
    targets: set[int] = set()
    for batch in batches:
        texts.update(Version.objects.filter(entry__in=batch).values_list("digest", flat=True))
        names.update(key.lower() for key in batch.values_list("key", flat=True) if key)
        targets.update(batch.values_list("id", flat=True))
    doomed = [
        suggestion
        for suggestion in suggestions_waiting()
        if suggestion.target_id in targets
        or digest_of(suggestion.content) in texts
        or (suggestion.key.lower() in names and not fact_replaced_by(suggestion))
    ]
    Tombstone.objects.bulk_create(Tombstone(digest=Tombstone.identity(one.uuid)) for one in doomed)
    for suggestion in doomed:
        changes.record(Change.Topic.SUGGESTION, Change.Action.DELETED, str(suggestion.uuid))
    for ids in in_batches([suggestion.id for suggestion in doomed]):
        Suggestion.objects.filter(id__in=ids).delete()


def _tombstones(entries: EntryQuerySet) -> Iterator[Tombstone]:
    for uuid in entries.values_list("uuid", flat=True):
        yield Tombstone(digest=Tombstone.identity(uuid))
    for kind, key, digest in entries.values_list("kind", "key", "versions__digest").distinct():
        # As an artifact too, which is what a Markdown file without front matter is imported as.
        marks = {Tombstone.of_text(one, key, digest) for one in (kind, Kind.ARTIFACT)}
        # The tag that wrote `allergy_2` said `allergy`.
        marks.add(Tombstone.of_text(kind, key and unnumbered(key), digest))
        yield from (Tombstone(digest=mark) for mark in sorted(marks))
    for key, pool_id in entries.facts().values_list("key", "pool").distinct():
        if key:
            yield Tombstone(digest=Tombstone.key(key), pool_id=pool_id)


def _scrub_files() -> None:
    """Deleted rows linger in the gaps of pages and in the write-ahead log."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
            if connection.vendor == "sqlite":
                _empty_log(cursor)
    except OperationalError as error:
        raise NotScrubbed from error


def _empty_log(cursor: CursorWrapper) -> None:
    """SQLite waits for readers, but not for another checkpoint, such as the service's own."""
    deadline = time.monotonic() + _CHECKPOINT_SECONDS
    while True:
        is_busy, *_pages = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not is_busy:
            return
        if time.monotonic() > deadline:
            raise NotScrubbed
        time.sleep(0.05)
