"""Keeping the index in step with the change feed, away from the writes themselves."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from django.db import DatabaseError, connection
from django.db.models import QuerySet

from memories.errors import Refusal
from memories.models import Change, Entry, IndexPosition
from memories.prepared import Prepared
from memories.search.backends import backend
from memories.search.terms import entry_terms, stamp
from memories.selections import feed_head
from memories.transactions import writing

# A row's number is its entry's id and then its size, so that ranking needs no other table.
SIZE_BITS = 5
SIZE_MASK = 2**SIZE_BITS - 1

# A batch is one transaction, which other writers wait for.
_BATCH_CHANGES = 900
_BATCH_CHARS = 300_000
_QUIET_SECONDS = 1

logger = logging.getLogger(__name__)
_position = Prepared(lambda: IndexPosition.objects.values_list("change_id"))


def row_number(entry_id: int, text: str) -> int:
    return entry_id << SIZE_BITS | len(text.encode()).bit_length()


def position() -> int:
    """The last change that the index reflects."""
    return next((change_id for (change_id,) in _position()), 0)


def catch_up(progress: Callable[[int, int], object] | None = None) -> None:
    """Index what the feed shows as pending. `progress` is told (changes done, total)."""
    start, end = position(), feed_head().id
    reached = start
    while reached < end:
        reached = _index_batch(end)
        if progress:
            progress(min(reached, end) - start, end - start)


@writing()
def _index_batch(end: int) -> int:
    # Read again: another thread or process may have done this batch while we waited to write.
    start = position()
    if start >= end:
        return start
    if not start:
        backend().clear()
    reached, entry_ids = _next_batch(start, end)
    entries = Entry.objects.filter(id__in=entry_ids).order_by("id").with_content()
    texts = entries.values_list("id", "key", "digest", "content")  # type: ignore[misc]
    _remove(entry_ids)
    backend().add(
        [
            (row_number(entry_id, text), " ".join([stamp(name, digest), *entry_terms(name, text)]))
            for entry_id, name, digest, text in texts
        ]
    )
    IndexPosition(id=1, change_id=reached).save()
    return reached


def _next_batch(start: int, end: int) -> tuple[int, set[int]]:
    """The change at which the batch after `start` ends, and the entries to index for it."""
    feed = _entry_changes().filter(id__gt=start, id__lte=end).order_by("id")
    changes = list(feed.values_list("id", "subject", "action")[:_BATCH_CHANGES])
    entries = Entry.objects.filter(ref__in={ref for _id, ref, _action in changes})
    sizes = {ref: (pk, chars) for ref, pk, chars in entries.values_list("ref", "id", "chars")}
    if altered := {ref for _id, ref, action in changes if action != Change.Action.ADDED}:
        for ref in _indexed_as_they_are(altered):
            del sizes[ref]
    entry_ids, total = set(), 0
    for change_id, ref, _action in changes:
        if ref in sizes:
            entry_id, chars = sizes.pop(ref)
            entry_ids.add(entry_id)
            total += chars
        if total > _BATCH_CHARS:
            return change_id, entry_ids
    return changes[-1][0] if len(changes) == _BATCH_CHANGES else end, entry_ids


def _indexed_as_they_are(refs: set[str]) -> list[str]:
    """Pinning, moving or reclassifying an entry leaves its terms as they were."""
    entries = list(Entry.objects.filter(ref__in=refs).values_list("ref", "id", "key", "digest"))
    stamps = [[stamp(name, digest)] for _ref, _id, name, digest in entries]
    return [
        ref
        for (ref, entry_id, *_rest), rows in zip(entries, backend().find(stamps, 100), strict=True)
        if entry_id in {row >> SIZE_BITS for row in rows}
    ]


def _entry_changes() -> QuerySet[Change]:
    return Change.objects.filter(topic=Change.Topic.ENTRY)


def _remove(entry_ids: Iterable[int]) -> None:
    backend().remove([(pk << SIZE_BITS, pk << SIZE_BITS | SIZE_MASK) for pk in sorted(entry_ids)])


@writing()
def forget(entry_ids: list[int]) -> None:
    """Remove every term of entries that are being erased, those of their old texts included."""
    _remove(entry_ids)
    backend().purge()


@writing()
def is_sound() -> bool:
    """Whether the index is undamaged, and holds each entry that is not merely pending."""
    rows = backend().rows()
    if rows is None or position() > feed_head().id:
        return False
    pending = _entry_changes().filter(id__gt=position()).values("subject")
    expected = Entry.objects.exclude(ref__in=pending).values_list("id", flat=True)
    return {row >> SIZE_BITS for row in rows}.issuperset(expected)


def rebuild(progress: Callable[[int, int], object] | None = None) -> None:
    with writing():
        IndexPosition.objects.all().delete()
        backend().clear()
    catch_up(progress)


def index_in_background() -> None:
    threading.Thread(target=_index_when_quiet, name="search index", daemon=True).start()


def _index_when_quiet() -> None:
    """Wait for a pause in writing, so as not to slow a run of saves."""
    seen = None
    while True:
        time.sleep(_QUIET_SECONDS)
        try:
            before, seen = seen, feed_head()
            # On a full disk, searches read the pending entries themselves.
            with suppress(Refusal):
                if seen == before:
                    catch_up()
        except DatabaseError:
            logger.exception("Could not update the search index")
            connection.close()
            time.sleep(60)
