"""Saving a whole answer."""

from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from artifacts.models import SaveRequest
from memories.errors import Conflict, NameInUse, StaleVersion
from memories.models import SHARED, Entry, Kind, Version
from memories.prepared import Prepared, Slot, int_slot
from memories.queries.lookup import entry_named
from memories.services.entries import Provenance, entry_add, entry_revise
from memories.services.pools import pool_ensure
from memories.text import check_content, digest_of, required_name
from memories.transactions import writing

_known_request = Prepared(lambda: SaveRequest.objects.filter(pk=Slot("id")).values_list("pk"))
_version_id = Prepared(
    lambda: Version.objects.filter(entry=int_slot("entry"), number=int_slot("number")).values_list(
        "pk"
    )
)


class RequestReused(Conflict):
    code = "request_reused"
    template = _("That request id was already used for another name or text.")


class ArtifactGone(Conflict):
    code = "artifact_gone"
    template = _("“%(key)s” has been deleted or renamed. Save again to make a new artifact.")


class Saved(NamedTuple):
    entry: Entry
    duplicate: bool


@writing()
def artifact_save(
    name: str, content: str, by: Provenance, *, request_id: str = "", expected_version: str = ""
) -> Saved:
    """Store `content` exactly.

    A name in use is refused unless `expected_version` shows that the user has seen what is there.
    """
    name = required_name(name)
    if request_id and (earlier := _replay(request_id, name, content)):
        return Saved(earlier, duplicate=True)
    entry = entry_named(SHARED, Kind.ARTIFACT, name)
    if entry is None:
        if expected_version:
            raise ArtifactGone(key=name)
        blank = Entry(pool_id=pool_ensure(SHARED), kind=Kind.ARTIFACT, key=name)
        entry = entry_add(blank, content, by)
    elif not expected_version:
        raise NameInUse(key=name, ref=entry.ref, version=entry.version)
    elif expected_version != entry.version:
        raise StaleVersion(ref=entry.ref, version=entry.version)
    else:
        entry_revise(entry, by, content=content)
    if request_id:
        SaveRequest.objects.create(
            request_id=request_id,
            name_digest=digest_of(name),
            version_id=_version_id(entry=entry.id, number=entry.number)[0][0],
            entry_version=entry.version,
        )
    return Saved(entry, duplicate=False)


def _replay(request_id: str, name: str, content: str) -> Entry | None:
    """The entry as an earlier request with this id left it."""
    if not _known_request(id=request_id):
        return None
    earlier = SaveRequest.objects.get(request_id=request_id)
    entry = earlier.version.entry
    asked = digest_of(name), digest_of(check_content(content))
    if asked != (earlier.name_digest, earlier.version.digest):
        raise RequestReused(ref=entry.ref, version=entry.version)
    entry.set_current(earlier.version)
    entry.key, entry.version = name, earlier.entry_version
    return entry
