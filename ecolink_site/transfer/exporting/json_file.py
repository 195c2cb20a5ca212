"""The whole pool as one JSON file, a record to a line."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import IO, Any

from pydantic import TypeAdapter

from artifacts.models import SaveRequest
from ecolink_site.storage.export_drafts import draft_of
from ecolink_site.transfer.exporting import TEXTS_PER_FETCH, one_moment
from ecolink_site.transfer.readers.ecolink import OPENING, VERSION
from memories.models import (
    ClassificationChange,
    Entry,
    Fate,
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
from memories.services.importing.records import (
    CitationRecord,
    ClassificationRecord,
    EntryRecord,
    PoolRecord,
    PreferencesRecord,
    RequestRecord,
    SuggestionRecord,
    TextRecord,
    TombstoneRecord,
)

_ENTRIES_PER_BATCH = 500


def export_json(path: Path) -> int:
    with draft_of(path) as draft:
        draft.touch(mode=0o600)
        with draft.open("wb") as stream:
            written = write_json(stream)
            stream.flush()
            os.fsync(stream.fileno())
    return written


def write_json(stream: IO[bytes]) -> int:
    """Return the number of entries written."""
    with one_moment():
        stream.write(b"%b%d,\n" % (OPENING, VERSION))
        _write_list(stream, "pools", PoolRecord, _pools())
        written = _write_list(stream, "entries", EntryRecord, _entries())
        _write_list(stream, "suggestions", SuggestionRecord, _suggestions())
        _write_list(stream, "tombstones", TombstoneRecord, _tombstones())
        _write_list(stream, "harvested_messages", str, _harvested_messages())
        adapter: TypeAdapter[PreferencesRecord | None] = TypeAdapter(PreferencesRecord | None)
        stream.write(b'"preferences":%b}\n' % adapter.dump_json(_preferences()))
    return written


def _write_list(stream: IO[bytes], name: str, kind: type[Any], records: Iterable[Any]) -> int:
    adapter, written = TypeAdapter(kind), 0
    stream.write(f'"{name}":['.encode())
    for written, record in enumerate(records, start=1):
        stream.write(b",\n" if written > 1 else b"\n")
        stream.write(adapter.dump_json(record))
    stream.write(b"\n],\n")
    return written


def _entries() -> Iterator[EntryRecord]:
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
    for save in SaveRequest.objects.filter(version__entry__id__range=span).order_by("pk"):
        request = RequestRecord(save.request_id, save.name_digest, save.entry_version)
        requests[save.version_id].append(request)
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
            private=entry.private,
            privacy_chosen=entry.privacy_chosen,
            hints=entry.hints,
            version=entry.version,
            changed_at=entry.changed_at,
            last_used_at=entry.last_used_at,
            trashed_at=entry.trashed_at,
            classifications=tuple(history[entry.id]),
        )


def _text_record(version: Version, requests: list[RequestRecord]) -> TextRecord:
    sources = tuple(CitationRecord(**source) for source in version.sources)
    return TextRecord(
        version.content,
        version.timestamp,
        Source(version.source),
        version.origin,
        tuple(requests),
        sources,
        version.was_private,
        Fate(version.fate) if version.fate else None,
    )


def _pools() -> Iterable[PoolRecord]:
    for one in Pool.objects.order_by("id"):
        yield PoolRecord(one.id, one.name, one.merged_into_id, Pool.Kind(one.kind), one.private)


def _suggestions() -> Iterator[SuggestionRecord]:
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
            hints=one.hints,
            private=one.private,
            said_in=one.said_in_id,
            message=one.message,
        )


def _tombstones() -> Iterable[TombstoneRecord]:
    marks = Tombstone.objects.order_by("id").iterator()
    return (TombstoneRecord(mark.digest, mark.timestamp, mark.pool_id) for mark in marks)


def _harvested_messages() -> Iterable[str]:
    return HarvestedMessage.objects.order_by("pk").values_list("pk", flat=True).iterator()


def _preferences() -> PreferencesRecord | None:
    own = Preferences.objects.first()
    if own is None:
        return None
    return PreferencesRecord(own.review_everything, own.blocked_words, own.dropped)
