"""Prepared reads that give Entries, each with its pool."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS

from memories.models import Entry, Pool
from memories.models.entries import EntryQuerySet
from memories.prepared import Prepared, int_slot

_COLUMNS = [field.attname for field in Entry._meta.concrete_fields]


class PreparedEntries:
    """Like `Prepared`, for a function that returns entries. `extra` names their annotations."""

    def __init__(self, build: Callable[[], EntryQuerySet], *extra: str) -> None:
        self._extra = extra
        self._rows = Prepared(lambda: build().values_list(*_COLUMNS, "pool__name", *extra))

    def __call__(self, **values: Any) -> list[Entry]:
        return [self._entry(row) for row in self._rows(**values)]

    def _entry(self, row: Sequence[Any]) -> Entry:
        entry = Entry.from_db(DEFAULT_DB_ALIAS, _COLUMNS, row[: len(_COLUMNS)])
        pool_name, *extra = row[len(_COLUMNS) :]
        pool = Pool.from_db(
            DEFAULT_DB_ALIAS, ["id", "name", "merged_into_id"], [entry.pool_id, pool_name, None]
        )
        Entry.pool.field.set_cached_value(entry, pool)
        vars(entry).update(zip(self._extra, extra, strict=True))
        return entry


def entries_in_order(entry_ids: Sequence[int], *, with_content: bool = False) -> list[Entry]:
    """A page of entries. One that has been erased meanwhile is left out."""
    if not entry_ids:
        return []
    slots = {f"id{place}": entry_id for place, entry_id in enumerate(entry_ids)}
    found = {entry.id: entry for entry in _with_ids(len(slots), with_content)(**slots)}
    return [found[entry_id] for entry_id in entry_ids if entry_id in found]


@cache
def _with_ids(count: int, with_content: bool) -> PreparedEntries:
    entries = Entry.objects.filter(id__in=[int_slot(f"id{place}") for place in range(count)])  # type: ignore[misc]
    if with_content:
        return PreparedEntries(entries.with_content, "content")
    return PreparedEntries(entries.all)
