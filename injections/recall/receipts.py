"""Noting that a message went out.

Preparing one stores nothing. Its id is a signed receipt, which holds all that is to be recorded.
"""

from typing import NamedTuple

from django.core import signing
from django.utils.translation import gettext as _

from injections.conversations import conversation_seen, conversation_stored
from injections.models import Conversation
from memories.errors import Invalid, Missing
from memories.harvest.names import facts_note_shown
from memories.models import Entry, Source, Version
from memories.queries.pools import chat_pool_id, pool_heir
from memories.services.entries import entries_mark_used
from memories.text import digest_of
from memories.transactions import record_soon

_SALT = "ecolink.recall"


class Receipt(NamedTuple):
    # A digest, since a conversation's id may be of any length. Empty in a preview.
    conversation: str
    parent: str
    instructed: bool
    filed_under: str
    projects: list[str]
    # By ref, the number of each text that was added.
    texts: dict[str, int]

    def signed(self) -> str:
        return signing.Signer(salt=_SALT).sign_object(self, compress=True)

    @classmethod
    def verified(cls, signed: str) -> "Receipt":
        try:
            return cls(*signing.Signer(salt=_SALT).unsign_object(signed))
        except signing.BadSignature:
            raise Missing(_("No recall has that id.")) from None


def recall_mark_sent(signed: str, response: str, *, request: str = "", handle: str = "") -> None:
    """The site has accepted the message, and `response` answers it. Safe to repeat."""
    receipt = Receipt.verified(signed)
    if handle and receipt.conversation not in {"", digest_of(handle)}:
        raise Invalid(_("That recall belongs to another conversation."))
    if handle:
        seen = conversation_seen(handle, Source.WEB)
        record_soon(lambda: _record(conversation_stored(seen), receipt, request, response))
    elif receipt.conversation:
        # Its row may still wait for a writer, but is ahead of this record.
        noted = Conversation.objects.filter(digest=receipt.conversation)
        record_soon(lambda: _record(noted.get(), receipt, request, response))
    else:
        raise Invalid(_("That recall was a preview, so name the conversation."))


def _record(conversation: Conversation, receipt: Receipt, request: str, response: str) -> None:
    link = {"parent_message": receipt.parent, "response_message": response}
    if conversation.recalls.filter(**link).exists():
        return
    recall = conversation.recalls.create(
        **link,
        request_message=request,
        instructed=receipt.instructed,
        filed_under=receipt.filed_under,
        projects=receipt.projects,
    )
    # Looked up again, since an entry may have been erased meanwhile.
    entries = list(Entry.objects.filter(ref__in=receipt.texts).select_related("pool"))
    versions = Version.objects.filter(entry__in=entries).values_list("id", "entry__ref", "number")
    recall.texts.add(*(pk for pk, ref, number in versions if receipt.texts[ref] == number))
    entries_mark_used([entry.id for entry in entries])
    own_pool = receipt.filed_under or pool_heir(chat_pool_id(conversation.handle))
    facts_note_shown(conversation.handle, entries, own_pool)


def answer_regenerated(handle: str, old: str, new: str) -> None:
    """The new answer's branch knows all that the old one's did, as if it followed that answer."""
    if new == old:
        return
    seen = conversation_seen(handle, Source.WEB)

    def record() -> None:
        recalls = conversation_stored(seen).recalls
        earlier = recalls.filter(response_message=old).last()
        link = {"parent_message": old, "response_message": new}
        if earlier and not recalls.filter(**link).exists():
            recalls.create(**link, filed_under=earlier.filed_under, projects=earlier.projects)

    record_soon(record)
