"""One score from words, meaning and the memories written around an entry."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache

from memories.search.lookup import Member

# What the nearest entry gets for its meaning, where all the query's words are worth 1.
_MEANING = 0.7
# Memories written one after another tend to share a topic, which only one of them may name.
# So neighbours of the best gain these shares of their scores, by how much later they were written.
_NEIGHBOUR_SHARES = {-2: 0.25, -1: 0.4, 1: 0.5, 2: 0.35}
_WITH_NEIGHBOURS = 10
# A neighbour may be on another topic after all, so none passes the very best.
_LEADERS = 5
# Of equal matches, a paragraph tells more than a remark, and is more to the point than a report.
# An entry loses this share for each doubling or halving of that length, up to a few.
_PARAGRAPH_CHARS, _PER_DOUBLING, _MAX_DOUBLINGS = 350, 0.08, 3


def fused(
    words: Mapping[int, float], cosines: Mapping[int, float], members: Mapping[int, Member]
) -> dict[int, float]:
    """`words` are shares of the query's worth, so one stray word does not outweigh meaning."""
    own = dict(words)
    low, high = min(cosines.values(), default=0), max(cosines.values(), default=0)
    for pk, cosine in cosines.items():
        own[pk] = own.get(pk, 0) + _MEANING * ((cosine - low) / (high - low) if high > low else 1)
    best = best_first(own, own)[:_WITH_NEIGHBOURS]
    leaders = best[:_LEADERS]
    bonuses = {pk: max(_NEIGHBOUR_SHARES.values()) * own[leaders[0]] for pk in leaders}
    for anchor in best:
        for distance, share in _NEIGHBOUR_SHARES.items():
            pk = anchor + distance
            if pk in own and members[pk].pool_id == members[anchor].pool_id:
                bonuses[pk] = max(bonuses.get(pk, 0), share * own[anchor])
    return {
        pk: (score + bonuses.get(pk, 0)) * (1 if pk in leaders else _fullness(members[pk].chars))
        for pk, score in own.items()
    }


@lru_cache(maxsize=2**12)
def _fullness(chars: int) -> float:
    return 1 - _PER_DOUBLING * min(abs(math.log2(chars / _PARAGRAPH_CHARS)), _MAX_DOUBLINGS)


def best_first(scores: Mapping[int, float], entry_ids: Iterable[int]) -> list[int]:
    """Of equals, the entry that was added last comes first."""
    return sorted(sorted(entry_ids, reverse=True), key=scores.__getitem__, reverse=True)
