"""Noting that a message went out.

Preparing one stores nothing. Its id is a signed receipt, which holds all that is to be recorded.
"""

from typing import NamedTuple

from django.core import signing
from django.utils.translation import gettext as _

from injections.conversations import conversation_seen
from injections.models import Conversation, Recall
from memories.database.transactions import record_soon
from memories.errors import Invalid, Missing
from memories.harvest.names import facts_note_shown
from memories.models import Entry, Source, Version
from memories.queries.pools import chat_pool_id, pool_heir
from memories.services.entries import entries_mark_used
from memories.text import digest_of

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
    if not (handle or receipt.conversation):
        raise Invalid(_("That recall was a preview, so name the conversation."))
    record_soon(lambda: _record(_conversation_of(receipt, handle), receipt, request, response))


def _conversation_of(receipt: Receipt, handle: str) -> Conversation:
    """The caller is writing, so the record of the recall's own contact has been made."""
    if handle:
        return conversation_seen(handle, Source.WEB)
    if conversation := Conversation.objects.filter(digest=receipt.conversation).first():
        return conversation
    raise Missing(_("No recall has that id."))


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
    recalls = Recall.objects.filter(conversation__digest=digest_of(handle))
    link = {"parent_message": old, "response_message": new}

    def record() -> None:
        earlier = recalls.filter(response_message=old).last()
        if earlier and not recalls.filter(**link).exists():
            earlier.conversation.recalls.create(
                **link, filed_under=earlier.filed_under, projects=earlier.projects
            )

    if new != old:
        record_soon(record)
