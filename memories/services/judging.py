"""Giving a fact its privacy as its text is written."""

from memories.harvest.privacy import is_private
from memories.models import Entry, Kind, Policy, Pool, Source


def judge(entry: Entry, content: str, source: str) -> None:
    """Set the privacy of a new entry, which need not be saved. It never becomes public."""
    entry.privacy_chosen |= entry.policy != Policy.MANUAL
    if _is_open(entry):
        _judge(entry, content, from_dsh=source == Source.DSH)


def judge_again(entry: Entry, source: str) -> None:
    """The same for a stored entry with a new name or text."""
    if _is_open(entry):
        # The user's edit of a workspace's note is still that note.
        first = entry.versions.filter(number=1, source=Source.DSH)
        from_dsh = source == Source.DSH or (source != Source.WEB and first.exists())
        _judge(entry, entry.current_version().content, from_dsh=from_dsh)


def _is_open(entry: Entry) -> bool:
    return entry.kind == Kind.FACT and not entry.private and not entry.privacy_chosen


def _judge(fact: Entry, content: str, *, from_dsh: bool) -> None:
    is_note = from_dsh and fact.pool.kind == Pool.Kind.PROJECT
    fact.private = fact.pool.private or is_private(fact.key, content, workspace_note=is_note)
