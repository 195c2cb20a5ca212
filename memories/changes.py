"""The change feed: how caches, the search index, diffs and live views learn of a write."""

from collections.abc import Iterable

from memories.models import Change, Entry

_positions = Change.objects.order_by("-id").values_list("id", flat=True)


def record(topic: Change.Topic, action: Change.Action, subject: str) -> None:
    Change.objects.create(topic=topic, action=action, subject=subject)


def record_entries(action: Change.Action, entries: Iterable[Entry]) -> None:
    Change.objects.bulk_create(
        Change(topic=Change.Topic.ENTRY, action=action, subject=entry.ref) for entry in entries
    )


def latest() -> int:
    """The position of the last change, from which a reader can follow the feed."""
    return _positions.first() or 0
