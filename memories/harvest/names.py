"""The names by which models know facts. A key means something only inside its pool."""

from collections.abc import Iterable

from memories.database.transactions import recording
from memories.models import SHARED, Entry, Kind, Mention
from memories.text import digest_of


def fact_name(fact: Entry, own_pool_id: str) -> str | None:
    """The bare key in a model's own pool, which `shared` never is; elsewhere `pool/key`."""
    if not fact.key or fact.pool_id == own_pool_id != SHARED:
        return fact.key
    return f"{fact.pool.public_name}/{fact.key}"


@recording()
def facts_note_shown(conversation: str, entries: Iterable[Entry], own_pool_id: str) -> None:
    """From now on, this conversation's tags may correct these facts by the names it was given."""
    names = {
        entry.id: Mention.name_for(fact_name(entry, own_pool_id))
        for entry in entries
        if entry.kind == Kind.FACT and entry.key
    }
    if not names:
        return
    Mention.of(conversation).filter(role=Mention.Role.SHOWN, name__in=names.values()).delete()
    # The record may be written late, when one of them has been erased.
    remaining = Entry.objects.filter(id__in=names).values_list("id", flat=True)
    Mention.objects.bulk_create(
        Mention(
            conversation=digest_of(conversation),
            name=names[entry_id],
            entry_id=entry_id,
            role=Mention.Role.SHOWN,
        )
        for entry_id in remaining
    )
