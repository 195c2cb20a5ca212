"""Giving a fact its privacy as its text is written, and passing that on."""

from memories import changes
from memories.harvest.privacy import is_private
from memories.harvest.tags import parse_tags
from memories.models import Change, Entry, Kind, Policy, Pool, Source, Version
from memories.models.entries import EntryQuerySet
from memories.text import TEXTS_AT_ONCE, digest_of


def judge(entry: Entry, content: str, source: str) -> None:
    """Set the privacy of a new entry, which need not be saved. It never becomes public."""
    entry.privacy_chosen |= entry.policy != Policy.MANUAL
    if _is_open(entry):
        _judge(entry, content, from_dsh=source == Source.DSH)


def judge_again(entry: Entry, source: str) -> None:
    """The same for a stored entry with a new name or text."""
    if _is_open(entry):
        from_dsh = (
            source == Source.DSH or Entry.objects.filter(id=entry.id).workspace_notes().exists()
        )
        _judge(entry, entry.current_version().content, from_dsh=from_dsh)


def hide(entries: EntryQuerySet) -> int:
    """Make them private, and leave their version and age. The caller is writing."""
    changes.record_entries(Change.Action.CHANGED, entries.live().only("ref"))
    return entries.update(private=True)


def hide_answers_stating(entries: EntryQuerySet) -> None:
    """An answer from an account export is as private as the facts in its tags."""
    said = Version.objects.filter(entry__in=entries.facts().values("id")).exclude(origin="")
    digests = set(said.values_list("digest", flat=True))
    undecided = Entry.objects.filter(kind=Kind.ARTIFACT, private=False, privacy_chosen=False)
    answers = Version.objects.filter(
        entry__in=undecided, source=Source.IMPORT, origin__in=said.values("origin")
    )
    stating = [
        entry_id
        for entry_id, text in answers.values_list("entry", "content").iterator(TEXTS_AT_ONCE)
        if any(digest_of(tag.content) in digests for tag in parse_tags(text))
    ]
    if stating:
        hide(undecided.filter(id__in=stating))


def _is_open(entry: Entry) -> bool:
    return entry.kind == Kind.FACT and not entry.private and not entry.privacy_chosen


def _judge(fact: Entry, content: str, *, from_dsh: bool) -> None:
    is_note = from_dsh and fact.pool.kind == Pool.Kind.PROJECT
    fact.private = fact.pool.private or is_private(fact.key, content, workspace_note=is_note)
