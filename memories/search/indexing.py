"""Keeping the index in step with the pool, away from the writes and the searches themselves."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import accumulate
from typing import NamedTuple

from django.db import DatabaseError, connection
from django.db.models import QuerySet

from memories import changes
from memories.database.transactions import recording_if_free, writing
from memories.errors import Refusal, Replaced
from memories.models import Change, Entry, IndexPosition
from memories.models.entries import EntryQuerySet
from memories.search import terms
from memories.search.backends import Document, backend, is_current
from memories.text import TEXTS_AT_ONCE

# A batch is stored in one transaction, which other writers wait for.
_BATCH_ENTRIES = 900
_BATCH_CHARS = 300_000
_POLL_SECONDS = 0.5
_MAX_DEFERRED_POLLS = 6
_BRIEF_SECONDS = 1
_STAMPED = ("id", "key", "hints", "digest")

logger = logging.getLogger(__name__)
Progress = Callable[[int, int], object]


class Position(NamedTuple):
    change_id: int = 0
    entry_id: int = 0


class Searchable(NamedTuple):
    """What is searched of an entry."""

    id: int
    key: str | None
    hints: str
    digest: str
    content: str

    def terms(self) -> set[str]:
        stamp = terms.stamp(*self[: len(_STAMPED)])
        return {stamp, *terms.entry_terms(self.key or "", self.content, self.hints)}

    def literal(self) -> str:
        """No query holds a line end, so none matches across the name and the text."""
        return f"{terms.literal_form(self.key or '')}\n{terms.literal_form(self.content)}"


def searchables(entries: EntryQuerySet) -> Iterator[Searchable]:
    rows = entries.with_content().values_list(*Searchable._fields)
    return map(Searchable._make, rows.iterator(chunk_size=TEXTS_AT_ONCE))


def position() -> Position:
    return Position(*IndexPosition.objects.values_list(*Position._fields).first() or ())


def pending() -> list[int]:
    """Entries that the index lacks, or holds as they once were."""
    if is_current():
        return []
    at = position()
    changed = Entry.objects.filter(ref__in=_changes_after(at).values("subject"))
    new = Entry.objects.filter(id__gt=at.entry_id).values_list("id", flat=True)
    return [*_outdated(changed.filter(id__lte=at.entry_id)), *new]


def _changes_after(at: Position) -> QuerySet[Change]:
    return Change.objects.filter(topic=Change.Topic.ENTRY, id__gt=at.change_id)


def _outdated(entries: EntryQuerySet) -> dict[int, int]:
    """Lengths by id. Pinning, moving or reclassifying an entry leaves its terms as they were."""
    rows = list(entries.values_list(*_STAMPED, "chars"))
    found = backend().find([[terms.stamp(*row[:-1])] for row in rows], 1) if rows else []
    return {row[0]: row[-1] for row, stamped in zip(rows, found, strict=True) if not stamped}


def catch_up(progress: Progress | None = None) -> None:
    """Index all that is pending. `progress` is told (entries done, total)."""
    total = len(pending()) if progress else 0
    for done in accumulate(filter(None, _index_batches(writing))):
        if progress:
            progress(min(done, total), total)


def catch_up_briefly() -> None:
    """For a process that does not outlive its search. Behind a writer, it leaves the index be."""
    deadline = time.monotonic() + _BRIEF_SECONDS
    with suppress(Refusal):
        for _count in _index_batches(recording_if_free):
            if time.monotonic() >= deadline:
                break


def _index_batches(turn: Callable[[], AbstractContextManager[None]]) -> Iterator[int]:
    """Yields the number of entries in each batch, once that is stored."""
    while not is_current() and (batch := _next_batch(start := position())):
        entries = Entry.objects.filter(id__in=batch.entry_ids).order_by("id")
        documents = [Document(one.id, one.terms(), one.literal()) for one in searchables(entries)]
        with turn():
            _store(documents, start, batch.end)
        yield len(documents)


class _Batch(NamedTuple):
    entry_ids: list[int]
    end: Position


def _next_batch(at: Position) -> _Batch | None:
    """Changes to entries that were indexed, and then new entries, which the feed may not show."""
    feed = list(_changes_after(at).order_by("id").values_list("id", "subject")[:_BATCH_ENTRIES])
    if feed:
        changed = Entry.objects.filter(ref__in={ref for _id, ref in feed}, id__lte=at.entry_id)
        outdated = _outdated(changed)
        entry_ids = _within_batch(outdated)
        # Once this batch is stored, a second look at the same changes finds only the rest.
        is_all = len(entry_ids) == len(outdated)
        return _Batch(entry_ids, at._replace(change_id=feed[-1][0]) if is_all else at)
    new = Entry.objects.filter(id__gt=at.entry_id).order_by("id").values_list("id", "chars")
    entry_ids = _within_batch(dict(new[:_BATCH_ENTRIES]))
    return _Batch(entry_ids, at._replace(entry_id=entry_ids[-1])) if entry_ids else None


def _within_batch(lengths: dict[int, int]) -> list[int]:
    chosen, chars = [], 0
    for entry_id, length in lengths.items():
        chosen.append(entry_id)
        if (chars := chars + length) > _BATCH_CHARS:
            break
    return chosen


def _store(documents: list[Document], start: Position, end: Position) -> None:
    """The documents were made before this turn to write, so the pool may have moved on."""
    if position() != start:
        return
    ids = [document.entry_id for document in documents]
    unerased = set(Entry.objects.filter(id__in=ids).values_list("id", flat=True))
    backend().remove(ids)
    backend().add([document for document in documents if document.entry_id in unerased])
    IndexPosition(id=1, **end._asdict()).save()


@writing()
def forget(entry_ids: list[int]) -> None:
    """Remove every term of entries that are being erased, those of their old texts included."""
    backend().remove(entry_ids)
    backend().purge()


@writing()
def is_sound() -> bool:
    """Whether the index is undamaged, and holds each entry that it has passed."""
    indexed, at = backend().entry_ids(), position()
    if indexed is None or at.change_id > changes.latest():
        return False
    passed = Entry.objects.filter(id__lte=at.entry_id)
    return indexed.issuperset(passed.values_list("id", flat=True))


def rebuild(progress: Progress | None = None) -> None:
    with writing():
        IndexPosition.objects.all().delete()
        backend().clear()
    catch_up(progress)


def index_in_background() -> None:
    threading.Thread(target=_keep_up, name="search index", daemon=True).start()


def _keep_up() -> None:
    while True:
        try:
            # On a full disk, searches read the pending entries themselves.
            with suppress(Refusal):
                catch_up()
            _wait_for_a_lull()
        except Replaced:
            return
        except DatabaseError:
            logger.exception("Could not update the search index")
            connection.close()
            time.sleep(60)


def _wait_for_a_lull() -> None:
    """A run of saves goes first, but not for ever: indexing would take turns from it."""
    for _poll in range(_MAX_DEFERRED_POLLS):
        before = changes.latest()
        time.sleep(_POLL_SECONDS)
        if changes.latest() == before:
            return
