"""One search for every interface."""

from memories.search.hits import Hit, Hits, highlights, locate, ranked, search
from memories.search.indexing import (
    catch_up,
    catch_up_if_free,
    forget,
    index_in_background,
    is_sound,
    rebuild,
)
from memories.search.locating import Match
from memories.search.terms import fold

__all__ = [
    "Hit",
    "Hits",
    "Match",
    "catch_up",
    "catch_up_if_free",
    "fold",
    "forget",
    "highlights",
    "index_in_background",
    "is_sound",
    "locate",
    "ranked",
    "rebuild",
    "relevant_facts",
    "search",
]


def relevant_facts(prompt, *, pool_ids=None, limit):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN201
    """Until recall calls `search`."""
    from memories.models import Entry

    facts = Entry.objects.in_use().facts()
    hits = search(prompt, facts if pool_ids is None else facts.filter(pool__in=pool_ids))
    return [hit.entry for hit in hits[:limit]]
