"""Finding one entry."""

from collections.abc import Iterator
from uuid import UUID

from django.utils.translation import gettext as _

from memories.errors import Ambiguous, Missing
from memories.models import Entry, Version
from memories.prepared import Slot
from memories.queries.fetching import PreparedEntries
from memories.queries.pools import pool_ids_named
from memories.queries.rows import row_of
from memories.text import check_storable

MAX_CANDIDATES = 20


def _live_with(*fields: str) -> PreparedEntries:
    return PreparedEntries(lambda: Entry.objects.live().filter(**{f: Slot(f) for f in fields}))


_with_ref = _live_with("ref")
_with_uuid = _live_with("uuid")
_with_key = _live_with("key")
_with_name = _live_with("key", "pool_id", "kind")
_with_text = PreparedEntries(
    lambda: Entry.objects.filter(versions__digest=Slot("digest"), digest=Slot("digest"))
)


def entry_find(handle: str, *, pool: str = "") -> Entry:
    """Find a live entry by its ref, else its id, else its whole name."""
    handle = check_storable(handle).strip()
    pool_ids = pool_ids_named(pool) if pool else None
    for candidates in _candidates(handle):
        if named := [one for one in candidates if pool_ids is None or one.pool_id in pool_ids]:
            break
    else:
        raise Missing
    if len(named) > 1:
        named.sort(key=lambda entry: entry.timestamp, reverse=True)
        raise Ambiguous(total=len(named), items=[row_of(one) for one in named[:MAX_CANDIDATES]])
    return named[0]


def _candidates(handle: str) -> Iterator[list[Entry]]:
    yield _with_ref(ref=handle)
    if uuid := _as_uuid(handle):
        yield _with_uuid(uuid=uuid.hex)
    yield _with_key(key=handle)


def entry_named(pool_id: str, kind: str, key: str) -> Entry | None:
    return next(iter(_with_name(key=key, pool_id=pool_id, kind=kind)), None)


def nameless_fact(pool_id: str, digest: str) -> Entry | None:
    # Checked here: as SQL conditions these lure SQLite into walking the whole pool.
    twins = (twin for twin in _with_text(digest=digest) if twin.pool_id == pool_id)
    return next((twin for twin in twins if not twin.key and not twin.trashed_at), None)


def version_find(entry: Entry, number: int) -> Version:
    require_version(entry, number)
    return entry.versions.get(number=number)


def require_version(entry: Entry, number: int) -> None:
    if not 1 <= number <= entry.number:
        raise Missing(_("This memory has versions 1 to %(latest)d."), latest=entry.number)


def _as_uuid(handle: str) -> UUID | None:
    try:
        return UUID(handle)
    except ValueError:
        return None
