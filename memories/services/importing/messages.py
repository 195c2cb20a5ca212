"""Harvesting the tags of imported chats, under the same rules and ids as live capture."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator
from itertools import repeat

from django.db import connection
from django.utils.translation import gettext as _

from memories.database.transactions import writing
from memories.harvest.clock import site_time
from memories.harvest.rules import Outcome, Status, harvest_tags
from memories.harvest.tags import Tag
from memories.models import SHARED, Entry, Importance, Pool, Source
from memories.queries.pools import chat_pool_id
from memories.services.entries import Provenance
from memories.services.importing.records import MessageRecord
from memories.services.importing.report import Count, Progress, Report

_TURN_SECONDS = 1.0
# A writer that waits for SQLite tries again every tenth of a second.
_PAUSE_SECONDS = 0.11


def messages_harvest(messages: list[MessageRecord], report: Report, progress: Progress) -> None:
    """Take turns with other writers. Each message counts once, so a broken run can be repeated."""
    chats = Pool.objects.exclude(id=SHARED)
    results: list[tuple[Hashable, Outcome]] = []
    waiting = deque(messages)
    while waiting:
        with writing():
            pools_before, end = chats.count(), time.monotonic() + _TURN_SECONDS
            while waiting:
                results += _harvest(waiting.popleft())
                if time.monotonic() >= end:
                    break
            report.count(Count.POOLS, chats.count() - pools_before)
        progress(_("Harvesting"), len(messages) - len(waiting), len(messages))
        if waiting and not connection.in_atomic_block:
            time.sleep(_PAUSE_SECONDS)
    _count_memories(results, report)


def _harvest(message: MessageRecord) -> Iterator[tuple[Hashable, Outcome]]:
    outcomes = harvest_tags(
        message.tags,
        message_id=message.id,
        pool_id=chat_pool_id(message.conversation),
        pool_name=message.title,
        by=Provenance(Source.IMPORT, message.conversation, site_time(message.timestamp)),
    )
    subjects = (_subject(tag, message.conversation) for tag in message.tags)
    # A message that was harvested before has no outcomes.
    return zip(subjects, outcomes or repeat(Outcome(Status.SKIPPED)), strict=False)


def _subject(tag: Tag, conversation: str) -> Hashable:
    """What tells one memory from another, also where the tag stored nothing."""
    if tag.importance == Importance.ALWAYS:
        return SHARED, tag.key, tag.content
    return conversation, tag.key or tag.content


def _count_memories(results: list[tuple[Hashable, Outcome]], report: Report) -> None:
    """A memory counts once, however often it was said."""
    subjects: dict[Status, set[Hashable]] = defaultdict(set)
    entries: dict[Status, Counter[Entry | None]] = defaultdict(Counter)
    for subject, outcome in results:
        subjects[outcome.status].add(subject)
        entries[outcome.status][outcome.entry] += 1
    added, updated = entries[Status.ADDED], entries[Status.UPDATED]
    private = {one.entry for _said, one in results if one.entry and one.entry.private}
    known = subjects[Status.UNCHANGED] | subjects[Status.SKIPPED]
    report.count(Count.FACTS, len(added))
    report.count(Count.PRIVATE, len(added.keys() & private))
    report.count(Count.VERSIONS, sum(updated[entry] for entry in added))
    report.count(Count.UPDATED, len(updated.keys() - added))
    report.count(Count.SUGGESTIONS, len({one.suggestion for _said, one in results} - {None}))
    report.count(Count.UNCHANGED, len(known - subjects[Status.ADDED] - subjects[Status.UPDATED]))
    if dropped := len(subjects[Status.DROPPED]):
        report.count(Count.LEFT_OUT, dropped)
        report.note(
            _("Tags dropped as credentials, for blocked words or as too long: %(count)d."),
            count=dropped,
        )
