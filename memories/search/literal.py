"""Finding a query by reading every text, for what the index cannot answer."""

from memories.models import Entry
from memories.search.terms import fold
from memories.selections import Members

# Few, since a row may hold 1.5 MB.
_ROWS_AT_ONCE = 8


def scan(query: str, members: Members) -> list[int]:
    """Entries that hold each word of `query`, even inside other words, best first."""
    typed = fold(query)
    words = typed.split() or [query]
    ranks = []
    texts = Entry.objects.with_content().values_list("id", "key", "content")  # type: ignore[misc]
    for entry_id, name, body in texts.iterator(chunk_size=_ROWS_AT_ONCE):
        if entry_id not in members:
            continue
        stored = f"{name or ''}\n{body}"
        folded = fold(stored)
        if all(word in folded for word in words) or query in stored:
            in_name = typed in fold(name or "")
            ranks.append((not in_name, typed not in folded, len(body).bit_length(), -entry_id))
    return [-rank[-1] for rank in sorted(ranks)]
