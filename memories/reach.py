"""How far a memory reaches: its privacy and its class, which the user sets with one control."""

from typing import TypedDict

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.models import Entry, Kind, Policy, Pool


class Reach(models.TextChoices):
    PRIVATE = "private", gettext_lazy("Private")
    MANUAL = Policy.MANUAL.value, Policy.MANUAL.label
    PROJECT = Policy.PROJECT.value, Policy.PROJECT.label
    UNIVERSAL = Policy.UNIVERSAL.value, Policy.UNIVERSAL.label


class ReachEdits(TypedDict):
    policy: str
    private: bool


class ReachChoice(TypedDict):
    """One position of the control. `line` says who would get the memory there."""

    value: str
    label: str
    line: str
    chosen: bool
    available: bool


def reach_of(entry: Entry) -> Reach:
    return Reach.PRIVATE if entry.private or entry.pool.private else Reach(entry.policy)


def reach_edits(reach: str) -> ReachEdits:
    """What the write functions are given, to set a memory's reach."""
    private = reach == Reach.PRIVATE
    return {"policy": Policy.MANUAL if private else reach, "private": private}


def reach_choices(entry: Entry) -> list[ReachChoice]:
    return [
        {
            "value": reach.value,
            "label": str(reach.label),
            "line": _obstacle(entry, reach) or _who_gets(entry, reach),
            "chosen": reach == reach_of(entry),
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
