"""Who gets a memory at each position of the control that sets its privacy and its class."""

from typing import TypedDict

from django.utils.translation import gettext as _

from memories.models import Entry, Kind, Pool, Reach


class ReachChoice(TypedDict):
    """One position of the control. `line` says who would get the memory there."""

    value: str
    label: str
    line: str
    chosen: bool
    available: bool


def reach_choices(entry: Entry) -> list[ReachChoice]:
    return [
        {
            "value": reach.value,
            "label": str(reach.label),
            "line": _obstacle(entry, reach) or _who_gets(entry, reach),
            "chosen": reach == entry.reach,
            "available": not _obstacle(entry, reach),
        }
        for reach in Reach
    ]


def describe_reach(reach: Reach) -> str:
    """Who gets a fact at that reach, for places that speak of no memory in particular."""
    return {
        Reach.PRIVATE: _("No model gets it, unless you inject or pick it yourself."),
        Reach.MANUAL: _(
            "Opens no conversation. A model can look it up, and the web chat recalls it when it "
            "is relevant."
        ),
        Reach.PROJECT: _(
            "Opens its project’s new conversations, in DSH and on the web, if there is room."
        ),
        Reach.UNIVERSAL: _(
            "Opens every new conversation, in DSH and on the web, if there is room."
        ),
    }[reach]


def _obstacle(entry: Entry, reach: Reach) -> str:
    if entry.pool.private and reach != Reach.PRIVATE:
        return _("Its whole pool is private. Move it to another pool first.")
    if reach == Reach.PROJECT and entry.pool.kind != Pool.Kind.PROJECT:
        return _("It belongs to no project. Move it to one first.")
    return ""


def _who_gets(entry: Entry, reach: Reach) -> str:
    if reach == Reach.PRIVATE:
        return describe_reach(reach)
    if entry.archived:
        return _("While it is archived it enters no conversation, but a model can look it up.")
    if entry.kind == Kind.FACT:
        return describe_reach(reach)
    return {
        Reach.MANUAL: _(
            "Opens no conversation. A model can look it up, and the web chat may offer you a "
            "passage of it."
        ),
        Reach.PROJECT: _("Opens its project’s new DSH conversations, if there is room."),
        Reach.UNIVERSAL: _("Opens every new DSH conversation, if there is room."),
    }[reach]
