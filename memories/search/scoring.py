"""How much the words that an entry shares with a query say about it."""

import math
from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from memories.search.lookup import Lookup
from memories.search.query import Query
from memories.search.terms import in_name, in_opening, text_terms

# A term that more entries hold says too little to be worth fetching.
_COMMON_WORD, _COMMON_SHARE = 2000, 0.05
_COMMON_CLUE, _COMMON_CHARACTER = 1000, 300
# What a word counts for again, in a name or at the start of a text.
_PROMINENT = 0.4
# A text's size is the number of doublings in its length. Up to this size (about 500 characters),
# the fuller of two equal matches has more to tell. Beyond it, a text holds terms by chance.
_USUAL_SIZE = 9
_FULLER = 0.01
_CHANCES_PER_DOUBLING = 1.7
# The share of its worth that a term keeps in the longest text.
_LEAST_WORTH = 0.15
# In a smaller pool, a term that one entry holds would seem common.
_TELLING_POOL = 20


class Overlap(NamedTuple):
    words: float = 0
    rarity: float = 0
    shared: int = 0
    cover: float = 0


class WordScores:
    """Scores for the members that hold a word of the query or, for a sentence, any clue.

    An entry also has the words of its pool's name, if `pool_names` gives that.
    """

    def __init__(self, query: Query, lookup: Lookup, pool_names: Mapping[str, str]) -> None:
        self._lookup, self._total = lookup, max(lookup.total, _TELLING_POOL)
        places = (place(word) for word in query.words for place in (in_name, in_opening))
        clues = query.clues | dict.fromkeys(places, _PROMINENT)
        self._holders = self._find(query, clues)
        self._add_pools(query, pool_names)
        self._worth = {
            word: self._inverse_frequency(word) for word in query.words if word in self._holders
        }
        self.scores: dict[int, float] = {}
        for word in query.words:
            self._add(word, 1)
        self.with_words = set(self.scores)
        for clue, weight in clues.items():
            self._add(clue, weight)

    def shares(self) -> dict[int, float]:
        """The scores from 0 to 1, which takes all the query's words or else being the best."""
        whole = max([sum(self._worth.values()), *self.scores.values()])
        return {entry_id: score / whole for entry_id, score in self.scores.items()}

    def overlap(self, entry_id: int) -> Overlap:
        held = [worth for word, worth in self._worth.items() if entry_id in self._holders[word]]
        words = self.scores.get(entry_id, 0)
        return Overlap(
            words=words,
            rarity=words and words / math.log((self._total + 1) / 1.5),
            shared=len(held),
            cover=sum(held) / sum(self._worth.values()) if held else 0,
        )

    def _find(self, query: Query, clues: Mapping[str, float]) -> dict[str, set[int]]:
        lookup = self._lookup
        common = max(_COMMON_WORD, int(lookup.total * _COMMON_SHARE))
        characters = {clue for clue in clues if len(clue) == 1}
        found = (
            lookup.holders(query.words, at_most=common)
            | lookup.holders(characters, at_most=_COMMON_CHARACTER)
            | lookup.holders(clues.keys() - characters, at_most=_COMMON_CLUE)
        )
        lookup.admit(chain(*found.values()))
        if all(lookup.members.keys().isdisjoint(found.get(word, ())) for word in query.words):
            # The query's other words find nothing, so the common ones must do.
            left_out = [word for word in query.words if word not in found]
            found |= zip(left_out, lookup.having([[word] for word in left_out]), strict=True)
            lookup.admit(chain(*found.values()))
        return {term: lookup.members.keys() & ids for term, ids in found.items()}

    def _add_pools(self, query: Query, pool_names: Mapping[str, str]) -> None:
        for pool_id, name in pool_names.items():
            if words := text_terms(name) & query.words.keys() & self._holders.keys():
                self._lookup.admit((), pool_ids=[pool_id])
                members = self._lookup.members.items()
                inside = {pk for pk, member in members if member.pool_id == pool_id}
                for word in words:
                    self._holders[word] |= inside

    def _inverse_frequency(self, term: str, size: int = _USUAL_SIZE) -> float:
        """How unlikely a text is to hold `term` by chance. For a short one this is BM25's IDF."""
        holders = len(self._holders[term])
        share = (holders + 0.5) / (max(holders, self._total) + 1)
        chances = _CHANCES_PER_DOUBLING ** max(0, size - _USUAL_SIZE)
        return max(-math.log(1 - (1 - share) ** chances), -_LEAST_WORTH * math.log(share))

    def _add(self, term: str, weight: float) -> None:
        members = self._lookup.members
        sizes = {pk: members[pk].chars.bit_length() for pk in self._holders.get(term, ())}
        worth = {
            size: weight
            * self._inverse_frequency(term, size)
            * (1 + _FULLER * min(size, _USUAL_SIZE))
            for size in set(sizes.values())
        }
        for entry_id, size in sizes.items():
            self.scores[entry_id] = self.scores.get(entry_id, 0) + worth[size]
