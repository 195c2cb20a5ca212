"""What a conversation has been given, since DSH's own transcript hides it."""

from typing import Literal, TypedDict, cast

from injections.conversations import current_budget
from injections.models import Conversation, LeftOut, Snapshot
from injections.snapshots import NextStep, stranded
from memories.models import Entry
from memories.queries.catalog import MAX_ROWS
from memories.queries.rows import Row, iso_time, row_of

Status = Literal["pending", "admitted", "compacted", "withdrawn"]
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
    # True for a pending one that the next step has no room for.
    waits: bool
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
    step = NextStep(conversation, current_budget())
    plan = step.plan
    snapshots = Snapshot.objects.of(conversation).exclude(status=Snapshot.Status.CANCELLED)
    # Of a snapshot that was injected again after compaction, only the newer one is shown.
    latest = {one.fingerprint: one for one in snapshots.with_entries().order_by("id")}
    withdrawn = set(snapshots.due_for_withdrawal().values_list("id", flat=True))
    for snapshot in latest.values():
        if snapshot.id in withdrawn:
            snapshot.status = Snapshot.Status.WITHDRAWN
    injected = snapshots.exclude(form=Snapshot.Form.PAGE).values("version__entry")
    passed_over = LeftOut.objects.filter(conversation__digest=conversation.digest)
    recorded = Entry.objects.live().filter(id__in=passed_over.values("entry"))
    left_out = (plan.left_out if plan else recorded).exclude(id__in=injected)
    left_out = left_out.select_related("pool").newest_first()
    total, end = left_out.count(), offset + MAX_ROWS
    return {
        "conversation": conversation.handle,
        "budget": step.budget,
        "opening": cast("Opening", conversation.opening),
        "upcoming": [row_of(entry) for entry in plan.chosen] if plan else [],
        "snapshots": [_row(snapshot, step) for snapshot in latest.values()],
        "leftOut": {
            "total": total,
            "nextOffset": end if end < total else None,
            "items": [row_of(entry) for entry in left_out[offset:end]],
        },
    }


def snapshot_describe(snapshot: Snapshot) -> SnapshotRow:
    stored = Snapshot.objects.with_entries().select_related("conversation").get(id=snapshot.id)
    return _row(stored, NextStep(stored.conversation, current_budget()))


def stranded_rows(conversation: Conversation) -> list[SnapshotRow]:
    snapshots = list(stranded(conversation)[:MAX_ROWS])
    if not snapshots:
        return []
    step = NextStep(conversation, current_budget())
    return [_row(snapshot, step) for snapshot in snapshots]


def _row(snapshot: Snapshot, step: NextStep) -> SnapshotRow:
    text, entry = snapshot.version, snapshot.version.entry
    fits = snapshot.despite_budget or len(snapshot.message) <= step.budget
    is_pending = snapshot.status == Snapshot.Status.PENDING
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
        "fits": fits,
        "waits": is_pending and fits and not step.takes(snapshot.fingerprint),
        "fingerprint": snapshot.fingerprint,
        "timestamp": iso_time(snapshot.queued_at),
        "entry": row_of(entry),
        "outdated": text.digest != entry.digest,
        "trashed": entry.trashed_at is not None,
    }
