"""The opening: the universal entries with which a new DSH conversation begins."""

from dataclasses import dataclass, field

from django.db.models import F

from injections.conversations import current_budget
from injections.models import Conversation, LeftOut, Snapshot
from injections.snapshots import snapshot_of
from injections.wrapper import Excerpt, left_out_note, whole_cost
from memories.models import Entry, Policy, Version
from memories.models.entries import EntryQuerySet

_MAX_NOTE_CHARS = 300
_MAX_NAMES_IN_NOTE = 30


@dataclass
class Plan:
    """`cost` is that of the `chosen` entries with their wrappers."""

    budget: int
    cost: int = 0
    chosen: list[Entry] = field(default_factory=list)
    left_out_ids: list[int] = field(default_factory=list)

    @property
    def left_out(self) -> EntryQuerySet:
        return _universal().exclude(id__in=[entry.id for entry in self.chosen])


def _universal() -> EntryQuerySet:
    entries = Entry.objects.in_use().filter(policy=Policy.UNIVERSAL)
    return entries.select_related("pool").order_by("-pinned", "-timestamp", "-id")


def plan_opening(budget: int | None = None) -> Plan:
    """What the next opening holds: whole entries, pinned then newest first, while they fit."""
    budget = budget or current_budget()
    rows = _universal().values_list("id", "chars", "key", "ref", "pool__name")
    costs = {row[0]: whole_cost(*row[1:]) for row in rows}
    # If some must be left out, room is kept to tell the model so.
    kept = min(budget // 10, _MAX_NOTE_CHARS) if sum(costs.values()) > budget else 0
    plan, chosen_ids = Plan(budget), []
    for entry_id, cost in costs.items():
        if plan.cost + cost <= budget - kept:
            plan.cost += cost
            chosen_ids.append(entry_id)
        else:
            plan.left_out_ids.append(entry_id)
    plan.chosen = list(_universal().filter(id__in=chosen_ids)) if chosen_ids else []
    return plan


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
    LeftOut.objects.bulk_create(
        LeftOut(conversation_id=conversation.id, entry_id=entry_id)
        for entry_id in plan.left_out_ids
    )


def opening_note(conversation: Conversation, room: int) -> str:
    """Made afresh and never stored, so that erasing an entry leaves no copy of its name."""
    records = conversation.left_out.filter(entry__trashed_at=None)
    if not (total := records.count()):
        return ""
    named = records.select_related("entry").order_by("id")[:_MAX_NAMES_IN_NOTE]
    return left_out_note([record.entry for record in named], total, min(room, _MAX_NOTE_CHARS))
