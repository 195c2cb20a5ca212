"""One search for every interface."""

import unicodedata

from memories.models.entries import EntryQuerySet


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def ranked(entries: EntryQuerySet, query: str) -> EntryQuerySet:
    """The entries that hold every word of `query`, newest first."""
    words = fold(query).split()
    texts = entries.with_content().values_list("id", "key", "content")  # type: ignore[misc]
    found = [pk for pk, key, text in texts if all(w in fold(f"{key or ''} {text}") for w in words)]
    return entries.filter(id__in=found).newest_first()


def forget(entry_ids: list[int]) -> None:
    """Remove every trace of erased entries. A scan keeps none."""
