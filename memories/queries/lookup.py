"""Finding one entry."""

from collections.abc import Iterator
from contextlib import suppress
from uuid import UUID

from django.utils.translation import gettext as _

from memories.errors import Ambiguous, Missing
from memories.models import Entry, Version
from memories.models.entries import EntryQuerySet
from memories.queries.audience import OWNER, Audience
from memories.queries.pools import UnknownPool
from memories.queries.rows import row_of
from memories.text import check_storable

MAX_CANDIDATES = 20


def entry_find(handle: str, *, pool: str = "", audience: Audience = OWNER) -> Entry:
    """Find a live entry by its ref, else its id, else its whole name, else as `pool/name`."""
    handle = check_storable(handle).strip()
    for candidates in _candidates(handle, check_storable(pool), audience):
        if named := list(candidates.select_related("pool")):
            break
    else:
        raise Missing
    if len(named) > 1:
        named.sort(key=lambda entry: entry.timestamp, reverse=True)
        rows = [row_of(entry, audience) for entry in named[:MAX_CANDIDATES]]
        raise Ambiguous(total=len(named), items=rows)
    return named[0]


def _candidates(handle: str, pool: str, audience: Audience) -> Iterator[EntryQuerySet]:
    entries = audience.entries()
    if pool:
        entries = entries.filter(pool__in=audience.pool_ids(pool))
    yield entries.filter(ref=handle)
    with suppress(ValueError):
        yield entries.filter(uuid=UUID(handle))
    if audience.project and not pool:
        # A name that its own project uses is not made ambiguous by another project's.
        yield audience.listed().filter(key=handle)
    yield entries.filter(key=handle)
    # Either name may hold a slash of its own.
    for pool_name, _slash, key in dict.fromkeys([handle.partition("/"), handle.rpartition("/")]):
        if pool_name and key:
            with suppress(UnknownPool):
                yield entries.filter(key=key, pool__in=audience.pool_ids(pool_name))


def entry_named(pool_id: str, kind: str, key: str) -> Entry | None:
    return next(iter(Entry.objects.live().filter(key=key, pool=pool_id, kind=kind)), None)


def version_find(entry: Entry, number: int) -> Version:
    require_version(entry, number)
    return entry.versions.get(number=number)


def require_version(entry: Entry, number: int) -> None:
    if not 1 <= number <= entry.number:
        raise Missing(_("This memory has versions 1 to %(latest)d."), latest=entry.number)
