"""Asking the index, while making up for the entries that it has not yet reached."""

from collections.abc import Sequence
from contextlib import suppress

from memories.errors import Refusal
from memories.prepared import Prepared
from memories.search import indexing
from memories.search.backends import Terms, backend
from memories.search.indexing import SIZE_BITS
from memories.search.terms import entry_terms
from memories.selections import Members, changed_between

# Reading this much pending text is quicker than a transaction that indexes it.
_MAX_PENDING_CHARS = 2000
_NO_LIMIT = 2**31 - 1

_pending_sizes = Prepared(lambda: changed_between().values_list("chars"))
_pending_texts = Prepared(
    lambda: changed_between().with_content().values_list("id", "key", "content")  # type: ignore[misc]
)


class Lookup:
    """Finds the rows of `members` that hold given terms, whatever the state of the index."""

    def __init__(self, members: Members) -> None:
        self.members = members
        self._pending = _pending_rows(members.head.id)
        self._pending_ids = {row >> SIZE_BITS for row in self._pending}

    def rows(self, groups: Sequence[Terms]) -> list[list[int]]:
        """For each group, the rows that hold all of its terms. An empty group finds none."""
        found = iter(self._find([group for group in groups if group], _NO_LIMIT))
        return [self._among_members(next(found)) if group else [] for group in groups]

    def rows_by_term(self, terms: Terms, *, at_most: int) -> dict[str, list[int]]:
        """Leaves out each term that more than `at_most` entries hold, members or not."""
        found = self._find([[term] for term in terms], at_most + 1 + len(self._pending))
        return {
            term: self._among_members(rows)
            for term, rows in zip(terms, found, strict=True)
            if len(rows) <= at_most
        }

    def _find(self, groups: Sequence[Terms], limit: int) -> list[list[int]]:
        found = backend().find(groups, limit) if groups else []
        if not self._pending:
            return found
        return [
            [row for row in rows if row >> SIZE_BITS not in self._pending_ids]
            + [row for row, held in self._pending.items() if all(f" {t} " in held for t in group)]
            for group, rows in zip(groups, found, strict=True)
        ]

    def _among_members(self, rows: list[int]) -> list[int]:
        flags = self.members.flags
        end = len(flags) << SIZE_BITS
        return [row for row in rows if row < end and flags[row >> SIZE_BITS]]


def _pending_rows(end: int) -> dict[int, str]:
    """The rows that the index lacks. Terms are one string, a tenth the size of a set."""
    start = indexing.position()
    if start >= end:
        return {}
    if sum(chars for (chars,) in _pending_sizes(start=start, end=end)) > _MAX_PENDING_CHARS:
        # A read-only service or a full disk cannot index, and must still find everything.
        with suppress(Refusal):
            indexing.catch_up()
        start = indexing.position()
    return {
        indexing.row_number(entry_id, text): f" {' '.join(entry_terms(name, text))} "
        for entry_id, name, text in _pending_texts(start=start, end=end)
    }
