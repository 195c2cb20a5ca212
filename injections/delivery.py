"""Handing snapshots to the host. Its log, reported at every step, is the proof of delivery.

Nothing here waits for a writer: the answer comes from reads, and its record follows when it can.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, NotRequired, TypedDict
from uuid import UUID

from injections.conversations import announce, conversation_stored
from injections.models import Conversation, Snapshot
from injections.opening import left_out_record, plan_opening
from injections.snapshots import NextStep, snapshots_withdraw
from memories.database.transactions import record_soon
from memories.harvest.names import facts_note_shown
from memories.models import Version
from memories.queries.audience import Audience
from memories.services.entries import entries_mark_used

Opening = Conversation.Opening
Status = Snapshot.Status


class Logged(NamedTuple):
    """One of our messages in the host's log."""

    id: UUID
    fingerprint: str
    # False once compaction has taken it out of the model's sight.
    visible: bool = True
    # False until the host's flush has succeeded.
    stored: bool = True


@dataclass(frozen=True)
class Report:
    """What the host knows of a conversation. `log` is None if it could not be read."""

    log: list[Logged] | None
    # Its log holds a user's message.
    begun: bool = False
    # It is a fork or a subagent.
    derived: bool = False
    opening_enabled: bool = True
    # The host had to build the first context without Ecolink's answer.
    opening_failed: bool = False


class Message(TypedDict):
    text: str
    id: NotRequired[str]
    fingerprint: NotRequired[str]


def reconcile(conversation: Conversation, report: Report) -> None:
    """Bring the records into line with the host's log, which repairs any lost report."""
    was_waiting = conversation.opening == Opening.WAITING
    if was_waiting and (outcome := _without_opening(report)):
        _go_without_opening(conversation, outcome)
    if (log := report.log) is None:
        return
    # The usual step changes nothing, and so writes nothing. A log that holds something while the
    # opening is waiting is a fork's, or is ahead of a record that waits for its turn.
    is_due = bool(log) if was_waiting else any(_corrections(conversation, log))
    if is_due:
        record_soon(lambda: _correct(conversation_stored(conversation), log))


def step(conversation: Conversation, report: Report, budget: int) -> list[Message]:
    """What to add to the model's next request."""
    reconcile(conversation, report)
    if report.log is None:
        # Without the log, nothing could stop the same text being sent at every step.
        return []
    if conversation.opening == Opening.WAITING and not report.opening_enabled:
        _go_without_opening(conversation, Opening.OFF)
    in_sight = {logged.fingerprint for logged in report.log if logged.visible}
    next_step = NextStep(conversation, budget, sent=in_sight)
    logged_ids = {logged.id for logged in report.log}
    snapshots = [one for one in next_step.snapshots if one.uuid not in logged_ids]
    if next_step.plan or snapshots or _has_withdrawn(conversation):
        record_soon(lambda: _record(conversation_stored(conversation), next_step))
    messages: list[Message] = [
        {"id": str(one.uuid), "fingerprint": one.fingerprint, "text": one.message}
        for one in snapshots
    ]
    if note := next_step.note or _note_again(next_step, report):
        messages.append({"text": note})
    return messages


def _has_withdrawn(conversation: Conversation) -> bool:
    return Snapshot.objects.of(conversation).due_for_withdrawal().exists()


def _note_again(next_step: NextStep, report: Report) -> str:
    """After a first step that was cancelled. No note is stored, since it holds entries' names."""
    if report.begun or next_step.conversation.opening != Opening.CHOSEN:
        return ""
    note = plan_opening(next_step.budget, next_step.project).note
    return note if len(note) <= next_step.room else ""


def _record(conversation: Conversation, next_step: NextStep) -> None:
    snapshots_withdraw(conversation)
    if next_step.plan and _settle_opening(conversation, Opening.CHOSEN):
        left_out_record(conversation, next_step.plan)
        _record_opening(conversation, next_step.opening)
    _note_shown(conversation, next_step.snapshots)


def _record_opening(conversation: Conversation, opening: list[Snapshot]) -> None:
    """While this waited for its turn, a memory may have been clicked, or erased."""
    pending = conversation.snapshots.filter(status=Status.PENDING)
    clicked = pending.filter(fingerprint__in=[one.fingerprint for one in opening])
    clicked.update(in_opening=True)
    queued = set(clicked.values_list("fingerprint", flat=True))
    standing = Version.objects.only("id").in_bulk([one.version_id for one in opening])
    new = [
        one
        for one in opening
        if not one.pk and one.fingerprint not in queued and one.version_id in standing
    ]
    for snapshot in new:
        snapshot.conversation, snapshot.in_opening = conversation, True
    Snapshot.objects.bulk_create(new)


def _note_shown(conversation: Conversation, snapshots: Iterable[Snapshot]) -> None:
    """A model may correct a fact of another pool only if its conversation was shown it."""
    entries = [snapshot.version.entry for snapshot in snapshots]
    facts_note_shown(conversation.handle, entries, Audience.model(conversation.project).project)


def _without_opening(report: Report) -> Conversation.Opening | None:
    """Why a conversation whose opening was never chosen will get none, if that is known."""
    if report.derived:
        return Opening.NONE
    if report.log is None or (report.opening_failed and report.begun):
        return Opening.FAILED if report.opening_enabled else Opening.OFF
    return Opening.NONE if report.begun else None


def _go_without_opening(conversation: Conversation, outcome: Conversation.Opening) -> None:
    conversation.opening = outcome
    record_soon(lambda: _settle_opening(conversation_stored(conversation), outcome))


def _settle_opening(conversation: Conversation, outcome: Conversation.Opening) -> bool:
    """False if another call has settled it first."""
    waiting = Conversation.objects.filter(id=conversation.id, opening=Opening.WAITING)
    announce(conversation)
    return bool(waiting.update(opening=outcome))


def _corrections(
    conversation: Conversation, log: list[Logged]
) -> tuple[dict[UUID, Snapshot.Status], dict[UUID, Snapshot]]:
    """The new status of each snapshot whose record is wrong, and those that a fork inherited."""
    logged = {item.id: item for item in log}
    own = Snapshot.objects.of(conversation).order_by("id")
    rows = own.values_list("uuid", "fingerprint", "status")
    known = {uuid: (fingerprint, status) for uuid, fingerprint, status in rows}
    statuses = {
        item.id: Status.ADMITTED if item.visible else Status.COMPACTED
        for item in log
        if item.stored or not item.visible
    }
    taken = {item.fingerprint for item in log if item.visible and item.stored}
    unlogged = [(uuid, *row) for uuid, row in known.items() if uuid not in logged]
    for uuid, fingerprint, status in unlogged:
        if status == Status.PENDING and fingerprint in taken:
            statuses[uuid] = Status.CANCELLED
    taken |= {fingerprint for fingerprint, status in known.values() if status == Status.PENDING}
    for uuid, fingerprint, status in unlogged:
        # The host has lost the end of its log, so this one must be sent again.
        if status == Status.ADMITTED:
            statuses[uuid] = Status.CANCELLED if fingerprint in taken else Status.PENDING
            taken.add(fingerprint)
    inherited = _originals(statuses.keys() - known.keys())
    return {
        uuid: status
        for uuid, status in statuses.items()
        if uuid in inherited or (uuid in known and known[uuid][1] != status)
    }, inherited


def _originals(uuids: set[UUID]) -> dict[UUID, Snapshot]:
    found = Snapshot.objects.filter(uuid__in=uuids).with_entries().order_by("id") if uuids else []
    return {snapshot.uuid: snapshot for snapshot in found}


def _correct(conversation: Conversation, log: list[Logged]) -> None:
    statuses, inherited = _corrections(conversation, log)
    for uuid, copy in inherited.items():
        copy.pk, copy.conversation, copy.status = None, conversation, statuses[uuid]
    Snapshot.objects.bulk_create(inherited.values())
    _note_shown(conversation, inherited.values())
    for status in set(statuses.values()):
        moved = conversation.snapshots.filter(
            uuid__in=[uuid for uuid in statuses if statuses[uuid] == status]
        )
        moved.update(status=status)
        if status == Status.ADMITTED:
            entries_mark_used(list(moved.values_list("version__entry", flat=True)))
    announce(conversation)
