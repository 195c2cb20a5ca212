from ecolink_site.transfer.records import SuggestionRecord
from ecolink_site.transfer.report import Count, Report
from ecolink_site.transfer.writer.marks import Graveyard
from memories import changes
from memories.models import Change, Entry, Kind, Suggestion, Tombstone
from memories.queries.lookup import entry_named
from memories.text import digest_of


def store_suggestions(
    records: list[SuggestionRecord], graveyard: Graveyard, report: Report
) -> None:
    present = set(Suggestion.objects.values_list("uuid", flat=True))
    for record in records:
        waiting = record.status == Suggestion.Status.WAITING
        digest = record.digest or Tombstone.statement(record.key, digest_of(record.content))
        if record.id in present or _was_erased(record, digest, graveyard):
            report.count(Count.UNCHANGED, waiting)
            continue
        present.add(record.id)
        target, target_version = _target(record)
        Suggestion.objects.create(
            uuid=record.id,
            status=record.status,
            pool_id=record.pool,
            key=record.key,
            content=record.content,
            digest=digest,
            importance=record.importance,
            source=record.source,
            origin=record.origin,
            timestamp=record.timestamp,
            settled_at=record.settled_at,
            target=target,
            target_version=target_version,
        )
        if waiting:
            report.count(Count.SUGGESTIONS)
            changes.record(Change.Topic.SUGGESTION, Change.Action.ADDED, str(record.id))


def _was_erased(record: SuggestionRecord, digest: str, graveyard: Graveyard) -> bool:
    """Erasing a fact also deletes the suggestions about it."""
    return (
        graveyard.holds_id(record.id)
        or graveyard.outdates(record.timestamp, digest)
        or graveyard.outdates(record.timestamp, Tombstone.key(record.key), record.pool)
        or (record.target is not None and graveyard.holds_id(record.target))
    )


def _target(record: SuggestionRecord) -> tuple[Entry | None, str]:
    if record.target_version is not None:
        known = Entry.objects.filter(uuid=record.target).first() if record.target else None
        return known, record.target_version
    fact = entry_named(record.pool, Kind.FACT, record.key) if record.key else None
    # With no version, a suggestion that is older than its fact shows as overtaken.
    return fact, fact.version if fact and fact.changed_at <= record.timestamp else ""
