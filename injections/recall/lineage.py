"""A fact with the newer ones that seem to replace it. It never goes without them."""

from collections.abc import Collection
from typing import NamedTuple

from injections.recall.relevance import Weighed
from memories.models import Entry
from memories.models.entries import EntryQuerySet
from memories.search import meaning


class Lineage(NamedTuple):
    # Oldest first, each with its pool and content.
    facts: list[Entry]
    # The ids of those that have a successor.
    outdated: list[int]
    # None of them is out of reach, or has yet to be judged for privacy.
    is_settled: bool


def lineages(weighed: list[Weighed], in_reach: EntryQuerySet) -> list[Lineage]:
    if not weighed:
        return []
    facts = {one.hit.entry.id: one.hit.entry for one in weighed}
    successor = _successors(facts)
    if unread := set(successor.values()) - facts.keys():
        facts |= in_reach.select_related("pool").with_content().in_bulk(unread)
    settled = facts.keys() - meaning.unjudged(facts)

    def lineage(entry_id: int) -> Lineage:
        ids = [entry_id]
        # This ends, since each successor is newer.
        while ids[-1] in successor:
            ids.append(successor[ids[-1]])
        return Lineage([facts[pk] for pk in ids if pk in facts], ids[:-1], settled.issuperset(ids))

    return [lineage(one.hit.entry.id) for one in weighed]


def _successors(entry_ids: Collection[int]) -> dict[int, int]:
    """Of these facts, of their successors, and so on."""
    successor: dict[int, int] = {}
    asked, unasked = set[int](), set(entry_ids)
    while unasked:
        successor |= meaning.replacements(unasked)
        asked |= unasked
        unasked = set(successor.values()) - asked
    return successor
