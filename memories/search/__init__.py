"""One search for every interface."""

from collections.abc import Sequence
from functools import lru_cache

from django.db.models import Value
from django.db.models.expressions import RawSQL
from django.db.models.fields import TextField
from django.db.models.functions import Concat, StrIndex

from memories.models import Entry
from memories.models.entries import EntryQuerySet
from memories.search import ranking, relevance
from memories.search.indexing import catch_up, forget, index_in_background, is_sound, rebuild
from memories.search.query import parse
from memories.search.terms import fold
from memories.selections import Members, Selection, feed_head

__all__ = [
    "catch_up",
    "fold",
    "forget",
    "index_in_background",
    "is_sound",
    "ranked",
    "rebuild",
    "relevant_facts",
]

# Ordering by a list costs its length for each row.
_MAX_ORDERED = 500


def ranked(entries: EntryQuerySet, query: str) -> EntryQuerySet:
    """The entries that `query` finds: the best 500 in order, then any others, newest first."""
    if not query.strip():
        return entries.newest_first()
    members = Members.of(feed_head(), list(entries.order_by().values_list("id", flat=True)))
    found = ranking.search(parse(query), members)
    if not found:
        return entries.none()
    worst_first = f",{_listed(found[:_MAX_ORDERED][::-1])},"
    place = StrIndex(
        Value(worst_first), Concat(Value(","), "id", Value(","), output_field=TextField())
    )
    # Written out, since SQLite takes only so many parameters. These are our own integers.
    matches = entries.filter(id__in=RawSQL(_listed(found), ()))  # noqa: S611
    return matches.order_by(place.desc(), "-timestamp", "-id")


def _listed(entry_ids: list[int]) -> str:
    return ",".join(map(str, entry_ids))


def relevant_facts(
    prompt: str, *, pool_ids: Sequence[str] | None = None, limit: int
) -> list[Entry]:
    """Facts in use that bear on `prompt`, best first, each with its `pool` and `content`."""
    facts = _facts_in_use(None if pool_ids is None else frozenset(pool_ids))
    found = relevance.relevant(prompt, facts.members())[:limit]
    entries = Entry.objects.in_use().select_related("pool").with_content().in_bulk(found)
    return [entries[entry_id] for entry_id in found if entry_id in entries]


@lru_cache(maxsize=8)
def _facts_in_use(pool_ids: frozenset[str] | None) -> Selection:
    facts = Entry.objects.in_use().facts()
    return Selection(facts if pool_ids is None else facts.filter(pool__in=pool_ids))
