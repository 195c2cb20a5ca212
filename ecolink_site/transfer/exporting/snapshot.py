"""The pool as records."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby

from django.db import connection

from artifacts.models import SaveRequest
from ecolink_site.transfer.records import (
    ClassificationRecord,
    EntryRecord,
    PoolRecord,
    PreferencesRecord,
    RequestRecord,
    SuggestionRecord,
    TextRecord,
    TombstoneRecord,
)
from memories.models import (
    ClassificationChange,
    Entry,
    HarvestedMessage,
    Importance,
    Kind,
    Policy,
    Pool,
    Preferences,
    Source,
    Suggestion,
    Tombstone,
    Version,
)

_ENTRIES_PER_BATCH = 500
# A text may take 1.5 MB.
TEXTS_PER_FETCH = 10


@contextmanager
def one_moment() -> Iterator[None]:
    """Reads in this block see one state of the pool, and keep no writer waiting."""
    if connection.in_atomic_block:
        yield
        return
    # Not `atomic`, which on SQLite is set to take the write lock.
    isolation = "" if connection.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def entries() -> Iterator[EntryRecord]:
    last = 0
    while batch := list(Entry.objects.filter(id__gt=last).order_by("id")[:_ENTRIES_PER_BATCH]):
        yield from _entry_records(batch)
        last = batch[-1].id


def _entry_records(batch: list[Entry]) -> Iterator[EntryRecord]:
    span = (batch[0].id, batch[-1].id)
    history = defaultdict(list)
    for one in ClassificationChange.objects.filter(entry__id__range=span).order_by("id"):
        record = ClassificationRecord(Policy(one.policy), Source(one.source), one.timestamp)
        history[one.entry_id].append(record)
    requests = defaultdict(list)
    for save in SaveRequest.objects.filter(text__entry__id__range=span).order_by("pk"):
        request = RequestRecord(save.request_id, save.name_digest, save.entry_version)
        requests[save.text_id].append(request)
    versions = Version.objects.filter(entry__id__range=span).order_by("entry", "number")
    by_entry = groupby(versions.iterator(TEXTS_PER_FETCH), lambda version: version.entry_id)
    for entry, (_pk, texts) in zip(batch, by_entry, strict=True):
        yield EntryRecord(
            id=entry.uuid,
            versions=[_text_record(text, requests[text.id]) for text in texts],
            key=entry.key,
            pool=entry.pool_id,
            kind=Kind(entry.kind),
            policy=Policy(entry.policy),
            importance=Importance(entry.importance),
            pinned=entry.pinned,
            archived=entry.archived,
            version=entry.version,
            changed_at=entry.changed_at,
            last_used_at=entry.last_used_at,
            trashed_at=entry.trashed_at,
            classifications=tuple(history[entry.id]),
        )


def _text_record(text: Version, requests: list[RequestRecord]) -> TextRecord:
    source = Source(text.source)
    return TextRecord(text.content, text.timestamp, source, text.origin, tuple(requests))


def pools() -> Iterable[PoolRecord]:
    return (PoolRecord(one.id, one.name, one.merged_into_id) for one in Pool.objects.order_by("id"))


def suggestions() -> Iterator[SuggestionRecord]:
    for one in Suggestion.objects.select_related("target").order_by("id").iterator():
        yield SuggestionRecord(
            id=one.uuid,
            content=one.content,
            key=one.key,
            pool=one.pool_id,
            status=Suggestion.Status(one.status),
            importance=Importance(one.importance),
            source=Source(one.source),
            origin=one.origin,
            timestamp=one.timestamp,
            settled_at=one.settled_at,
            digest=one.digest,
            target=one.target.uuid if one.target else None,
            target_version=one.target_version,
        )


def tombstones() -> Iterable[TombstoneRecord]:
    marks = Tombstone.objects.order_by("id").iterator()
    return (TombstoneRecord(mark.digest, mark.timestamp, mark.pool_id) for mark in marks)


def harvested_messages() -> Iterable[str]:
    return HarvestedMessage.objects.order_by("pk").values_list("pk", flat=True).iterator()


def preferences() -> PreferencesRecord | None:
    own = Preferences.objects.first()
    if own is None:
        return None
    return PreferencesRecord(own.review_everything, own.blocked_words, own.dropped)
