"""Taking back what a web chat has just remembered.

The extension's token may do this, so it reaches nothing but that chat's own latest write.
"""

from django.utils.translation import gettext_lazy as _

from memories.errors import Conflict
from memories.models import Entry, Kind, Source, Suggestion, Tombstone
from memories.queries.statements import is_protected
from memories.services.entries import Provenance, entry_at_version, entry_revise
from memories.services.trash import entries_trash
from memories.text import MAX_NAME_CHARS
from memories.transactions import writing


class NotUndoable(Conflict):
    code = "not_undoable"
    template = _("This can no longer be undone from the chat. Change it in Ecolink instead.")


def is_undoable(fact: Entry, conversation: str) -> bool:
    if fact.kind != Kind.FACT or fact.trashed_at or is_protected(fact):
        return False
    # An accepted suggestion keeps its chat as its origin, but it is the user's write.
    accepted = Suggestion.objects.filter(digest=Tombstone.statement(fact.key, fact.digest))
    harvested = fact.versions.filter(
        number=fact.number, source=Source.WEB, origin=conversation[:MAX_NAME_CHARS]
    )
    return harvested.exists() and not any(
        one.status == Suggestion.Status.ACCEPTED for one in accepted
    )


@writing()
def harvest_undo(handle: str, version: str, conversation: str) -> None:
    """A new fact goes to the trash. A changed one gets its earlier text, as a new version."""
    fact = entry_at_version(handle, version)
    if not is_undoable(fact, conversation):
        raise NotUndoable(ref=fact.ref, version=fact.version)
    # One tag may have written both the shared fact and the chat's copy of it.
    twins = Entry.objects.keyed_like(fact.key) if fact.key else [fact]
    for twin in twins:
        same_write = (twin.digest, twin.timestamp) == (fact.digest, fact.timestamp)
        if same_write and is_undoable(twin, conversation):
            _take_back(twin)


def _take_back(fact: Entry) -> None:
    if fact.number == 1:
        entries_trash(Entry.objects.filter(id=fact.id))
    else:
        earlier = fact.versions.get(number=fact.number - 1)
        entry_revise(fact, Provenance(Source.WEB), content=earlier.content)
