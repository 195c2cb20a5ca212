"""What has changed in the pool since a conversation last asked."""

from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

from injections.conversations import conversation_stored
from injections.models import Conversation
from memories.database.transactions import record_soon
from memories.models import Change, Entry
from memories.queries.audience import ANY_MODEL, Audience
from memories.queries.catalog import MAX_ROWS
from memories.queries.rows import Row, row_of
from memories.text import PREVIEW_CHARS

_CONTEXT_CHARS = 20


class DiffRow(TypedDict):
    change: Literal["added", "changed", "deleted"]
    ref: str
    # None once the entry has been erased.
    entry: Row | None
    # Where the text first differs from the one before it, if the summary would not show that.
    editOffset: NotRequired[int]


class Diff(TypedDict):
    items: list[DiffRow]
    remaining: int


@dataclass
class _Run:
    """One entry's changes that the conversation has not been shown."""

    first_action: str
    first: int
    last: int


def diff_take(conversation: Conversation, audience: Audience) -> Diff:
    """The oldest changes that are new to the conversation, one row for each entry.

    Its progress moves past these rows and no others. Private entries are passed over, and public
    ones that `audience` may not read yet are left for a later call.
    """
    runs, position = _unseen(conversation)
    private = Entry.objects.exclude(id__in=Entry.objects.public().values("id"))
    hidden = set(private.values_list("ref", flat=True))
    unready = ANY_MODEL.entries().exclude(id__in=audience.entries().values("id"))
    later = set(unready.values_list("ref", flat=True))
    refs = [ref for ref in runs if ref not in hidden]
    shown = [ref for ref in refs if ref not in later][:MAX_ROWS]
    waiting = [ref for ref in refs if ref not in shown]
    if waiting:
        position = runs[waiting[0]].first - 1
    ahead = conversation.diff_ahead | {ref: runs[ref].last for ref in shown}
    ahead = {ref: last for ref, last in ahead.items() if last > position}
    record_soon(lambda: _note_progress(conversation_stored(conversation), position, ahead))
    entries = Entry.objects.select_related("pool").in_bulk(shown, field_name="ref")
    items = [_row(ref, runs[ref], entries.get(ref)) for ref in shown]
    return {"items": items, "remaining": len(waiting)}


def _note_progress(conversation: Conversation, position: int, ahead: dict[str, int]) -> None:
    conversation.diff_position, conversation.diff_ahead = position, ahead
    conversation.save(update_fields=["diff_position", "diff_ahead"])


def _unseen(conversation: Conversation) -> tuple[dict[str, _Run], int]:
    """By ref, in the order of their first changes; and the position of the last change."""
    position = conversation.diff_position
    feed = Change.objects.filter(topic=Change.Topic.ENTRY, id__gt=position).order_by("id")
    runs: dict[str, _Run] = {}
    for position, ref, action in feed.values_list("id", "subject", "action"):
        # Only what is in the trash can be erased, so erasing alone is no news.
        if position > conversation.diff_ahead.get(ref, 0) and action != Change.Action.ERASED:
            runs.setdefault(ref, _Run(action, position, position)).last = position
    return runs, position


def _row(ref: str, run: _Run, entry: Entry | None) -> DiffRow:
    if entry is None:
        return {"change": "deleted", "ref": ref, "entry": None}
    row = row_of(entry, ANY_MODEL)
    if entry.trashed_at:
        return {"change": "deleted", "ref": ref, "entry": row}
    if run.first_action == Change.Action.ADDED:
        return {"change": "added", "ref": ref, "entry": row}
    if entry.number > 1 and row["partial"]:
        texts = entry.versions.filter(number__gte=entry.number - 1).order_by("number")
        earlier, current = texts.values_list("content", flat=True)
        if (edit := _first_difference(earlier, current)) >= PREVIEW_CHARS:
            start = edit - _CONTEXT_CHARS
            row["preview"] = current[start : start + PREVIEW_CHARS]
            return {"change": "changed", "ref": ref, "entry": row, "editOffset": edit}
    return {"change": "changed", "ref": ref, "entry": row}


def _first_difference(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
