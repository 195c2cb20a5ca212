"""Who gets a memory, once the room in an opening is counted."""

from copy import copy

from django.utils.translation import gettext as _

from injections.conversations import current_budget
from injections.opening import would_open
from injections.wrapper import Portion
from memories import reach
from memories.models import Entry, Reach
from memories.reach import ReachChoice


def reach_choices(entry: Entry) -> list[ReachChoice]:
    """The positions of the control, where those that open conversations admit a lack of room."""
    choices = reach.reach_choices(entry)
    for choice in choices:
        opens = choice["value"] in {Reach.PROJECT, Reach.UNIVERSAL}
        if opens and choice["available"] and not entry.archived:
            choice["line"] = _lack_of_room(entry, choice["value"]) or choice["line"]
    return choices


def _lack_of_room(entry: Entry, policy: str) -> str:
    supposed = copy(entry)
    supposed.policy, supposed.private = policy, False
    if would_open(supposed):
        return ""
    cost, budget = Portion.whole(entry).cost, current_budget()
    if cost > budget:
        return _(
            "Too long to open a DSH conversation: it needs %(cost)d characters, and there is "
            "room for %(budget)d. A model can look it up."
        ) % {"cost": cost, "budget": budget}
    return _(
        "Opens no DSH conversation for now: pinned and newer memories fill the room. "
        "A model can look it up."
    )
