"""A fact with the newer ones that seem to replace it. It never goes without them."""

from collections.abc import Collection
from typing import NamedTuple

from injections.recall.relevance import Weighed
from injections.selection import sendable
from memories.models import Entry
from memories.models.entries import EntryQuerySet
from memories.search import meaning


class Lineage(NamedTuple):
    # Oldest first, each with its pool and content.
    facts: list[Entry]
    # The ids of those that have a successor.
    outdated: list[int]
    # The first clearly bears on the message, and each of them may be sent by itself.
    may_go: bool


def lineages(weighed: list[Weighed], in_reach: EntryQuerySet) -> list[Lineage]:
    if not weighed:
        return []
    facts = {one.hit.entry.id: one.hit.entry for one in weighed}
    successor = _successors(facts)
    if unread := set(successor.values()) - facts.keys():
        facts |= in_reach.select_related("pool").with_content().in_bulk(unread)
    cleared = _cleared(facts) if any(one.is_clear for one in weighed) else set()

    def lineage(one: Weighed) -> Lineage:
        ids = [one.hit.entry.id]
        # This ends, since each successor is newer.
        while ids[-1] in successor:
            ids.append(successor[ids[-1]])
        may_go = one.is_clear and cleared.issuperset(ids)
        return Lineage([facts[pk] for pk in ids if pk in facts], ids[:-1], may_go)

    return [lineage(one) for one in weighed]


def sendable_successors(entry_ids: Collection[int], in_reach: EntryQuerySet) -> list[Entry]:
    """The newer facts that seem to replace these, if they may go by themselves. Oldest first."""
    if not (newer := set(_successors(entry_ids).values())):
        return []
    facts = in_reach.filter(id__in=_cleared(newer)).select_related("pool").with_content()
    return list(facts.order_by("timestamp"))


def _cleared(entry_ids: Collection[int]) -> set[int]:
    """Judged, and then still public: the search model may have hidden one since it was read."""
    judged = set(entry_ids) - meaning.unjudged(entry_ids)
    return set(sendable().filter(id__in=judged).values_list("id", flat=True))


def _successors(entry_ids: Collection[int]) -> dict[int, int]:
    """Of these facts, of their successors, and so on."""
    successor: dict[int, int] = {}
    asked, unasked = set[int](), set(entry_ids)
    while unasked:
        successor |= meaning.replacements(unasked)
        asked |= unasked
        unasked = set(successor.values()) - asked
    return successor
