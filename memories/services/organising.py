"""The owner's own work on the pool: adding, classifying, pinning, archiving and moving."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from memories import changes
from memories.errors import Invalid
from memories.models import (
    SHARED,
    Change,
    ClassificationChange,
    Entry,
    Kind,
    Policy,
    Pool,
    Suggestion,
    Tombstone,
)
from memories.models.entries import EntryQuerySet, new_version_code
from memories.services.bulk import entry_batches, require_unchanged
from memories.services.entries import Provenance, entry_add, entry_revise, require_free_name
from memories.services.pools import pool_ensure
from memories.text import clean_name, numbered_name, required_name
from memories.transactions import writing


class Placed(NamedTuple):
    """How many entries arrived in a pool, and how many of those had to take another name."""

    total: int
    renamed: int


@writing()
def entry_create(
    content: str, by: Provenance, *, kind: str, key: str, pool_id: str, policy: str
) -> Entry:
    """Add an entry by hand. Unlike a model's write, this never replaces another's text."""
    name = required_name(key) if kind == Kind.ARTIFACT else clean_name(key)
    pool_id = pool_ensure(pool_id)
    require_free_name(pool_id, kind, name)
    entry = entry_add(Entry(pool_id=pool_id, kind=kind, key=name), content, by)
    return entry_revise(entry, by, policy=policy)


@writing()
def entries_classify(entries: EntryQuerySet, policy: Policy, by: Provenance, *, seen: int) -> int:
    """Reclassify all of them, or none if one that needs it has changed since `seen`."""
    affected = entries.live().exclude(policy=policy)
    require_unchanged(affected, seen)
    total = 0
    for batch in entry_batches(affected):
        ClassificationChange.objects.bulk_create(
            ClassificationChange(entry_id=entry_id, policy=policy, source=by.source)
            for entry_id in batch.values_list("id", flat=True)
        )
        # A version is only ever compared with the same entry's, so a batch can share one.
        total += entries_change(batch, policy=policy, version=new_version_code())
    return total


@writing()
def entries_pin(entries: EntryQuerySet, *, pinned: bool) -> int:
    return entries_change(entries.live().exclude(pinned=pinned), pinned=pinned)


@writing()
def entries_archive(entries: EntryQuerySet, *, archived: bool) -> int:
    return entries_change(entries.live().exclude(archived=archived), archived=archived)


@writing()
def entries_move(entries: EntryQuerySet, pool_id: str) -> Placed:
    """Move entries to a pool. One whose name is taken there gets a number after it."""
    pool_id = pool_ensure(pool_id)
    total = renamed = 0
    for batch in entry_batches(entries.live().exclude(pool=pool_id).newest_first()):
        # Without this, opening the old chat would put the fact back where it was.
        vacated = batch.facts().exclude(key=None).values_list("pool", "key")
        Tombstone.objects.bulk_create(
            Tombstone(digest=Tombstone.key(key or ""), pool_id=pool) for pool, key in vacated
        )
        renamed += _place(batch, pool_id)
        total += entries_change(batch, pool=pool_id)
    return Placed(total, renamed)


def _place(arriving: EntryQuerySet, pool_id: str) -> int:
    new_names = names_for(arriving, into=pool_id)
    for entry_id, key in new_names.items():
        Entry.objects.filter(id=entry_id).update(pool=pool_id, key=key, version=new_version_code())
    return len(new_names)


def names_for(arriving: EntryQuerySet, *, into: str = "") -> dict[int, str]:
    """By id, a free name for each entry that would clash in the pool `into`, or in its own.

    The entry that is already there keeps the name; among the arriving, the newest does.
    """
    rows = arriving.exclude(key=None).newest_first().values_list("id", "pool", "kind", "key")
    wanted = {entry_id: (into or pool, kind, key or "") for entry_id, pool, kind, key in rows}
    residents = Entry.objects.live().filter(pool__in={pool for pool, *_name in wanted.values()})
    taken = set(residents.exclude(key=None).values_list("pool", "kind", "key"))
    clashing = []
    for entry_id, name in wanted.items():
        if name in taken:
            clashing.append(entry_id)
        taken.add(name)

    new_names, tried = {}, Counter[tuple[str, str, str]]()
    for entry_id in clashing:
        pool, kind, key = name = wanted[entry_id]
        while (pool, kind, key) in taken:
            tried[name] += 1
            key = numbered_name(name[2], tried[name] + 1)
        taken.add((pool, kind, key))
        new_names[entry_id] = key
    return new_names


@writing()
def pools_merge(pool_ids: Iterable[str], into: str) -> Placed:
    """Move all that the pools hold into one, to which their chats write from now on."""
    heir = pool_ensure(into)
    merged = list(Pool.objects.filter(id__in=set(pool_ids) - {heir}, merged_into=None))
    if any(pool.id == SHARED for pool in merged):
        raise Invalid(_("The shared pool always stays. Merge the other pools into it instead."))
    placed = entries_move(Entry.objects.filter(pool__in=merged), heir)
    # The trash follows quietly: a change to one of its entries would read as a return.
    for model in (Entry, Suggestion, Tombstone):
        model.objects.filter(pool__in=merged).update(pool=heir)
    Pool.objects.filter(merged_into__in=merged).update(merged_into=heir)
    Pool.objects.filter(id__in=[pool.id for pool in merged]).update(merged_into=heir)
    for pool in merged:
        changes.record(Change.Topic.POOL, Change.Action.CHANGED, pool.id)
    return placed


def entries_change(
    entries: EntryQuerySet, action: Change.Action = Change.Action.CHANGED, **columns: Any
) -> int:
    """Set columns that leave the text as it is, and tell the feed. The caller is writing."""
    total = 0
    for batch in entry_batches(entries):
        changes.record_entries(action, batch.only("ref"))
        total += batch.update(changed_at=timezone.now(), **columns)
    return total
