"""The facts that may take part in a merge."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from memories.models import SHARED, Entry, Importance, Policy
from memories.models.entries import EntryQuerySet


class Fact(NamedTuple):
    """An entry as it stood when it was read."""

    id: int
    ref: str
    version: str
    number: int
    pool_id: str
    key: str | None
    importance: str
    timestamp: datetime
    content: str


def mergeable() -> EntryQuerySet:
    return Entry.objects.in_use().facts().filter(policy=Policy.MANUAL, pinned=False)


def facts_of(entries: EntryQuerySet) -> list[Fact]:
    return list(map(Fact._make, entries.with_content().values_list(*Fact._fields)))


def best_home_first(facts: Iterable[Fact]) -> list[Fact]:
    """Order facts by which should stay: a name lets models update it, `shared` serves everyone."""
    return sorted(
        facts,
        key=lambda fact: (
            bool(fact.key),
            fact.pool_id == SHARED,
            fact.importance == Importance.ALWAYS,
            fact.timestamp,
            fact.id,
        ),
        reverse=True,
    )
