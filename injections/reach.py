"""Who gets a memory, once the room in an opening is counted."""

from django.utils.translation import gettext as _

from injections.opening import plan_opening
from injections.wrapper import Excerpt
from memories import reach
from memories.models import Entry
from memories.reach import Reach, ReachChoice


def reach_choices(entry: Entry) -> list[ReachChoice]:
    """The positions of the control, where those that open conversations admit a lack of room."""
    choices = reach.reach_choices(entry)
    for choice in choices:
        opens = choice["value"] in {Reach.PROJECT, Reach.UNIVERSAL}
        if opens and choice["available"] and not entry.archived:
            choice["line"] = _lack_of_room(entry) or choice["line"]
    return choices


def _lack_of_room(entry: Entry) -> str:
    plan, cost = plan_opening(), Excerpt.whole(entry).cost
    if cost > plan.budget:
        return _(
            "Too long to open a DSH conversation: it needs %(cost)d characters, and there is "
            "room for %(budget)d. A model can look it up."
        ) % {"cost": cost, "budget": plan.budget}
    if plan.left_out.filter(id=entry.id).exists():
        return _(
            "Opens no DSH conversation for now: pinned and newer memories fill the room. "
            "A model can look it up."
        )
    return ""
