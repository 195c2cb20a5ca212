"""One search for every interface."""

import unicodedata
from collections.abc import Callable, Sequence

from memories.models import Entry
from memories.models.entries import EntryQuerySet


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def ranked(entries: EntryQuerySet, query: str) -> EntryQuerySet:
    """The entries that hold every word of `query`, newest first."""
    words = fold(query).split()
    texts = entries.with_content().values_list("id", "key", "content")  # type: ignore[misc]
    found = [pk for pk, key, text in texts if all(w in fold(f"{key or ''} {text}") for w in words)]
    return entries.filter(id__in=found).newest_first()


def relevant_facts(
    prompt: str, *, pool_ids: Sequence[str] | None = None, limit: int
) -> list[Entry]:
    """Facts in use that bear on `prompt`, best first, each with its `pool` and `content`."""
    facts = Entry.objects.in_use().facts()
    if pool_ids is not None:
        facts = facts.filter(pool__in=pool_ids)
    return list(ranked(facts, prompt).select_related("pool").with_content()[:limit])


def forget(entry_ids: list[int]) -> None:
    """Remove every trace of erased entries. A scan keeps none."""


def catch_up(progress: Callable[[int, int], object] | None = None) -> None:
    """Index what the change feed shows as pending. `progress` gets (done, total)."""


def is_sound() -> bool:
    return True


def rebuild() -> None:
    """Index everything afresh."""


def index_in_background() -> None:
    """Start a daemon thread that keeps the index up to date."""
