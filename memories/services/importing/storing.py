"""Storing one source's records, under the rules that every other write follows."""

from contextlib import suppress
from dataclasses import asdict
from functools import cache

from django.utils.translation import gettext as _

from memories import changes
from memories.database.transactions import writing
from memories.errors import NameInUse
from memories.models import (
    SHARED,
    Change,
    Entry,
    HarvestedMessage,
    Kind,
    Policy,
    Pool,
    Preferences,
    Suggestion,
    Tombstone,
)
from memories.queries.lookup import entry_named
from memories.queries.pools import chat_pool_id
from memories.services.importing.entries import EntryImport, Requests
from memories.services.importing.records import (
    EntryRecord,
    PoolRecord,
    PreferencesRecord,
    Records,
    SuggestionRecord,
)
from memories.services.importing.report import Count, Progress, Report
from memories.services.pools import pool_ensure, pool_for_writing, pool_rename, pool_set_private
from memories.text import digest_of


@writing()
def records_store(records: Records, report: Report, progress: Progress) -> Requests:
    """All but the messages. The records have been through `prepare`."""
    pools = Pool.objects.exclude(id=SHARED)
    pools_before = pools.count()
    # Read before the records' own tombstones join them: their entries have outlived those.
    tombstones = set(Tombstone.objects.values_list("digest", flat=True))
    _drop_deleted_pools(records, tombstones)
    _store_pools(records, report)
    entries = EntryImport(tombstones, report)
    added = entries.store(records.entries, progress)
    _name_chats(records.pools, {entry.pool for entry in added})
    _store_suggestions([*records.suggestions, *entries.undecided], tombstones, report)
    _store_marks(records)
    _store_preferences(records.preferences, report)
    report.count(Count.POOLS, pools.count() - pools_before)
    return entries.requests


def _drop_deleted_pools(records: Records, tombstones: set[str]) -> None:
    """A pool that is gone, though all its entries have been here, was deleted with its name."""
    present = set(Pool.objects.values_list("id", flat=True))
    absent = [entry for entry in records.entries if entry.pool not in present]
    known = set(Entry.objects.values_list("uuid", flat=True))
    deleted = {entry.pool for entry in absent} - {
        entry.pool
        for entry in absent
        if entry.id not in known and Tombstone.identity(entry.id) not in tombstones
    }
    records.pools = [one for one in records.pools if deleted.isdisjoint((one.id, one.merged_into))]
    records.tombstones = [mark for mark in records.tombstones if mark.pool not in deleted]
    for entry in absent:
        entry.pool = SHARED if entry.pool in deleted else entry.pool


def _store_pools(records: Records, report: Report) -> None:
    """Create the missing pools, and point records at the heirs of merged ones."""
    given = {pool.id: pool for pool in records.pools}
    present = set(Pool.objects.values_list("id", flat=True))
    # Heirs come first, so that forwarding takes one step and cannot loop.
    for pool in sorted(given.values(), key=lambda pool: bool(pool.merged_into)):
        if pool.id not in present:
            _add_pool(pool, report)
    heir_of = cache(pool_ensure)
    _place_answers([entry for entry in records.entries if entry.conversation])
    homes = Pool.objects.in_bulk({heir_of(entry.pool) for entry in records.entries})
    for entry in records.entries:
        home = homes[heir_of(entry.pool)]
        was_private = entry.pool in given and given[entry.pool].private
        # It enters or leaves a private pool.
        if was_private != home.private and (was_private or entry.kind == Kind.FACT):
            entry.private = entry.private or not entry.privacy_chosen
        if entry.policy == Policy.PROJECT and home.kind != Pool.Kind.PROJECT:
            entry.policy = Policy.MANUAL
    records.repoint(heir_of)


def _place_answers(answers: list[EntryRecord]) -> None:
    """A private chat's answers are private, and those of a project's chat are that project's."""
    pools = Pool.objects.in_bulk() if answers else {}
    for answer in answers:
        if chat := pools.get(chat_pool_id(answer.conversation)):
            home = pools[chat.merged_into_id or chat.id]
            answer.private = answer.private or chat.private or home.private
            if home.kind == Pool.Kind.PROJECT:
                answer.pool = home.id


def _add_pool(pool: PoolRecord, report: Report) -> None:
    heir = pool_ensure(pool.merged_into) if pool.merged_into and pool.id != SHARED else pool.id
    if heir == pool.id:
        added = pool_for_writing(pool.id, name=pool.name, kind=pool.kind)
        if added.name not in {"", pool.name}:
            template = _("The name “%(name)s” is in use, so the imported one is called “%(new)s”.")
            report.note(template, name=pool.name, new=added.name)
    else:
        # Only a forwarding address, whose name need not be free.
        forwarding = {"name": pool.name, "kind": pool.kind, "merged_into_id": heir}
        Pool.objects.get_or_create(id=pool.id, defaults=forwarding)
    if pool.private:
        pool_set_private(pool.id, private=True)


def _name_chats(pools: list[PoolRecord], filled: set[str]) -> None:
    """Name the nameless pools that this run filled. A second run leaves a cleared name alone."""
    nameless = filled.intersection(Pool.objects.filter(name="").values_list("id", flat=True))
    for pool in pools:
        if pool.name and pool.id in nameless:
            with suppress(NameInUse):
                pool_rename(pool.id, pool.name)


def _store_suggestions(
    records: list[SuggestionRecord], tombstones: set[str], report: Report
) -> None:
    present = set(Suggestion.objects.values_list("uuid", flat=True))
    for record in records:
        waiting = record.status == Suggestion.Status.WAITING
        record.digest = record.digest or Tombstone.statement(record.key, digest_of(record.content))
        if record.id in present or _was_erased(record, tombstones):
            report.count(Count.UNCHANGED, waiting)
            continue
        present.add(record.id)
        columns = asdict(record)
        columns["target"], columns["target_version"] = _target(record)
        columns["said_in"] = Pool.objects.filter(id=record.said_in or "").first()
        Suggestion.objects.create(uuid=columns.pop("id"), pool_id=columns.pop("pool"), **columns)
        if waiting:
            report.count(Count.SUGGESTIONS)
            changes.record(Change.Topic.SUGGESTION, Change.Action.ADDED, str(record.id))


def _was_erased(record: SuggestionRecord, tombstones: set[str]) -> bool:
    """Erasing a fact also deletes the suggestions about it."""
    ids = filter(None, (record.id, record.target))
    name_lost = Tombstone.objects.filter(
        digest=Tombstone.key(record.key), pool=record.pool, timestamp__gte=record.timestamp
    )
    marks = (record.digest, *map(Tombstone.identity, ids))
    return not tombstones.isdisjoint(marks) or name_lost.exists()


def _target(record: SuggestionRecord) -> tuple[Entry | None, str]:
    if record.target_version is not None:
        known = Entry.objects.filter(uuid=record.target).first() if record.target else None
        return known, record.target_version
    fact = entry_named(record.pool, Kind.FACT, record.key) if record.key else None
    # With no version, a suggestion that is older than its fact shows as overtaken.
    return fact, fact.version if fact and fact.changed_at <= record.timestamp else ""


def _store_marks(records: Records) -> None:
    if records.tombstones:
        present = set(Tombstone.objects.values_list("digest", "pool", "timestamp"))
        Tombstone.objects.bulk_create(
            Tombstone(digest=mark.digest, pool_id=mark.pool, timestamp=mark.timestamp)
            for mark in records.tombstones
            if (mark.digest, mark.pool, mark.timestamp) not in present
        )
    HarvestedMessage.objects.bulk_create(
        map(HarvestedMessage, records.harvested_messages), ignore_conflicts=True
    )


def _store_preferences(record: PreferencesRecord | None, report: Report) -> None:
    if record is None:
        return
    own, _created = Preferences.objects.get_or_create(id=1, defaults=asdict(record))
    if (own.review_everything, own.blocked_words) != (
        record.review_everything,
        record.blocked_words,
    ):
        report.note(_("This pool has settings of its own, so the file's were not applied."))
