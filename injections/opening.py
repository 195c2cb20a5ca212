"""The opening: the universal and project entries with which a new DSH conversation begins."""

from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from injections.conversations import current_budget
from injections.models import Conversation, LeftOut
from injections.selection import Budget, fitting, opening_entries, sendable
from injections.wrapper import SHORTEST_WRAPPER, Portion, quoted
from memories.models import Entry, Policy, Pool
from memories.models.entries import EntryQuerySet

_MAX_NOTE_CHARS = 300
_MAX_NAMES_IN_NOTE = 30


@dataclass(frozen=True)
class Plan:
    budget: int
    # Of the chosen entries, with their wrappers.
    cost: int
    chosen: list[Entry]
    left_out: EntryQuerySet
    # For the model: what was left out, and what else its project has. It fits beside `chosen`.
    note: str


def plan_opening(
    budget: int | None = None, project: str = "", *, supposing: Entry | None = None
) -> Plan:
    """What the next opening holds: whole entries, pinned then newest first, while they fit."""
    budget = budget or current_budget()
    entries = opening_entries(project, supposing=supposing)
    total = entries.count()
    project_line = _project_line(project, entries)
    if len(project_line) > budget // 2:
        project_line = ""
    room = budget - len(project_line) - bool(project_line)
    chosen, cost = _fill(entries, room, project)
    if len(chosen) < total:
        # Room is kept to tell the model that some are left out.
        chosen, cost = _fill(entries, room - min(budget // 10, _MAX_NOTE_CHARS), project)
    left_out = entries.exclude(id__in=[entry.id for entry in chosen])
    lines = [_left_out_line(left_out, total - len(chosen), room - cost), project_line]
    return Plan(budget, cost, chosen, left_out, "\n".join(filter(None, lines)))


def would_open(entry: Entry, project: str = "") -> bool:
    """Whether the next opening would hold `entry`, which may be a copy in another class."""
    own = entry.pool_id if entry.policy == Policy.PROJECT else ""
    return entry in plan_opening(project=project or own, supposing=entry).chosen


def left_out_record(conversation: Conversation, plan: Plan) -> None:
    """The caller is writing."""
    LeftOut.objects.bulk_create(
        LeftOut(conversation_id=conversation.id, entry_id=entry_id)
        for entry_id in plan.left_out.values_list("id", flat=True)
    )


def _fill(entries: EntryQuerySet, room: int, project: str) -> tuple[list[Entry], int]:
    def cost(entry: Entry) -> int:
        return Portion.whole(entry, project).cost

    budget = Budget(room)
    chosen = list(fitting(entries, budget, cost, overhead=SHORTEST_WRAPPER))
    return chosen, room - budget.room


def _left_out_line(left_out: EntryQuerySet, total: int, room: int) -> str:
    """With as many names as `room` allows."""
    if not total:
        return ""
    named = left_out.values_list("key", "ref")[:_MAX_NAMES_IN_NOTE]
    labels = [quoted(key) if key else f"ref={ref}" for key, ref in named]
    template = _(
        "Memories left out for length (%(total)d), readable with ecolink_memory: %(names)s"
    )
    for shown in range(len(labels), -1, -1):
        names = ", ".join([*labels[:shown], *(["…"] if shown < total else [])])
        line = template % {"total": total, "names": names}
        if len(line) <= min(room, _MAX_NOTE_CHARS):
            return line
    return ""


def _project_line(project: str, opening: EntryQuerySet) -> str:
    if not project:
        return ""
    others = sendable().filter(pool=project).exclude(id__in=opening.values("id")).count()
    if not others:
        return ""
    return ngettext(
        "This project, %(name)s, has %(count)d other memory: list it with ecolink_memory.",
        "This project, %(name)s, has %(count)d other memories: list them with ecolink_memory.",
        others,
    ) % {"name": quoted(str(Pool.objects.get(id=project))), "count": others}
