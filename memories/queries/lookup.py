"""Finding one entry."""

from uuid import UUID

from django.utils.translation import gettext as _

from memories.errors import Ambiguous, Missing
from memories.models import Entry, Version
from memories.queries.pools import pool_ids_named
from memories.queries.rows import row_of
from memories.text import check_storable

MAX_CANDIDATES = 20


def entry_find(handle: str, *, pool: str = "") -> Entry:
    """Find a live entry by its ref, else its id, else its whole name."""
    handle = check_storable(handle).strip()
    entries = Entry.objects.live().select_related("pool")
    if pool:
        entries = entries.filter(pool__in=pool_ids_named(pool))
    for entry in entries.filter(ref=handle):
        return entry
    if uuid := _as_uuid(handle):
        for entry in entries.filter(uuid=uuid):
            return entry
    named = sorted(entries.filter(key=handle), key=lambda entry: entry.timestamp, reverse=True)
    if not named:
        raise Missing
    if len(named) > 1:
        raise Ambiguous(total=len(named), items=[row_of(one) for one in named[:MAX_CANDIDATES]])
    return named[0]


def entry_named(pool_id: str, kind: str, key: str) -> Entry | None:
    return next(iter(Entry.objects.live().filter(key=key, pool_id=pool_id, kind=kind)), None)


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
