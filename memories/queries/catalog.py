"""Pages of rows, newest first or best match first."""

from typing import TypedDict

from memories.errors import StaleCatalog
from memories.models import Entry
from memories.queries.fetching import entries_in_order
from memories.queries.rows import Row, row_of
from memories.queries.scope import EVERYTHING, Scope
from memories.search import ranking
from memories.search.excerpts import excerpt
from memories.search.query import Query, parse
from memories.selections import feed_head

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
    return str(feed_head().id)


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
    selection = scope.selection()
    members = selection.members()
    if query.strip():
        asked = parse(query)
        found = ranking.search(asked, members)
        entries = entries_in_order(found[offset : offset + limit], with_content=True)
        total, items = len(found), [_matched_row(entry, asked) for entry in entries]
    else:
        total = members.total
        newest = selection.newest(offset, limit) if offset < total else []
        items = [row_of(entry) for entry in entries_in_order(newest)]
    # Checked last, to catch a write that landed while this page was being read.
    if revision and revision != (current := catalog_revision()):
        raise StaleCatalog(revision=current)
    end = offset + len(items)
    return {
        "total": total,
        "offset": offset,
        "nextOffset": end if end < total else None,
        "revision": str(members.head.id),
        "items": items,
    }


def _matched_row(entry: Entry, query: Query) -> Row:
    match = excerpt(query, entry.content)  # type: ignore[attr-defined]
    return {**row_of(entry), "preview": match.text, "matchOffset": match.offset}
