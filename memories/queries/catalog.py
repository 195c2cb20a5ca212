"""Pages of rows, newest first or best match first."""

from typing import TypedDict

from memories import search
from memories.errors import StaleCatalog
from memories.models import Change
from memories.queries.rows import Row, row_of
from memories.queries.scope import EVERYTHING, Scope

DEFAULT_ROWS = 10
MAX_ROWS = 20


class Catalog(TypedDict):
    total: int
    offset: int
    nextOffset: int | None
    revision: str
    items: list[Row]


def catalog_revision() -> str:
    """Changes whenever a row of any catalog may have changed."""
    changes = Change.objects.filter(topic__in=[Change.Topic.ENTRY, Change.Topic.POOL])
    return str(changes.order_by("-id").values_list("id", flat=True).first() or 0)


def catalog_page(
    query: str = "",
    scope: Scope = EVERYTHING,
    *,
    offset: int = 0,
    limit: int = DEFAULT_ROWS,
    revision: str = "",
) -> Catalog:
    """`revision` is that of the reader's first page, if this is a later one."""
    limit = min(limit, MAX_ROWS)
    started_at = catalog_revision()
    entries = scope.entries().select_related("pool")
    entries = search.ranked(entries, query) if query.strip() else entries.newest_first()
    total = entries.count()
    items = [row_of(entry) for entry in entries[offset : offset + limit]] if offset < total else []
    # Checked last, to catch a write that landed while this page was being read.
    if revision and revision != (current := catalog_revision()):
        raise StaleCatalog(revision=current)
    end = offset + len(items)
    return {
        "total": total,
        "offset": offset,
        "nextOffset": end if end < total else None,
        "revision": started_at,
        "items": items,
    }
