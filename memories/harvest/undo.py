"""Taking back what a web chat has remembered.

The extension's token may do this, so it reaches nothing but that chat's own writes.
"""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.database.transactions import writing
from memories.errors import Conflict, Missing, StaleVersion
from memories.harvest.rules import harvest_exclude
from memories.models import Entry, Fate, HarvestedMessage, Mention, Source, Suggestion
from memories.services.organising import fact_fall_back
from memories.services.suggestions import suggestions_withdraw


class NotUndoable(Conflict):
    code = "not_undoable"
    template = _("This can no longer be undone from the chat. Change it in Ecolink instead.")


def is_undoable(fact: Entry, conversation: str) -> bool:
    if fact.trashed_at or fact.is_protected:
        return False
    harvested = fact.versions.filter(number=fact.number, source=Source.WEB)
    return _writes(fact, conversation).filter(number=fact.number).exists() and harvested.exists()


@writing()
def harvest_undo(ref: str, version: str, conversation: str) -> None:
    """A new fact goes to the trash, and a changed one gets its earlier text. Twice is once."""
    fact = Entry.objects.filter(ref=ref).first()
    if fact is None:
        raise Missing
    if _is_undone(fact, conversation):
        return
    if fact.version != version:
        raise StaleVersion(ref=fact.ref, version=fact.version)
    if not is_undoable(fact, conversation):
        raise NotUndoable(ref=fact.ref, version=fact.version)
    _take_back(fact, fact.number, max(fact.changed_at, timezone.now()))


def _is_undone(fact: Entry, conversation: str) -> bool:
    writes = _writes(fact, conversation)
    if fact.trashed_at:
        return writes.exists()
    restored = fact.versions.filter(number=fact.number, fate=Fate.REPEATED)
    return restored.exists() and writes.filter(number=fact.number - 1).exists()


def _writes(fact: Entry, conversation: str) -> QuerySet[Mention]:
    return Mention.of(conversation).filter(entry=fact, role=Mention.Role.WROTE)


@writing()
def harvest_withdraw(conversation: str, message_ids: Iterable[str]) -> None:
    """Take back what discarded answers wrote, unless anyone has changed or repeated it since.

    This makes no fact newer, so the answer that replaces them may say the same again.
    """
    messages = []
    for message_id in message_ids:
        harvest_exclude(conversation, message_id)
        messages.append(HarvestedMessage.digest_for(conversation, message_id))
    suggestions_withdraw(Suggestion.objects.filter(message__in=messages))
    for mention in Mention.of(conversation).filter(message__in=messages).order_by("-id"):
        fact = mention.entry
        if mention.role == Mention.Role.WROTE and _stands_on(mention):
            _take_back(fact, mention.number, fact.changed_at)
        mention.delete()


def _stands_on(mention: Mention) -> bool:
    fact = mention.entry
    said_since = fact.mentions.filter(id__gt=mention.id).exclude(message="")
    return (
        not (fact.trashed_at or fact.is_protected or said_since.exists())
        and fact.versions.filter(number=mention.number, digest=fact.digest).exists()
    )


def _take_back(fact: Entry, number: int, changed_at: datetime) -> None:
    # A first text goes to the trash with its fact, and counts again if the user restores that.
    fact.versions.filter(number=number, number__gt=1).update(fate=Fate.UNDONE)
    fact_fall_back(fact, fact.versions.exclude(number=number), changed_at)
