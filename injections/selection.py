"""Who may be given what unasked, and what fits. The opening and recall both choose from here."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from django.db.models import Q

from memories.models import Entry, Policy, Pool
from memories.models.entries import EntryQuerySet
from memories.queries.audience import ANY_MODEL, OWNER

_BATCH = 100


@dataclass
class Budget:
    """Characters that are left. Texts go whole or not at all."""

    room: int

    def spend(self, cost: int) -> bool:
        if fits := cost <= self.room:
            self.room -= cost
        return fits


def sendable() -> EntryQuerySet:
    """Entries that may reach a model without a click."""
    return ANY_MODEL.entries().in_use()


def pickable(projects: Collection[str] = ()) -> EntryQuerySet:
    """Entries that the user may be offered. With `projects`, none of any other project."""
    entries = OWNER.entries().in_use()
    if not projects:
        return entries
    others = Pool.objects.filter(kind=Pool.Kind.PROJECT).exclude(id__in=projects)
    return entries.exclude(pool__in=others)


def opening_entries(project: str = "", *, supposing: Entry | None = None) -> EntryQuerySet:
    """What a conversation in `project` opens with, in the order in which it claims room.

    `supposing` is a copy of an entry with another classification, which stands in for it.
    """
    # The classes are named apart from the pool, or SQLite would read every entry.
    classified = sendable().filter(policy__in=[Policy.UNIVERSAL, Policy.PROJECT])
    entries = classified.filter(Q(policy=Policy.UNIVERSAL) | Q(pool=project))
    if supposing:
        entries = entries.exclude(id=supposing.id)
        if _is_classified_for(supposing, project) and not supposing.private:
            own = Entry.objects.in_use().filter(id=supposing.id, pool__private=False)
            entries = Entry.objects.filter(id__in=entries.values("id").union(own.values("id")))
    return entries.select_related("pool").order_by("-pinned", "-timestamp", "-id")


def _is_classified_for(entry: Entry, project: str) -> bool:
    is_its_project = entry.policy == Policy.PROJECT and entry.pool_id == project
    return entry.policy == Policy.UNIVERSAL or is_its_project


def fitting(
    entries: EntryQuerySet, budget: Budget, cost: Callable[[Entry], int], *, overhead: int = 0
) -> Iterator[Entry]:
    """Each entry that still fits when its turn comes. It costs at least `overhead` over its text.

    Thousands may wait, so only those are loaded that have a chance.
    """
    seen: list[int] = []
    while True:
        hopeful = entries.filter(chars__lte=budget.room - overhead).exclude(id__in=seen)
        batch = list(hopeful[:_BATCH])
        yield from (entry for entry in batch if budget.spend(cost(entry)))
        if len(batch) < _BATCH:
            return
        seen += [entry.id for entry in batch]
