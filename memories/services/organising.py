"""The owner's own work on the pool: adding, classifying, pinning, archiving and moving."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import F, QuerySet, Value
from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.translation import gettext as _

from memories import changes
from memories.database.transactions import writing
from memories.errors import Invalid
from memories.models import (
    SHARED,
    Change,
    ClassificationChange,
    Entry,
    Fate,
    Kind,
    Policy,
    Pool,
    Reach,
    Source,
    Suggestion,
    Tombstone,
    Version,
)
from memories.models.entries import EntryQuerySet, new_version_code
from memories.queries.pools import pool_find
from memories.services.bulk import entry_batches, require_unchanged
from memories.services.entries import (
    NoProject,
    Provenance,
    entry_add,
    entry_revise,
    entry_saying,
    require_free_name,
)
from memories.services.judging import hide, hide_answers_stating
from memories.services.pools import hide_what_was_said_in, pool_ensure, pool_make_project
from memories.text import clean_name, numbered_name, required_name


class Placed(NamedTuple):
    """How many entries arrived in a pool, and how many of those had to take another name."""

    total: int
    renamed: int


class TakenNames:
    """Hands out free names, given those in use as (pool, kind, name)."""

    def __init__(self, taken: Iterable[tuple[str, str, str | None]]) -> None:
        self._taken = set(taken)
        self._tried = Counter[tuple[str, str, str]]()

    def __contains__(self, name: tuple[str, str, str]) -> bool:
        return name in self._taken

    def claim(self, pool_id: str, kind: str, wanted: str) -> str:
        key = wanted
        while (pool_id, kind, key) in self._taken:
            self._tried[pool_id, kind, wanted] += 1
            key = numbered_name(wanted, self._tried[pool_id, kind, wanted] + 1)
        self._taken.add((pool_id, kind, key))
        return key


@writing()
def entry_create(
    content: str,
    by: Provenance,
    *,
    kind: str,
    key: str,
    pool_id: str,
    policy: str,
    private: bool | None = None,
) -> Entry:
    """Add an entry by hand. It never replaces another's text, and a repeat adds nothing."""
    name = required_name(key) if kind == Kind.ARTIFACT else clean_name(key)
    pool_id = pool_ensure(pool_id)
    entry = entry_saying(pool_id, kind, name, content)
    if entry is None:
        require_free_name(pool_id, kind, name)
        entry = entry_add(Entry(pool_id=pool_id, kind=kind, key=name), content, by, private=private)
    raised = None if policy == Policy.MANUAL else policy
    return entry_revise(entry, by, policy=raised, private=private)


@writing()
def entries_set_reach(entries: EntryQuerySet, reach: str, by: Provenance, *, seen: int) -> int:
    """Change all of them, or none if one that needs it has changed since `seen`."""
    wanted = Reach(reach).as_change()
    affected = entries.live().exclude(**wanted)
    require_unchanged(affected, seen)
    if reach == Reach.PROJECT and affected.exclude(pool__kind=Pool.Kind.PROJECT).exists():
        raise NoProject
    total = 0
    for batch in entry_batches(entries.live()):
        batch.update(privacy_chosen=True)
        if reach != Reach.PRIVATE:
            earlier = Version.objects.filter(number__lt=F("entry__number"), entry__private=True)
            earlier.filter(entry__in=batch).update(was_private=True)
        _record_class(batch, wanted["policy"], by.source)
        # A version is only ever compared with the same entry's, so a batch can share one.
        total += entries_change(batch.exclude(**wanted), **wanted, version=new_version_code())
        if reach == Reach.PRIVATE:
            hide_answers_stating(batch)
    return total


def _record_class(entries: EntryQuerySet, policy: str, source: str) -> None:
    ClassificationChange.objects.bulk_create(
        ClassificationChange(entry_id=entry_id, policy=policy, source=source)
        for entry_id in entries.exclude(policy=policy).values_list("id", flat=True)
    )


@writing()
def entries_add_privacy(entries: EntryQuerySet) -> int:
    """For facts that a judge found sensitive later. Their version and age stay as they are."""
    total = 0
    for batch in entry_batches(entries.open_to_judging()):
        total += hide(batch)
        hide_answers_stating(batch)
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
    moving = entries.live().exclude(pool=pool_id)
    # Without these, opening the old chat would put a fact back where it was.
    Tombstone.objects.bulk_create(
        mark
        for entry in moving.only("uuid", "kind", "key", "pool")
        for mark in Tombstone.left_by(entry)
    )
    return entries_relocate(moving, pool_id, changed_at=_just_now())


def entries_relocate(entries: EntryQuerySet, pool_id: str, **columns: Any) -> Placed:
    """Put entries, trashed ones too, in another pool that exists. The caller is writing."""
    pool = pool_find(pool_id)
    total = renamed = 0
    for batch in entry_batches(entries.newest_first()):
        batch.filter(pool__private=True, privacy_chosen=False).update(private=True)
        if pool.private:
            hide_answers_stating(batch)
        if pool.kind != Pool.Kind.PROJECT:
            homeless = batch.filter(policy=Policy.PROJECT)
            _record_class(homeless, Policy.MANUAL, Source.ADMIN)
            homeless.update(policy=Policy.MANUAL, version=new_version_code())
        renamed += _place(batch.live(), pool_id)
        batch.update(pool=pool_id, **columns)
        # The trash follows quietly: a change to one of its entries would read as a return.
        live = list(batch.live().only("ref"))
        changes.record_entries(Change.Action.CHANGED, live)
        total += len(live)
    return Placed(total, renamed)


def artifact_moved_from(pool_id: str, name: str) -> Entry | None:
    """The live artifact of that name which the user moved out of the pool."""
    namesakes = Entry.objects.live().filter(kind=Kind.ARTIFACT, key=name).select_related("pool")
    marks = Tombstone.objects.filter(pool=pool_id)
    for artifact in namesakes.exclude(pool=pool_id).newest_first():
        if marks.filter(digest=Tombstone.departure(artifact.uuid)).exists():
            return artifact
    return None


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
    taken = TakenNames(residents.exclude(key=None).values_list("pool", "kind", "key"))
    clashing = []
    for entry_id, name in wanted.items():
        if name in taken:
            clashing.append(entry_id)
        else:
            taken.claim(*name)
    return {entry_id: taken.claim(*wanted[entry_id]) for entry_id in clashing}


@writing()
def pools_merge(pool_ids: Iterable[str], into: str) -> Placed:
    """Move all that the pools hold into one, to which their chats write from now on."""
    heir = pool_ensure(into)
    merged = list(Pool.objects.filter(id__in=set(pool_ids) - {heir}, merged_into=None))
    if any(pool.id == SHARED for pool in merged):
        raise Invalid(_("The shared pool always stays. Merge the other pools into it instead."))
    Pool.objects.filter(merged_into__in=merged).update(merged_into=heir)
    Pool.objects.filter(id__in=[pool.id for pool in merged]).update(merged_into=heir)
    if project := next((pool for pool in merged if pool.kind == Pool.Kind.PROJECT), None):
        pool_make_project(heir, discreet_name="" if project.private else project.name)
    placed = entries_relocate(Entry.objects.filter(pool__in=merged), heir)
    Suggestion.objects.filter(pool__in=merged, pool__private=True).update(private=True)
    for model in (Suggestion, Tombstone):
        model.objects.filter(pool__in=merged).update(pool=heir)
    if pool_find(heir).private:
        hide_what_was_said_in(heir)
    for pool in merged:
        changes.record(Change.Topic.POOL, Change.Action.CHANGED, pool.id)
    return placed


def fact_fall_back(fact: Entry, texts: QuerySet[Version], changed_at: datetime) -> None:
    """Return to the last of these texts that stands, or with none to the trash."""
    if text := texts.filter(fate="").order_by("number").last():
        by = Provenance(Source.WEB, said_at=changed_at, dated=text.timestamp, restricted=True)
        latest = fact.number
        entry_revise(fact, by, content=text.content)
        fact.versions.filter(number__gt=latest).update(fate=Fate.REPEATED)
    else:
        only = Entry.objects.filter(id=fact.id)
        entries_change(
            only, Change.Action.DELETED, trashed_at=timezone.now(), changed_at=changed_at
        )


def entries_change(
    entries: EntryQuerySet, action: Change.Action = Change.Action.CHANGED, **columns: Any
) -> int:
    """Set columns that leave the text as it is, and tell the feed. The caller is writing."""
    total = 0
    for batch in entry_batches(entries):
        changes.record_entries(action, batch.only("ref"))
        total += batch.update(**{"changed_at": _just_now(), **columns})
    return total


def _just_now() -> Greatest:
    """A clock that was set back must not make a change older than the one before it."""
    return Greatest("changed_at", Value(timezone.now()))
