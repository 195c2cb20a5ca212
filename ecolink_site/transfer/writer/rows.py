"""Inserting new entries in bulk."""

from django.utils import timezone

from artifacts.models import SaveRequest
from ecolink_site.transfer.records import EntryRecord
from memories import changes
from memories.models import UNDATED, Change, ClassificationChange, Entry, Version
from memories.models.entries import new_version_code
from memories.text import digest_of


def insert_entries(records: list[EntryRecord]) -> None:
    histories = [_versions(record) for record in records]
    entries = Entry.objects.bulk_create(map(_entry, records, histories))
    for entry, history in zip(entries, histories, strict=True):
        for version in history:
            version.entry_id = entry.pk
    Version.objects.bulk_create(version for history in histories for version in history)
    ClassificationChange.objects.bulk_create(
        ClassificationChange(
            entry=entry, policy=one.policy, source=one.source, timestamp=one.timestamp
        )
        for record, entry in zip(records, entries, strict=True)
        for one in record.classifications
    )
    requests = map(_save_requests, records, entries, histories)
    SaveRequest.objects.bulk_create(
        (request for own in requests for request in own), ignore_conflicts=True
    )
    changes.record_entries(Change.Action.ADDED, (one for one in entries if not one.trashed_at))


def _versions(record: EntryRecord) -> list[Version]:
    return [
        Version.of(
            text.content,
            number=number,
            timestamp=text.timestamp,
            source=text.source,
            origin=text.origin,
        )
        for number, text in enumerate(record.versions, start=1)
    ]


def _entry(record: EntryRecord, history: list[Version]) -> Entry:
    written = record.current.timestamp
    entry = Entry(
        uuid=record.id,
        ref=Entry.ref_of(record.id),
        version=record.version or new_version_code(),
        pool_id=record.pool,
        kind=record.kind,
        key=record.key,
        policy=record.policy,
        importance=record.importance,
        pinned=record.pinned,
        archived=record.archived,
        # An undated fact is taken to hold now, so that an old chat's tags cannot replace it.
        changed_at=record.changed_at or (timezone.now() if written == UNDATED else written),
        last_used_at=record.last_used_at,
        trashed_at=record.trashed_at,
    )
    entry.set_current(history[-1])
    return entry


def _save_requests(record: EntryRecord, entry: Entry, history: list[Version]) -> list[SaveRequest]:
    return [
        SaveRequest(
            request_id=request.id,
            name_digest=request.name_digest or digest_of(record.key or ""),
            text=version,
            entry_version=request.version
            or (entry.version if text is record.current else new_version_code()),
        )
        for text, version in zip(record.versions, history, strict=True)
        for request in text.requests
    ]
