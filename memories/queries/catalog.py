"""Pages of rows, newest first or best match first."""

from typing import TypedDict

from memories.errors import StaleCatalog
from memories.models import Change
from memories.models.entries import EntryQuerySet
from memories.queries.audience import OWNER, Audience
from memories.queries.rows import Row, row_of
from memories.queries.scope import EVERYTHING, Scope
from memories.search import Hits, search
from memories.text import digest_of

DEFAULT_ROWS = 10
MAX_ROWS = 20

# An exclusion, since the database then walks the feed by id instead of sorting two topics.
_newest_changes = (
    Change.objects.exclude(topic__in=[Change.Topic.SUGGESTION, Change.Topic.SNAPSHOT])
    .order_by("-id")
    .values_list("id", "timestamp", "subject")
)


class Catalog(TypedDict):
    total: int
    offset: int
    nextOffset: int | None
    revision: str
    items: list[Row]


def catalog_revision() -> str:
    """Changes whenever a row of any catalog may have changed.

    The last change's id alone would not do: after a restore, ids are used again.
    """
    return digest_of(*(str(part) for last in _newest_changes[:1] for part in last))[:10]


class Listing:
    """All the rows of a list or a search. Like a queryset, it can be counted and sliced."""

    def __init__(self, entries: EntryQuerySet, query: str, audience: Audience = OWNER) -> None:
        self._audience = audience
        self._revision = catalog_revision()
        self._found = (
            search(query, entries, audience=audience)
            if query.strip()
            else audience.in_order(entries).select_related("pool")
        )

    def count(self) -> int:
        return len(self._found) if isinstance(self._found, Hits) else self._found.count()

    def __getitem__(self, span: slice) -> list[Row]:
        if not isinstance(self._found, Hits):
            return [row_of(entry, self._audience) for entry in self._found[span]]
        return [
            {**row_of(hit.entry, self._audience), "preview": hit.preview, "matchOffset": hit.offset}
            for hit in self._found[span]
        ]

    def catalog(self, items: list[Row], *, total: int, offset: int, revision: str) -> Catalog:
        """`revision` is that of the reader's first page, if this is a later one."""
        # Checked last, to catch a write that landed while this page was being read.
        if revision and revision != (current := catalog_revision()):
            raise StaleCatalog(revision=current)
        end = offset + len(items)
        return {
            "total": total,
            "offset": offset,
            "nextOffset": end if end < total else None,
            "revision": self._revision,
            "items": items,
        }


def catalog_page(
    query: str = "",
    scope: Scope = EVERYTHING,
    *,
    audience: Audience = OWNER,
    offset: int = 0,
    limit: int = DEFAULT_ROWS,
    revision: str = "",
    max_rows: int = MAX_ROWS,
) -> Catalog:
    listing = Listing(scope.entries(audience, searching=bool(query.strip())), query, audience)
    total = listing.count()
    items = listing[offset : min(offset + min(limit, max_rows), total)] if offset < total else []
    return listing.catalog(items, total=total, offset=offset, revision=revision)
