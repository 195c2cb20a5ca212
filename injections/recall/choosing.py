"""Which memories go with a message, and which are only offered."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from injections.recall.block import line_for
from injections.recall.lineage import lineages, sendable_successors
from injections.recall.relevance import Weighed, facts_bearing_on, passages_bearing_on
from injections.recall.relevance.signals import InForce
from injections.selection import Budget, fitting, pickable
from memories.harvest.names import fact_name
from memories.models import Entry, Kind, Policy, Pool
from memories.models.entries import EntryQuerySet
from memories.queries.pages import text_range
from memories.search import Question

MAX_RELEVANT = 5
MAX_OFFERS = 5
# Passages are offered after this many facts, so that neither kind hides the other.
_FACTS_BEFORE_PASSAGES = 3

Reason = Literal[
    "picked", "universal", "project", "relevant", "doubtful", "private", "outdated", "passage"
]


class Pick(NamedTuple):
    ref: str
    offset: int = 0
    limit: int | None = None


class Item(NamedTuple):
    entry: Entry
    reason: Reason
    text: str
    line: str
    offset: int = 0


class Choice(NamedTuple):
    items: list[Item]
    offers: list[Item]
    # How many were picked or due, and could not go.
    left_out: int


class Chooser:
    """Chooses once. `told` holds each entry's id and version number that the branch already has."""

    def __init__(
        self, room: int, own_pool: str, told: Collection[tuple[int, int]], removed: Sequence[Pick]
    ) -> None:
        self._room, self._budget, self._own_pool = room, Budget(room), own_pool
        self._told, self._removed = told, _with_twins({pick.ref for pick in removed})
        self._items: list[Item] = []
        self._missed: set[str] = set()

    def choose(
        self,
        question: Question,
        picks: Sequence[Pick],
        opening: EntryQuerySet | None,
        projects: InForce,
        only_in: Sequence[Pool],
    ) -> Choice:
        """The user's picks claim room first. `only_in` narrows the search to those pools."""
        entries = pickable(projects.pool_ids)
        if only_in:
            entries = entries.filter(pool__in=[*projects.pool_ids, *(pool.id for pool in only_in)])
        self._add_picks(picks)
        weighed = facts_bearing_on(question, entries.facts(), projects)
        groups, doubtful = self._divide(weighed, entries, one_project=not projects.pool_ids)

        # Relevant facts have first call on half of the rest, so that no kind starves the other.
        held_back = self._budget.room // 2
        self._budget.room -= held_back
        waiting = [group for group in groups if not self._add(group)]
        self._budget.room += held_back
        unsent = 0 if opening is None else self._add_opening(opening, entries)
        self._missed |= {group[0].entry.ref for group in waiting if not self._add(group)}

        passages = [
            self._item(hit.entry, "passage", hit.passage.of(hit.text), hit.passage.offset)
            for hit in passages_bearing_on(question, entries.filter(kind=Kind.ARTIFACT))
        ]
        offers = list(self._offerable(doubtful))
        offers[_FACTS_BEFORE_PASSAGES:_FACTS_BEFORE_PASSAGES] = self._offerable(passages)
        items = sorted(self._items, key=lambda item: item.reason not in {"universal", "project"})
        return Choice(items, offers[:MAX_OFFERS], len(self._missed) + unsent)

    def _add_picks(self, picks: Sequence[Pick]) -> None:
        picks = [pick for pick in dict.fromkeys(picks) if pick.ref not in self._removed]
        if not picks:
            return
        refs = [pick.ref for pick in picks]
        entries = pickable().select_related("pool").in_bulk(refs, field_name="ref")
        for pick in picks:
            entry = entries.get(pick.ref)
            chars = min(entry.chars - pick.offset, pick.limit or entry.chars) if entry else 0
            if entry and 0 < chars <= self._budget.room:
                text, _total = text_range(entry, entry.number, pick.offset, chars)
                if self._add([self._item(entry, "picked", text, pick.offset)]):
                    continue
            self._missed.add(pick.ref)

    def _divide(
        self, weighed: list[Weighed], entries: EntryQuerySet, *, one_project: bool
    ) -> tuple[list[list[Item]], list[Item]]:
        """What to send, in groups that go whole or not at all; and what to offer, best first.

        With `one_project`, only the project with the likeliest fact is sent from.
        """
        groups: list[list[Item]] = []
        offers: list[Item] = []
        speaking: set[str] = set()
        for one, lineage in zip(weighed, lineages(weighed, entries), strict=True):
            group = [self._whole(fact, "relevant") for fact in lineage.facts]
            projects = {
                fact.pool_id for fact in lineage.facts if fact.pool.kind == Pool.Kind.PROJECT
            }
            if one.is_clear:
                speaking = speaking or projects
            if (
                lineage.may_go
                and len(groups) < MAX_RELEVANT
                and self._removed.isdisjoint(fact.ref for fact in lineage.facts)
                and not (one_project and len(speaking | projects) > 1)
            ):
                if untold := [item for item in group if not self._was_told(item.entry)]:
                    groups.append(untold)
            else:
                offers += [_as_offer(item, lineage.outdated) for item in reversed(group)]
        return groups, offers

    def _was_told(self, entry: Entry) -> bool:
        return entry.kind == Kind.FACT and (entry.id, entry.number) in self._told

    def _add_opening(self, opening: EntryQuerySet, in_reach: EntryQuerySet) -> int:
        """Returns how many found no room."""
        gone = {item.entry.ref for item in self._items if len(item.text) == item.entry.chars}
        due = opening.exclude(ref__in=self._removed | gone)
        if not (unsent := due.count()):
            return 0

        def news(fact: Entry) -> list[Item]:
            item = self._whole(fact, "project" if fact.policy == Policy.PROJECT else "universal")
            return [] if self._was_told(fact) or self._has(item) else [item]

        sent = []
        for fact in fitting(due.with_content(), self._budget, lambda fact: _cost(news(fact))):
            self._items += news(fact)
            sent.append(fact.id)
        # The user chose these, so a guess that one is outdated adds to it and never holds it back.
        for newer in sendable_successors(sent, in_reach):
            if newer.ref not in self._removed and not self._was_told(newer):
                self._add([self._whole(newer, "relevant")])
        return unsent - len(sent)

    def _add(self, group: list[Item]) -> bool:
        new = [item for item in group if not self._has(item)]
        if fits := self._budget.spend(_cost(new)):
            self._items += new
        return fits

    def _has(self, item: Item) -> bool:
        return any(_says(other) == _says(item) for other in self._items)

    def _offerable(self, items: Iterable[Item]) -> Iterator[Item]:
        seen = {_says(item) for item in self._items}
        for item in items:
            is_open = item.entry.ref not in self._removed and not self._was_told(item.entry)
            if is_open and _says(item) not in seen and len(item.line) <= self._room:
                seen.add(_says(item))
                yield item

    def _whole(self, fact: Entry, reason: Reason) -> Item:
        return self._item(fact, reason, fact.content)  # type: ignore[attr-defined]

    def _item(self, entry: Entry, reason: Reason, text: str, offset: int = 0) -> Item:
        name = fact_name(entry, self._own_pool) if entry.kind == Kind.FACT else f"“{entry.key}”"
        if len(text) < entry.chars:
            name = f"{name or ''} [{offset}-{offset + len(text)}/{entry.chars}]".strip()
        return Item(entry, reason, text, line_for(name, entry.timestamp, text), offset)


def _with_twins(refs: set[str]) -> set[str]:
    """One line stands for the facts that say the same, so removing it removes them all."""
    if not refs:
        return refs
    texts = Entry.objects.filter(ref__in=refs).values("digest")
    alike = Entry.objects.live().filter(digest__in=texts).values_list("ref", "key", "digest")
    says = {ref: (key, digest) for ref, key, digest in alike}
    removed = {says[ref] for ref in refs & says.keys()}
    return refs | {ref for ref in says if says[ref] in removed}


def _cost(items: list[Item]) -> int:
    return sum(len(item.line) for item in items)


def _as_offer(item: Item, outdated: Collection[int]) -> Item:
    doubt: Reason = "outdated" if item.entry.id in outdated else "doubtful"
    return item._replace(reason=doubt if item.entry.is_public else "private")


def _says(item: Item) -> tuple[str | None, str]:
    """Equal text under two keys is two facts. Under one key, in two pools, once is enough."""
    return item.entry.key, item.text
