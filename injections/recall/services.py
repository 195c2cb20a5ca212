"""Preparing a prompt, and noting that it went out."""

from typing import NamedTuple
from uuid import UUID

from django.utils.translation import gettext as _

from injections.conversations import conversation_seen
from injections.models import DEFAULT_BUDGET, Recall
from injections.recall import block
from injections.recall.branches import ROOT, Branches
from injections.recall.choosing import Choice, choose
from injections.recall.mentions import find_mentions
from memories.errors import Missing
from memories.models import Entry, Source, Version
from memories.queries.pools import chat_pool_id, pool_heir
from memories.services.entries import entries_mark_used
from memories.transactions import recording


class PreparedPrompt(NamedTuple):
    recall: Recall
    block: str
    # The prompt as the user wrote it, without an earlier block.
    words: str
    facts: list[Entry]
    left_out: int
    pools: list[str]


def recall_prepare(
    handle: str,
    prompt: str,
    *,
    parent: str | None = None,
    edited: str | None = None,
    with_facts: bool = True,
    instruction: bool | None = None,
) -> PreparedPrompt:
    """Choose what to add to a message.

    With neither `parent` nor `edited`, the message follows the last one that was sent.
    An `instruction` of None gives it on a first message only, and True wherever a branch lacks it.
    """
    conversation = conversation_seen(handle, Source.WEB)
    branches = Branches(conversation)
    if parent is None:
        parent = branches.parent_of(edited) if edited else branches.latest_answer()
    told = branches.told_up_to(parent)
    instructed = parent == ROOT if instruction is None else instruction and not told.instructed

    words = block.without_own_blocks(prompt)
    mentions = find_mentions(block.without_other_blocks(words) if with_facts else "")
    choice = Choice([], 0)
    if with_facts:
        choice = choose(
            mentions.rest,
            first=parent == ROOT,
            own_pool=pool_heir(chat_pool_id(handle)),
            pool_ids=list(mentions.pools) or None,
            told=told.texts,
            room=DEFAULT_BUDGET - len(block.block_of([""], instructed=instructed)),
        )
    with recording():
        recall = Recall.objects.create(
            conversation=conversation, parent_message=parent, instructed=instructed
        )
        # Asked again, since a fact may have been erased after it was chosen.
        texts = Version.objects.filter(id__in=[line.version_id for line in choice.lines])
        recall.texts.add(*texts.values_list("id", flat=True))
    return PreparedPrompt(
        recall,
        block.block_of([line.text for line in choice.lines], instructed=instructed),
        words,
        [line.fact for line in choice.lines],
        choice.left_out,
        list(mentions.pools.values()),
    )


@recording()
def recall_mark_sent(uuid: UUID, response: str, *, request: str = "") -> None:
    """The site has accepted the message, and `response` answers it. Safe to repeat."""
    recall = Recall.objects.select_related("conversation").filter(uuid=uuid).first()
    if recall is None:
        raise Missing(_("No recall has that id."))
    if recall.response_message:
        answer_regenerated(recall.conversation.handle, recall.response_message, response)
        return
    recall.request_message, recall.response_message = request, response
    recall.save(update_fields=["request_message", "response_message"])
    entries_mark_used(list(recall.texts.values_list("entry", flat=True)))


@recording()
def answer_regenerated(handle: str, old: str, new: str) -> None:
    """The new answer's branch knows all that the old one's did, as if it followed that answer."""
    if new != old:
        conversation = conversation_seen(handle, Source.WEB)
        link = {"conversation": conversation, "parent_message": old, "response_message": new}
        if not Recall.objects.filter(**link).exists():
            Recall.objects.create(**link)
