"""One score from words, meaning and the memories written around an entry."""

from collections.abc import Iterable, Mapping

from memories.search.lookup import Member

_MEANING = 1.0
_LENDERS = 20
# Memories written one after another tend to share a topic, which only one of them may name.
_NEIGHBOUR = 0.3


def fused(
    words: Mapping[int, float], cosines: Mapping[int, float], members: Mapping[int, Member]
) -> dict[int, float]:
    best = max(words.values(), default=0)
    own = {pk: score / best for pk, score in words.items()}
    low, high = min(cosines.values(), default=0), max(cosines.values(), default=0)
    for pk, cosine in cosines.items():
        own[pk] = own.get(pk, 0) + _MEANING * (cosine - low) / (high - low or 1)
    scores = dict(own)
    # The best lender comes last, so that its loan is the one that stands.
    for lender in reversed(best_first(own, own)[:_LENDERS]):
        for neighbour in own.keys() & {lender - 1, lender + 1}:
            if members[neighbour].pool_id == members[lender].pool_id:
                scores[neighbour] = own[neighbour] + _NEIGHBOUR * own[lender]
    return scores


def best_first(scores: Mapping[int, float], entry_ids: Iterable[int]) -> list[int]:
    """Of equals, the entry that was added last comes first."""
    return sorted(entry_ids, key=lambda pk: (-scores.get(pk, 0), -pk))
