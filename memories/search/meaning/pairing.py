"""Finding the older facts that a fact may replace, among its nearest."""

from collections.abc import Collection, Iterator

from memories.database.transactions import writing
from memories.models import Entry, Pool
from memories.models.meaning import Embedding, Replacement
from memories.search.meaning import judges
from memories.search.meaning.encoder import Encoder
from memories.search.meaning.matrix import Matrix, Neighbours


def pair(
    encoder: Encoder, matrix: Matrix, fact_ids: Collection[int], later: Collection[int]
) -> None:
    """Record what these facts may replace, and what may replace them. `later` are still to come."""
    nearest = matrix.nearest_facts(fact_ids, judges.NEIGHBOURS)
    facts = _facts_in(nearest)
    # An import may bring an old fact after the one that replaces it.
    newer = {
        other
        for pk in nearest.keys() & facts.keys()
        for other in nearest[pk].keys() & facts.keys()
        if facts[other].timestamp > facts[pk].timestamp and other not in later
    }
    if again := matrix.nearest_facts(newer, judges.NEIGHBOURS):
        nearest |= again
        facts |= _facts_in(again)
    pairs = list(_pairs(encoder, nearest, facts))
    with writing():
        Replacement.objects.filter(new__in=nearest, kept=False).delete()
        ids = {pk for one in pairs for pk in (one.old_id, one.new_id)}
        unerased = set(Entry.objects.filter(id__in=ids).values_list("id", flat=True))
        Replacement.objects.bulk_create(
            (one for one in pairs if {one.old_id, one.new_id} <= unerased), ignore_conflicts=True
        )
        Embedding.objects.filter(entry__in=fact_ids).update(paired=True)


def _facts_in(nearest: Neighbours) -> dict[int, Entry]:
    ids = set(nearest).union(*nearest.values())
    return Entry.objects.select_related("pool").with_content().in_bulk(ids)


def _pairs(encoder: Encoder, nearest: Neighbours, facts: dict[int, Entry]) -> Iterator[Replacement]:
    for pk in nearest.keys() & facts.keys():
        new = facts[pk]
        others = [facts[other] for other in nearest[pk] if other in facts]
        weighed = [(_as_fact(other), nearest[pk][other.id]) for other in others]
        for place, likelihood in judges.replaced_by(_as_fact(new), weighed, encoder.embed).items():
            yield Replacement(
                old=others[place],
                new=new,
                old_digest=others[place].digest,
                new_digest=new.digest,
                likelihood=likelihood,
                stated=judges.tells_of_change(_as_fact(new)),
            )


def _as_fact(entry: Entry) -> judges.Fact:
    return judges.Fact(
        pool_id=entry.pool_id,
        in_project=entry.pool.kind == Pool.Kind.PROJECT,
        key=entry.key or "",
        text=entry.content[: judges.TELLING_CHARS],  # type: ignore[attr-defined]
        timestamp=entry.timestamp,
    )
