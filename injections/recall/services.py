"""Preparing a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone, translation

from injections.conversations import conversation_find, conversation_seen
from injections.models import DEFAULT_BUDGET, Conversation
from injections.recall import block
from injections.recall.branches import FIRST_ANSWER, ROOT, Branches, Told
from injections.recall.choosing import Choice, Chooser, Pick
from injections.recall.naming import Named, pools_named
from injections.recall.receipts import Receipt
from injections.recall.relevance import question_in
from injections.recall.relevance.signals import InForce
from injections.selection import opening_entries
from memories.database.transactions import record_soon
from memories.harvest.names import facts_note_shown
from memories.models import ClassificationChange, Entry, Kind, Policy, Pool, Source
from memories.models.entries import EntryQuerySet
from memories.queries.pools import chat_pool_id, pool_heir
from memories.search import Question
from memories.text import digest_of


@dataclass(frozen=True)
class WebMessage:
    prompt: str
    # Empty in a preview for a chat that has no id yet.
    conversation: str = ""
    # With neither `parent` nor `edited`, the message follows the last one that was sent.
    parent: str | None = None
    edited: str | None = None
    with_facts: bool = True
    # None gives it on a first message only, and True wherever a branch lacks it.
    instruction: bool | None = None
    preview: bool = False
    # The user's own say: a project to count the chat under, or "" to draw on every project.
    project: str | None = None
    started_at: datetime | None = None
    include: Sequence[Pick] = ()
    exclude: Sequence[Pick] = ()


class Prepared(NamedTuple):
    receipt: Receipt
    block: str
    # The prompt as the user wrote it, without an earlier block.
    words: str
    choice: Choice
    named: Named
    in_force: list[Pool]


def recall_prepare(message: WebMessage) -> Prepared:
    """Choose what to add to a message, and what else to offer. Waits for no writer."""
    handle = message.conversation
    conversation = conversation_find(handle) if handle else None
    branches = Branches(conversation)
    parent = message.parent
    if parent is None:
        parent = branches.parent_of(message.edited) if message.edited else branches.latest_answer()
    told = branches.told_up_to(parent)
    asked = message.instruction
    instructed = parent == ROOT if asked is None else asked and not told.instructed

    words = block.without_own_blocks(message.prompt)
    own_words = block.without_other_blocks(words)
    question = question_in(own_words)
    projects = {pool.id: pool for pool in Pool.objects.filter(kind=Pool.Kind.PROJECT)}
    own_pool = message.project if message.project in projects else chat_pool_id(handle)
    own_pool = pool_heir(own_pool) if own_pool else ""
    filed_under = own_pool if own_pool in projects else ""
    named = pools_named(own_words, [pool for pool in projects.values() if not pool.merged_into_id])
    in_force = _in_force(message, named, filed_under, told, projects)

    limit = InForce([pool.id for pool in in_force], are_named=bool(named.projects))
    began = None if branches else _beginning(message, conversation, parent)

    with translation.override(block.language_for(question)):
        choice = Choice([], [], 0)
        if message.with_facts:
            newly_filed = filed_under if filed_under != told.filed_under else ""
            opening = _opening_due(parent, began, newly_filed)
            room = DEFAULT_BUDGET - len(block.block_of([""], instructed=instructed))
            chooser = Chooser(room, own_pool, told.texts, message.exclude)
            choice = chooser.choose(
                Question(question), message.include, opening, limit, named.others
            )
        added = block.block_of([item.line for item in choice.items], instructed=instructed)

    entries = [item.entry for item in choice.items]
    if not message.preview:
        _note_contact(handle, entries, own_pool, is_old=not (branches or began or parent == ROOT))
    receipt = Receipt(
        "" if message.preview else digest_of(handle),
        parent,
        instructed,
        # With recall off, a project's entries stay due.
        filed_under if message.with_facts else told.filed_under,
        limit.pool_ids,
        {entry.ref: entry.number for entry in entries},
    )
    return Prepared(receipt, added, words, choice, named, in_force)


def _note_contact(handle: str, shown: list[Entry], own_pool: str, *, is_old: bool) -> None:
    """`is_old`: the chat began at some unknown time, so this contact does not date it."""

    def record() -> None:
        conversation = conversation_seen(handle, Source.WEB)
        # Not left until the message is reported as sent: its answer may be harvested before that.
        facts_note_shown(handle, shown, own_pool)
        if is_old:
            Conversation.objects.filter(id=conversation.id).update(
                opening=Conversation.Opening.NONE
            )

    if shown or is_old:
        # As one record, since each waits for the disk.
        record_soon(record)
    else:
        conversation_seen(handle, Source.WEB)


def _in_force(
    message: WebMessage, named: Named, filed_under: str, told: Told, projects: dict[str, Pool]
) -> list[Pool]:
    """The projects beside which no other is drawn on. The latest word on them stands."""
    if message.project == "":
        return []
    if named.projects:
        return named.projects
    is_new_choice = message.project in projects or filed_under != told.filed_under
    pool_ids = [filed_under] if is_new_choice else told.projects
    heirs = (projects[one].merged_into_id or one for one in pool_ids if one in projects)
    return [projects[heir] for heir in dict.fromkeys(heirs) if heir in projects]


def _beginning(
    message: WebMessage, conversation: Conversation | None, parent: str
) -> datetime | None:
    """When a chat began of which no message has gone through recall, if that can be known."""
    if message.started_at:
        return message.started_at
    if conversation and conversation.opening == Conversation.Opening.WAITING:
        return conversation.first_seen_at
    return timezone.now() if parent == FIRST_ANSWER else None


def _opening_due(parent: str, began: datetime | None, new_project: str) -> EntryQuerySet | None:
    """Universal facts go with a first message, and a project's once the chat is filed there."""
    if not (parent == ROOT or began or new_project):
        return None
    # Asking for facts would lure SQLite from the index of classifications to that of kinds.
    facts = opening_entries(new_project).exclude(kind=Kind.ARTIFACT)
    if parent == ROOT:
        return facts
    due = Q(policy=Policy.PROJECT)
    if began:
        due |= ~Q(id__in=ClassificationChange.objects.filter(timestamp__gt=began).values("entry"))
    return facts.filter(due)
