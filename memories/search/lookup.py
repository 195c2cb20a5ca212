"""Asking the index about the entries of a queryset, while making up for those not yet indexed."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from django.db.models import Max, Q

from memories.models import Entry
from memories.models.entries import EntryQuerySet
from memories.search import indexing, terms
from memories.search.backends import TRIGRAM, Terms, backend

# Of pending text, only so much is turned into terms for one search.
_MAX_ANALYSED_CHARS = 300_000
# Up to this many entries, reading them all is quicker than asking which of some ids they are.
_FEW_ENTRIES = 1000
_MAX_COUNTED = 5000
_NO_LIMIT = 2**31 - 1
_UNSPACED_RUN = re.compile(f"[{terms.UNSPACED}]+")


class Member(NamedTuple):
    """What ranking needs to know of an entry."""

    key: str | None
    chars: int
    pool_id: str


class _Pending(NamedTuple):
    literal: str
    terms: set[str] | None

    def has(self, term: str) -> bool:
        return term in self.terms if self.terms else terms.is_spelled_in(term, self.literal)


class Lookup:
    """It never writes, so it never waits. What it finds is for `admit` to sift.

    Unless it is `exhaustive`, it passes over most of a long backlog, which takes seconds to read.
    """

    def __init__(self, entries: EntryQuerySet, *, exhaustive: bool) -> None:
        self.entries = entries.order_by()
        self.members: dict[int, Member] = {}
        self.knows_all = False
        self._sifted: set[int] = set()
        self._pending_ids = set(indexing.pending())
        self._pending = self._read_pending(exhaustive) if self._pending_ids else {}

    @cached_property
    def total(self) -> int:
        """Exact if it is small. Otherwise the whole pool's size is near enough, and quicker."""
        counted = self.entries[:_MAX_COUNTED].count()
        return counted if counted < _MAX_COUNTED else Entry.objects.aggregate(n=Max("id"))["n"]

    def admit(self, ids: Iterable[int], *, pool_ids: Collection[str] = ()) -> None:
        """Add to `members` each of the queryset's entries that has one of these ids or pools."""
        unsifted = set(ids) - self._sifted
        if self.knows_all or not (unsifted or pool_ids):
            return
        self._sifted |= unsifted
        wanted = Q(id__in=backend().listed(unsifted))
        self._read(self.entries.filter(wanted | Q(pool__in=pool_ids) if pool_ids else wanted))

    def admit_all_if_few(self) -> None:
        if self.total <= _FEW_ENTRIES:
            self._read(self.entries)
            self.knows_all = True

    def holding(self, literal: str) -> list[int]:
        """The entries whose name or text holds this, even inside words."""
        if len(literal) < TRIGRAM and _UNSPACED_RUN.fullmatch(literal):
            found, hinted = self.having([[literal], [terms.only_hinted(literal)]])
            return list(set(found).difference(hinted))
        pending = [pk for pk, one in self._pending.items() if literal in one.literal]
        return self._current(backend().holding(literal)) + pending

    def having(self, groups: Sequence[Terms], limit: int = _NO_LIMIT) -> list[list[int]]:
        """For each group, the entries that have all of its terms. An empty group finds none."""
        asked = [group for group in groups if group]
        found = iter(backend().find(asked, limit) if asked else [])
        return [
            self._current(next(found))
            + [pk for pk, one in self._pending.items() if all(map(one.has, group))]
            if group
            else []
            for group in groups
        ]

    def holders(self, wanted: Terms, *, at_most: int) -> dict[str, list[int]]:
        """By term. Leaves out each one that more than `at_most` entries have, members or not."""
        found = self.having([[term] for term in wanted], at_most + 1 + len(self._pending_ids))
        return {term: ids for term, ids in zip(wanted, found, strict=True) if len(ids) <= at_most}

    def _current(self, ids: list[int]) -> list[int]:
        return [pk for pk in ids if pk not in self._pending_ids] if self._pending_ids else ids

    def _read(self, entries: EntryQuerySet) -> None:
        rows = entries.values_list("id", *Member._fields)
        self.members |= {pk: Member(key, chars, pool_id) for pk, key, chars, pool_id in rows}

    def _read_pending(self, exhaustive: bool) -> dict[int, _Pending]:
        entries = self.entries.filter(id__in=backend().listed(self._pending_ids))
        lengths = dict(entries.order_by("chars").values_list("id", "chars"))
        totals = zip(lengths, accumulate(lengths.values()), strict=True)
        analysed = {pk for pk, total in totals if total <= _MAX_ANALYSED_CHARS}
        if not exhaustive:
            entries = self.entries.filter(id__in=backend().listed(analysed))
        return {
            one.id: _Pending(one.literal(), one.terms() if one.id in analysed else None)
            for one in indexing.searchables(entries)
        }
