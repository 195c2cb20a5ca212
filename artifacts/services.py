"""Saving a whole answer."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from artifacts.deepseek import Citation
from artifacts.models import SaveRequest
from memories.database.transactions import writing
from memories.errors import Conflict, NameInUse, StaleVersion
from memories.models import SHARED, Entry, Kind
from memories.queries.lookup import entry_named
from memories.services.entries import Provenance, entry_add, entry_revise
from memories.services.organising import artifact_moved_from
from memories.services.pools import pool_for_writing
from memories.text import check_content, digest_of, required_name


class RequestReused(Conflict):
    code = "request_reused"
    template = _("That request id was already used for another name or text.")


class ArtifactGone(Conflict):
    code = "artifact_gone"
    template = _("“%(key)s” has been deleted or renamed. Save again to make a new artifact.")


class NameElsewhere(NameInUse):
    template = _("The name “%(key)s” is in use by an artifact that is now in another pool.")


class Saved(NamedTuple):
    entry: Entry
    duplicate: bool


@writing()
def artifact_save(
    name: str,
    content: str,
    by: Provenance,
    *,
    pool_id: str = SHARED,
    private: bool | None = None,
    sources: Sequence[Citation] = (),
    request_id: str = "",
    expected_version: str = "",
    separate: bool = False,
) -> Saved:
    """Store `content` exactly.

    A name in use is refused unless `expected_version` shows that the user has seen what is there.
    That goes for an artifact that has left the pool too, unless the user wants a `separate` one.
    """
    name = required_name(name)
    if request_id and (earlier := _replay(request_id, name, content)):
        return Saved(earlier, duplicate=True)
    pool = pool_for_writing(pool_id)
    entry = _name_holder(pool.id, name, separate=separate)
    if entry is None:
        if expected_version:
            raise ArtifactGone(key=name)
        blank = Entry(pool=pool, kind=Kind.ARTIFACT, key=name)
        entry = entry_add(blank, content, by, private=private, sources=sources)
    elif not expected_version:
        moved = entry.pool_id != pool.id
        refusal = NameElsewhere if moved else NameInUse
        raise refusal(key=name, ref=entry.ref, version=entry.version, elsewhere=moved)
    elif expected_version != entry.version:
        raise StaleVersion(ref=entry.ref, version=entry.version)
    else:
        entry_revise(entry, by, content=content, private=private, sources=sources)
    if request_id:
        SaveRequest.objects.create(
            request_id=request_id,
            name_digest=digest_of(name),
            version_id=entry.versions.values_list("id", flat=True).get(number=entry.number),
            entry_version=entry.version,
        )
    return Saved(entry, duplicate=False)


def _name_holder(pool_id: str, name: str, *, separate: bool) -> Entry | None:
    # Most names are new, which one light query tells.
    if not Entry.objects.live().filter(key=name).exists():
        return None
    entry = entry_named(pool_id, Kind.ARTIFACT, name)
    return entry if entry or separate else artifact_moved_from(pool_id, name)


def _replay(request_id: str, name: str, content: str) -> Entry | None:
    """The entry as an earlier request with this id left it."""
    earlier = SaveRequest.objects.filter(request_id=request_id).first()
    if earlier is None:
        return None
    entry = earlier.version.entry
    asked = digest_of(name), digest_of(check_content(content))
    if asked != (earlier.name_digest, earlier.version.digest):
        raise RequestReused(ref=entry.ref, version=entry.version)
    entry.set_current(earlier.version)
    entry.key, entry.version = name, earlier.entry_version
    return entry
