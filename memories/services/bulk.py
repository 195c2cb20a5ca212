"""Acting on many entries at once."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from memories.errors import StaleVersion
from memories.models import Change, Entry
from memories.models.entries import EntryQuerySet

T = TypeVar("T")

# Well within what either database takes as the parameters of one statement.
BATCH_SIZE = 5000


class StaleSelection(StaleVersion):
    template = _(
        "Some of these memories have changed since you opened the page, so nothing was done. "
        "Look at them again, then retry."
    )


def in_batches(values: Sequence[T]) -> Iterator[Sequence[T]]:
    return (values[start : start + BATCH_SIZE] for start in range(0, len(values), BATCH_SIZE))


def entry_batches(entries: EntryQuerySet) -> Iterator[EntryQuerySet]:
    """The same entries by id, so that they stay selected when a change unmatches their filter."""
    ids = list(entries.values_list("id", flat=True))
    return (Entry.objects.filter(id__in=batch) for batch in in_batches(ids))


def changed_since(seen: int, topic: Change.Topic) -> "QuerySet[Change, str]":
    return Change.objects.filter(topic=topic, id__gt=seen).values_list("subject", flat=True)


def require_unchanged(entries: EntryQuerySet, seen: int) -> None:
    """Refuse entries that the user has not seen as they are now.

    `seen` is the position of the change feed when the list was drawn. It stands for the version
    of every entry at once, and also catches one that has joined a "select all" since.
    """
    if entries.filter(ref__in=changed_since(seen, Change.Topic.ENTRY)).exists():
        raise StaleSelection
