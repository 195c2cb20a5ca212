"""The opening: the universal entries with which a new DSH conversation begins."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db import connection
from django.db.models import F, Value

from injections.conversations import current_budget
from injections.models import Conversation, LeftOut, Snapshot
from injections.snapshots import snapshot_of
from injections.wrapper import Excerpt, left_out_note, whole_cost
from memories.models import Entry, Policy, Version
from memories.models.entries import EntryQuerySet

_MAX_NOTE_CHARS = 300
_MAX_NAMES_IN_NOTE = 30
_SHORTEST_WRAPPER = whole_cost(0, "x", "", "")


@dataclass
class Plan:
    """`cost` is that of the `chosen` entries with their wrappers."""

    budget: int
    cost: int
    chosen: list[Entry]
    is_complete: bool

    @property
    def left_out(self) -> EntryQuerySet:
        return universal_entries().exclude(id__in=[entry.id for entry in self.chosen])

    @cached_property
    def left_out_ids(self) -> list[int]:
        return list(self.left_out.values_list("id", flat=True))


def universal_entries() -> EntryQuerySet:
    """In the order in which they claim room: pinned, then newest."""
    entries = Entry.objects.in_use().filter(policy=Policy.UNIVERSAL)
    return entries.select_related("pool").order_by("-pinned", "-timestamp", "-id")


def plan_opening(budget: int | None = None) -> Plan:
    """What the next opening holds: whole entries, pinned then newest first, while they fit."""
    budget = budget or current_budget()
    rows = list(universal_entries().values_list("id", "chars", "key", "ref", "pool__name"))
    costs = _fitting(rows, budget)
    if len(costs) < len(rows):
        # Room is kept to tell the model that some are left out.
        costs = _fitting(rows, budget - min(budget // 10, _MAX_NOTE_CHARS))
    chosen = list(universal_entries().filter(id__in=costs)) if costs else []
    return Plan(budget, sum(costs.values()), chosen, is_complete=len(costs) == len(rows))


def _fitting(rows: Sequence[tuple[Any, ...]], room: int) -> dict[int, int]:
    """By id, the cost of each entry that still fits when its turn comes."""
    costs = {}
    for entry_id, chars, key, ref, pool_name in rows:
        if chars + _SHORTEST_WRAPPER > room:
            continue  # As most of a long list do, without having their labels worded.
        if (cost := whole_cost(chars, key, ref, pool_name)) <= room:
            costs[entry_id] = cost
            room -= cost
    return costs


def opening_freeze(conversation: Conversation, budget: int) -> None:
    """Queue the opening, behind any click. The caller is writing."""
    plan = plan_opening(budget)
    clicked = conversation.snapshots.filter(status=Snapshot.Status.PENDING)
    queued = set(clicked.values_list("fingerprint", flat=True))
    current = Version.objects.filter(entry__in=plan.chosen, number=F("entry__number"))
    texts = {row[0]: row[1:] for row in current.values_list("entry", "id", "content")}
    Snapshot.objects.bulk_create(
        snapshot_of(conversation, excerpt, *texts[excerpt.entry.id], in_opening=True)
        for excerpt in map(Excerpt.whole, plan.chosen)
        if excerpt.fingerprint not in queued
    )
    if not plan.is_complete:
        _record_left_out(conversation, plan.left_out)


def _record_left_out(conversation: Conversation, entries: EntryQuerySet) -> None:
    """INSERT … SELECT, which the ORM lacks: a step waits for this, and there may be thousands."""
    rows = entries.annotate(conversation=Value(conversation.id)).values_list("id", "conversation")
    select, parameters = rows.query.sql_with_params()
    with connection.cursor() as cursor:
        insert = f"INSERT INTO {LeftOut._meta.db_table} (entry_id, conversation_id)"
        cursor.execute(f"{insert} {select}", parameters)


def opening_note(conversation: Conversation, room: int) -> str:
    """Made afresh and never stored, so that erasing an entry leaves no copy of its name."""
    records = conversation.left_out.filter(entry__trashed_at=None)
    if not (total := records.count()):
        return ""
    named = records.select_related("entry").order_by("id")[:_MAX_NAMES_IN_NOTE]
    return left_out_note([record.entry for record in named], total, min(room, _MAX_NOTE_CHARS))
