"""One score from words, meaning and the memories written around an entry."""

from collections.abc import Iterable, Mapping

from memories.search.lookup import Member

# What the nearest entry gets for its meaning, where all the query's words are worth 1.
_MEANING = 0.7
# Memories written one after another tend to share a topic, which only one of them may name.
# So the best lend these shares of their scores, by how much later the borrower was written.
_LOANS = {-2: 0.25, -1: 0.4, 1: 0.5, 2: 0.35}
_LENDERS = 10
# A neighbour may be on another topic after all, so none passes the very best.
_LEADERS = 3


def fused(
    words: Mapping[int, float], cosines: Mapping[int, float], members: Mapping[int, Member]
) -> dict[int, float]:
    """`words` are shares of the query's worth, so one stray word does not outweigh meaning."""
    own = dict(words)
    low, high = min(cosines.values(), default=0), max(cosines.values(), default=0)
    for pk, cosine in cosines.items():
        own[pk] = own.get(pk, 0) + _MEANING * ((cosine - low) / (high - low) if high > low else 1)
    lenders = best_first(own, own)[:_LENDERS]
    loans = {pk: max(_LOANS.values()) * own[lenders[0]] for pk in lenders[:_LEADERS]}
    for lender in lenders:
        for distance, share in _LOANS.items():
            pk = lender + distance
            if pk in own and members[pk].pool_id == members[lender].pool_id:
                loans[pk] = max(loans.get(pk, 0), share * own[lender])
    return {pk: score + loans.get(pk, 0) for pk, score in own.items()}


def best_first(scores: Mapping[int, float], entry_ids: Iterable[int]) -> list[int]:
    """Of equals, the entry that was added last comes first."""
    return sorted(sorted(entry_ids, reverse=True), key=scores.__getitem__, reverse=True)
