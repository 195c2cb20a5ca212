"""Which entries a filter selects, remembered and kept up to date from the change feed.

This spares a catalog page from counting, and a search from filtering its matches in SQL.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef

from memories.models import Change, Entry
from memories.models.entries import EntryQuerySet
from memories.prepared import Prepared, int_slot

# Past this many changes, reading every id again is quicker than following them.
_MAX_FOLLOWED = 1000

# An exclusion, since the database then walks the feed by id instead of sorting two topics.
_feed = Change.objects.exclude(topic__in=[Change.Topic.SUGGESTION, Change.Topic.SNAPSHOT])
_lines = _feed.values_list("id", "timestamp", "subject")
_last_line = Prepared(lambda: _lines.order_by("-id")[:1])
_lines_from = Prepared(lambda: _lines.filter(id__gte=int_slot("start")).order_by("id"), paged=True)


class Head(NamedTuple):
    """The last change to an entry or a pool.

    Its id alone would not do: after a rollback or a restored backup, ids are used again.
    """

    id: int = 0
    timestamp: Any = None
    subject: str = ""


def feed_head() -> Head:
    return Head(*next(iter(_last_line()), ()))


def changed_between() -> EntryQuerySet:
    """Entries with a change after the slot `start`, up to and including the slot `end`."""
    changes = Change.objects.filter(
        topic=Change.Topic.ENTRY, id__gt=int_slot("start"), id__lte=int_slot("end")
    )
    return Entry.objects.filter(ref__in=changes.values("subject"))


class Members:
    """A set of entry ids as it stood at `head`, at one byte an entry."""

    def __init__(self, head: Head, flags: bytearray, total: int) -> None:
        self.head, self.flags, self.total = head, flags, total

    @classmethod
    def of(cls, head: Head, ids: Sequence[int]) -> "Members":
        flags = bytearray(max(ids, default=0) + 1)
        for entry_id in ids:
            flags[entry_id] = True
        return cls(head, flags, len(ids))

    def __contains__(self, entry_id: int) -> bool:
        return entry_id < len(self.flags) and bool(self.flags[entry_id])

    def updated(self, head: Head, verdicts: Iterable[Sequence[int]]) -> "Members":
        """A copy, since other threads may be reading this one."""
        flags, total = self.flags.copy(), self.total
        for entry_id, selected in verdicts:
            flags.extend(bytes(max(0, entry_id + 1 - len(flags))))
            total += selected - flags[entry_id]
            flags[entry_id] = selected
        return Members(head, flags, total)


class Selection:
    def __init__(self, entries: EntryQuerySet) -> None:
        self._ids = Prepared(lambda: entries.values_list("id"))
        self._newest = Prepared(lambda: entries.newest_first().values_list("id"), paged=True)
        self._verdicts = Prepared(
            lambda: changed_between().values_list("id", Exists(entries.filter(id=OuterRef("id"))))
        )
        self._members = Members.of(Head(), [])

    def newest(self, offset: int, limit: int) -> list[int]:
        return [entry_id for (entry_id,) in self._newest(offset=offset, limit=limit)]

    def members(self) -> Members:
        members, head = self._members, feed_head()
        if members.head != head:
            members = self._followed(members, head) or self._read(head)
            self._members = members
        return members

    def _read(self, head: Head) -> Members:
        return Members.of(head, [entry_id for (entry_id,) in self._ids()])

    def _followed(self, members: Members, head: Head) -> Members | None:
        """None if the feed does not lead from `members` to `head` by changes to entries alone."""
        start = members.head.id
        lines = [Head(*line) for line in _lines_from(start=start, offset=0, limit=_MAX_FOLLOWED)]
        if lines[:1] != [members.head] or head not in lines:
            return None
        verdicts = self._verdicts(start=start, end=head.id)
        # A subject without a verdict is a pool, or an entry that has been erased.
        subjects = {line.subject for line in lines[1:] if line.id <= head.id}
        return members.updated(head, verdicts) if len(verdicts) == len(subjects) else None
