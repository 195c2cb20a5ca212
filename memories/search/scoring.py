"""How much a shared term says about an entry."""

import math
from collections.abc import Collection

from memories.search.indexing import SIZE_BITS, SIZE_MASK
from memories.search.lookup import Lookup
from memories.search.query import Query
from memories.search.terms import in_name, in_opening

# A term that more entries hold says too little to be worth fetching.
_COMMON_WORD, _COMMON_SHARE = 2000, 0.05
_COMMON_HINT, _COMMON_CHARACTER = 1000, 300
# What a word counts for again, in a name or at the start of a text.
_PROMINENT = 0.4
# Up to this size (about 1 KB), the fuller of two equal matches has more to tell.
# Beyond it, a text holds more and more terms by chance.
_USUAL_SIZE = 10
_FULLER = 0.01
_CHANCES_PER_DOUBLING = 1.7
# The share of its worth that a term keeps in the longest text.
_LEAST_WORTH = 0.15


def hints_of(query: Query) -> dict[str, float]:
    places = (place(word) for word in query.words for place in (in_name, in_opening))
    return query.hints | dict.fromkeys(places, _PROMINENT)


def best_first(scores: dict[int, float]) -> list[int]:
    """Of equals, the entry that was added last comes first."""
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)


class Evidence:
    """Which rows hold each of some terms. Terms that are too common are left out."""

    def __init__(self, lookup: Lookup, words: Collection[str], hints: Collection[str]) -> None:
        self._lookup, self.total = lookup, lookup.members.total
        common = max(_COMMON_WORD, int(len(lookup.members.flags) * _COMMON_SHARE))
        self.holders = lookup.rows_by_term(sorted(words), at_most=common)
        characters = {hint for hint in hints if len(hint) == 1}
        self.holders |= lookup.rows_by_term(sorted(characters), at_most=_COMMON_CHARACTER)
        self.holders |= lookup.rows_by_term(sorted({*hints} - characters), at_most=_COMMON_HINT)

    def admit_common(self, words: Collection[str]) -> None:
        """For a query whose other words find nothing."""
        common = [word for word in words if word not in self.holders]
        self.holders |= zip(common, self._lookup.rows([[word] for word in common]), strict=True)

    def surprise(self, term: str, size: int = _USUAL_SIZE) -> float:
        """How unlikely a text is to hold `term` by chance. For a short one this is BM25's IDF."""
        share = (len(self.holders[term]) + 0.5) / (self.total + 1)
        chances = _CHANCES_PER_DOUBLING ** max(0, size - _USUAL_SIZE)
        return max(-math.log(1 - (1 - share) ** chances), -_LEAST_WORTH * math.log(share))

    def scores(self, query: Query, *, loosely: bool) -> dict[int, float]:
        """By entry id, for entries that hold a word of the query or, if `loosely`, any hint."""
        scores: dict[int, float] = {}
        for word in query.words:
            self._add(scores, word, 1, self.holders.get(word, []))
        for hint, weight in hints_of(query).items():
            rows = self.holders.get(hint, [])
            self._add(
                scores, hint, weight, rows if loosely else [*filter(scores.__contains__, rows)]
            )
        return {row >> SIZE_BITS: score for row, score in scores.items()}

    def _add(self, scores: dict[int, float], term: str, weight: float, rows: list[int]) -> None:
        worth = {
            size: weight * self.surprise(term, size) * (1 + _FULLER * min(size, _USUAL_SIZE))
            for size in {row & SIZE_MASK for row in rows}
        }
        for row in rows:
            scores[row] = scores.get(row, 0) + worth[row & SIZE_MASK]
