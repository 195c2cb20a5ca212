"""What a conversation has been given, since DSH's own transcript hides it."""

from typing import Literal, TypedDict, cast

from django.db.models import QuerySet

from injections.conversations import current_budget
from injections.models import Conversation, Snapshot
from injections.opening import plan_opening
from memories.models import Entry
from memories.queries.catalog import MAX_ROWS
from memories.queries.rows import Row, iso_time, row_of

Status = Literal["pending", "admitted", "compacted"]
Form = Literal["whole", "page", "pointer"]
Opening = Literal["waiting", "chosen", "off", "none", "failed"]


class SnapshotRow(TypedDict):
    id: str
    status: Status
    form: Form
    opening: bool
    ref: str
    number: int
    offset: int
    end: int
    totalChars: int
    cost: int
    # False for a pending one that a lowered budget now keeps out.
    fits: bool
    fingerprint: str
    timestamp: str | None
    # The entry as it is now. It is `outdated` if its text has changed since the snapshot.
    entry: Row
    outdated: bool
    trashed: bool


class LeftOutPage(TypedDict):
    total: int
    nextOffset: int | None
    items: list[Row]


class State(TypedDict):
    conversation: str
    budget: int
    opening: Opening
    # While the opening is waiting: what it would hold if the conversation began now.
    upcoming: list[Row]
    snapshots: list[SnapshotRow]
    leftOut: LeftOutPage


def conversation_state(conversation: Conversation, *, offset: int = 0) -> State:
    """`offset` pages the entries left out. One that has been injected since is not among them."""
    budget = current_budget()
    snapshots = conversation.snapshots.exclude(status=Snapshot.Status.CANCELLED)
    # Of a snapshot that was injected again after compaction, only the newer one is shown.
    latest = {one.fingerprint: one for one in _with_entries(snapshots).order_by("id")}
    injected = snapshots.exclude(form=Snapshot.Form.PAGE).values("version__entry")
    plan = plan_opening(budget) if conversation.opening == Conversation.Opening.WAITING else None
    recorded = Entry.objects.live().filter(id__in=conversation.left_out.values("entry"))
    left_out = (plan.left_out if plan else recorded).exclude(id__in=injected)
    left_out = left_out.select_related("pool").newest_first()
    total, end = left_out.count(), offset + MAX_ROWS
    return {
        "conversation": conversation.handle,
        "budget": budget,
        "opening": cast("Opening", conversation.opening),
        "upcoming": [row_of(entry) for entry in plan.chosen] if plan else [],
        "snapshots": [snapshot_row(snapshot, budget) for snapshot in latest.values()],
        "leftOut": {
            "total": total,
            "nextOffset": end if end < total else None,
            "items": [row_of(entry) for entry in left_out[offset:end]],
        },
    }


def snapshot_describe(snapshot: Snapshot) -> SnapshotRow:
    return snapshot_row(_with_entries(Snapshot.objects.all()).get(id=snapshot.id), current_budget())


def snapshot_row(snapshot: Snapshot, budget: int) -> SnapshotRow:
    text, entry = snapshot.version, snapshot.version.entry
    return {
        "id": str(snapshot.uuid),
        "status": cast("Status", snapshot.status),
        "form": cast("Form", snapshot.form),
        "opening": snapshot.in_opening,
        "ref": entry.ref,
        "number": text.number,
        "offset": snapshot.offset,
        "end": snapshot.end,
        "totalChars": text.chars,
        "cost": len(snapshot.message),
        "fits": len(snapshot.message) <= budget,
        "fingerprint": snapshot.fingerprint,
        "timestamp": iso_time(snapshot.queued_at),
        "entry": row_of(entry),
        "outdated": text.digest != entry.digest,
        "trashed": entry.trashed_at is not None,
    }


def _with_entries(snapshots: QuerySet[Snapshot]) -> QuerySet[Snapshot]:
    return snapshots.select_related("version__entry__pool").defer("version__content")
