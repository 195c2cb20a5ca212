"""Finding a query by reading texts, for what the index cannot answer."""

from collections.abc import Iterator

from memories.models import Entry
from memories.models.entries import EntryQuerySet
from memories.search.terms import fold
from memories.selections import Members

# Few, since a row may hold 1.5 MB.
_ROWS_AT_ONCE = 8
_BATCH = 20


def holding(query: str, candidates: list[int]) -> Iterator[int]:
    """The candidates that hold `query` as typed, in order, until a batch of them has none."""
    typed = fold(query)
    for start in range(0, len(candidates), _BATCH):
        batch = candidates[start : start + _BATCH]
        texts = _texts(Entry.objects.filter(id__in=batch))
        found = {pk for pk, name, body in texts if typed in fold(name or "") or typed in fold(body)}
        if not found:
            return
        yield from filter(found.__contains__, batch)


def scan(query: str, members: Members) -> list[int]:
    """Entries that hold each word of `query`, even inside other words, best first."""
    typed = fold(query)
    words = typed.split() or [query]
    ranks = []
    for entry_id, name, body in _texts(Entry.objects.all()):
        if entry_id not in members:
            continue
        stored = f"{name or ''}\n{body}"
        folded = fold(stored)
        if all(word in folded for word in words) or query in stored:
            in_name = typed in fold(name or "")
            ranks.append((not in_name, typed not in folded, len(body).bit_length(), -entry_id))
    return [-rank[-1] for rank in sorted(ranks)]


def _texts(entries: EntryQuerySet) -> Iterator[tuple[int, str | None, str]]:
    texts = entries.with_content().values_list("id", "key", "content")  # type: ignore[misc]
    return texts.iterator(chunk_size=_ROWS_AT_ONCE)
