"""Whether a record continues an entry that the pool has."""

from pathlib import PurePath
from uuid import UUID

from django.db.models import F
from django.utils import timezone

from ecolink_site.transfer.records import EntryRecord, SuggestionRecord, TextRecord, derived_id
from memories.models import UNDATED, Entry, Kind, Policy, Source, Version


def is_newer(record: EntryRecord, entry: Entry) -> bool:
    if record.current.timestamp == UNDATED:
        return entry.current_version().source == Source.IMPORT
    return record.current.timestamp > entry.timestamp


def has_gone_back(record: EntryRecord, entry: Entry) -> bool:
    """Whether the source that wrote the entry's text has since returned to an earlier one."""
    if record.current.digest == entry.digest or record.current.timestamp <= entry.timestamp:
        return False
    own = entry.current_version()
    return (own.source, own.origin) == (Source.IMPORT, record.current.origin)


def is_plain_fact(record: EntryRecord) -> bool:
    marked = record.pinned or record.archived or record.trashed_at or record.policy != Policy.MANUAL
    return record.kind == Kind.FACT and not marked


def is_from_file(record: EntryRecord) -> bool:
    # An export names files too, but its entries have version codes, and may be out of date.
    is_markdown = record.kind == Kind.ARTIFACT and not record.version
    return is_markdown and PurePath(record.current.origin).is_absolute()


def artifacts_by_file() -> dict[str, Entry]:
    """The live artifacts whose text is still as an import left it, by where it came from."""
    texts = Version.objects.filter(
        entry__in=Entry.objects.live().filter(kind=Kind.ARTIFACT),
        number=F("entry__number"),
        source=Source.IMPORT,
    )
    return {text.origin: text.entry for text in texts.select_related("entry").defer("content")}


def text_id(record: EntryRecord, text: TextRecord) -> UUID:
    return derived_id("text", str(record.id), text.digest)


def as_suggestion(record: EntryRecord, fact: Entry) -> SuggestionRecord:
    return SuggestionRecord(
        id=derived_id("suggestion", str(text_id(record, record.current))),
        content=record.current.content,
        key=record.key or "",
        pool=record.pool,
        importance=record.importance,
        origin=record.current.origin,
        timestamp=timezone.now(),
        target=fact.uuid,
        target_version=fact.version,
    )
