"""Turning a model's reply into proposals. Nothing in it is trusted."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from memories.compression.facts import best_home_first, facts_of, mergeable
from memories.compression.proposals import MAX_MEMBERS, Draft, merges_propose
from memories.compression.tasks import EXAMPLE, label_of
from memories.errors import Invalid, Refusal, TooLarge
from memories.models import Entry, Merge
from memories.text import check_content

MAX_REPLY_BYTES = 1_000_000
_MAX_BLOCKS = 200
_OPENING = re.compile(r'\{\s*"merges"\s*:')
_LABEL = re.compile("[a-z0-9]+-[a-z0-9]+")


class Unreadable(Invalid):
    code = "unreadable_reply"
    template = _("The reply is cut off or is not valid JSON, so nothing was proposed from it.")


class Flaw(models.TextChoices):
    """Why one merge of a reply was passed over."""

    MALFORMED = "malformed", _("Passed over, for lacking a text or a group of 2 to 50 facts")
    INVENTED = "invented", _("Passed over, for naming a fact that does not exist")
    CHANGED = "changed", _("Passed over, because a fact has changed since the task was made")
    KNOWN = "known", _("Passed over, as already proposed or rejected")


@dataclass
class Tally:
    proposed: int = 0
    flaws: Counter[Flaw] = field(default_factory=Counter)


def reply_propose(reply: str, tally: Tally | None = None) -> Tally:
    """Store the sound merges of a reply as proposals, and count them into `tally`."""
    tally = tally or Tally()
    outcomes = [_draft(merge) for merge in _merges_in(reply)]
    drafts = [outcome for outcome in outcomes if isinstance(outcome, Draft)]
    proposed = merges_propose(drafts) if drafts else 0
    tally.proposed += proposed
    tally.flaws += Counter(outcome for outcome in outcomes if isinstance(outcome, Flaw))
    tally.flaws += Counter({Flaw.KNOWN: len(drafts) - proposed})
    return tally


def _merges_in(reply: str) -> list[Any]:
    """Read every block of merges, whatever the chatter and the fences around them."""
    if len(reply.encode(errors="replace")) > MAX_REPLY_BYTES:
        raise TooLarge(limit=MAX_REPLY_BYTES)
    # Copying from a rendered page turns indentation into no-break spaces.
    reply = reply.rpartition("</think>")[2].replace("\r\n", "\n").replace("\xa0", " ")
    starts = [opening.start() for opening in _OPENING.finditer(reply)]
    if len(starts) > _MAX_BLOCKS:
        raise Unreadable
    blocks = [_block_at(reply, start) for start in starts]
    blocks = [block for block in blocks if block != EXAMPLE["merges"]]
    if not blocks:
        raise Invalid(_("There is no list of merges here. Expected the model's whole reply."))
    # An earlier broken block is a draft that the model went on to correct.
    if blocks[-1] is None:
        raise Unreadable
    return [merge for block in blocks if block for merge in block]


def _block_at(reply: str, start: int) -> list[Any] | None:
    try:
        merges = json.JSONDecoder(strict=False).raw_decode(reply, start)[0]["merges"]
    except (ValueError, RecursionError):
        return None
    return merges if isinstance(merges, list) else None


def _draft(merge: Any) -> Draft | Flaw:
    match merge:
        case {"ids": [*ids], "text": str(text)} if _is_storable(text):
            labels = {str(label).strip().lower() for label in ids}
        case _:
            return Flaw.MALFORMED
    if not 2 <= len(labels) <= MAX_MEMBERS:
        return Flaw.MALFORMED
    if not all(map(_LABEL.fullmatch, labels)):
        return Flaw.INVENTED
    refs = {label.partition("-")[0] for label in labels}
    facts = facts_of(mergeable().filter(ref__in=refs))
    if set(map(label_of, facts)) == labels:
        return Draft.of(best_home_first(facts), text.strip(), Merge.Method.MODEL)
    return (
        Flaw.CHANGED if Entry.objects.filter(ref__in=refs).count() == len(refs) else Flaw.INVENTED
    )


def _is_storable(text: str) -> bool:
    try:
        return bool(check_content(text))
    except Refusal:
        return False
