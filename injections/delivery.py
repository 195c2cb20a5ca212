"""Handing snapshots to the host. Its log, reported at every step, is the proof of delivery."""

from dataclasses import dataclass
from typing import NamedTuple, NotRequired, TypedDict
from uuid import UUID

from injections.conversations import announce
from injections.models import Conversation, Snapshot
from injections.opening import opening_freeze, opening_note
from memories.services.entries import entries_mark_used
from memories.transactions import recording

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
    if conversation.opening == Opening.WAITING:
        if outcome := _without_opening(report):
            _settle_opening(conversation, outcome)
        if not report.log:
            return  # It has had no step, so nothing can have been admitted.
    # Looked at twice, so that the usual step, which changes nothing, waits for no writer.
    if report.log is not None and any(_corrections(conversation, report.log)):
        with recording():
            _correct(conversation, *_corrections(conversation, report.log))


def step(conversation: Conversation, report: Report, budget: int) -> list[Message]:
    """What to add to the model's next request: oldest first, and within the budget."""
    reconcile(conversation, report)
    if report.log is None:
        # Without the log, nothing could stop the same text being sent at every step.
        return []
    if conversation.opening == Opening.WAITING:
        outcome = Opening.CHOSEN if report.opening_enabled else Opening.OFF
        with recording():
            if _settle_opening(conversation, outcome) and report.opening_enabled:
                opening_freeze(conversation, budget)
    in_sight = {logged.fingerprint for logged in report.log if logged.visible}
    pending = conversation.snapshots.filter(status=Status.PENDING).order_by("id")
    messages: list[Message] = []
    for uuid, fingerprint, text in pending.values_list("uuid", "fingerprint", "message"):
        if fingerprint not in in_sight and len(text) <= budget:
            messages.append({"id": str(uuid), "fingerprint": fingerprint, "text": text})
            budget -= len(text)
    if not report.begun and (note := opening_note(conversation, budget)):
        messages.append({"text": note})
    return messages


def _without_opening(report: Report) -> Conversation.Opening | None:
    """Why a conversation whose opening was never chosen will get none, if that is known."""
    if report.derived:
        return Opening.NONE
    if report.log is None or (report.opening_failed and report.begun):
        return Opening.FAILED if report.opening_enabled else Opening.OFF
    return Opening.NONE if report.begun else None


@recording()
def _settle_opening(conversation: Conversation, outcome: Conversation.Opening) -> bool:
    """False if another call has settled it first."""
    waiting = Conversation.objects.filter(id=conversation.id, opening=Opening.WAITING)
    conversation.opening = outcome
    announce(conversation)
    return bool(waiting.update(opening=outcome))


def _corrections(
    conversation: Conversation, log: list[Logged]
) -> tuple[dict[UUID, Snapshot.Status], dict[UUID, Snapshot]]:
    """The new status of each snapshot whose record is wrong, and those that a fork inherited."""
    logged = {item.id: item for item in log}
    rows = conversation.snapshots.order_by("id").values_list("uuid", "fingerprint", "status")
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
    found = Snapshot.objects.filter(uuid__in=uuids).order_by("id") if uuids else []
    return {snapshot.uuid: snapshot for snapshot in found}


def _correct(
    conversation: Conversation,
    statuses: dict[UUID, Snapshot.Status],
    inherited: dict[UUID, Snapshot],
) -> None:
    for uuid, copy in inherited.items():
        copy.pk, copy.conversation, copy.status = None, conversation, statuses[uuid]
    Snapshot.objects.bulk_create(inherited.values())
    for status in set(statuses.values()):
        moved = conversation.snapshots.filter(
            uuid__in=[uuid for uuid in statuses if statuses[uuid] == status]
        )
        moved.update(status=status)
        if status == Status.ADMITTED:
            entries_mark_used(list(moved.values_list("version__entry", flat=True)))
    announce(conversation)
