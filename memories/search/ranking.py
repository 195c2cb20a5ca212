"""Which entries a query finds, and in what order: as typed first, then by words and meaning."""

from collections.abc import Iterable, Mapping
from enum import IntEnum, auto

from memories.models.entries import EntryQuerySet
from memories.search import indexing
from memories.search.fusion import best_first, fused
from memories.search.lookup import Lookup, Member
from memories.search.query import Query
from memories.search.scoring import WordScores
from memories.search.terms import literal_form

# Partial matches fill a list to this length. Beyond it they must score this share of the best.
_PAGE = 10
_RIVAL = 0.6
# A match by meaning alone is no further than this from the nearest one's cosine.
_MEANING_RIVAL = 0.08
# How many of the best by words, and of the nearest by meaning, are weighed by both.
_BY_WORDS, _BY_MEANING = 100, 300
_MAX_FRAGMENTS = 4


class Tier(IntEnum):
    """How wholly an entry matches, best first."""

    NAME = auto()
    END_OF_PATH = auto()
    TYPED_IN_NAME = auto()
    TYPED = auto()
    # "art" in "arts", and then in "start".
    TYPED_IN_FORMS = auto()
    TYPED_IN_WORDS = auto()
    ALL_WORDS = auto()
    POOL_NAME = auto()


class Ranking:
    """`order` is the result. The rest says why, for the entries that were scored."""

    def __init__(
        self, query: Query, entries: EntryQuerySet, pool_names: Mapping[str, str], loosely: int
    ) -> None:
        self._query, self._pool_names = query, pool_names
        self._lookup = Lookup(entries, exhaustive=not loosely)
        self.words: WordScores | None = None
        self.cosines: dict[int, float] = {}
        self.scores: dict[int, float] = {}
        self._tiers, worded = ({}, []) if loosely else self._whole_matches()
        self.order = sorted(self._tiers, key=self._place)
        room = _PAGE - sum(tier != Tier.TYPED_IN_WORDS for tier in self._tiers.values())
        if loosely or (room > 0 and (self._takes_parts() or query.similarities)):
            worded = self._partial_matches(room, worded, loosely)
        self.order += [pk for pk in worded if pk not in self._tiers]

    def _place(self, entry_id: int) -> tuple[int, ...]:
        """Shorter texts first, so that long artifacts do not crowd out facts; then the newest."""
        return self._tiers[entry_id], self._lookup.members[entry_id].chars.bit_length(), -entry_id

    def _whole_matches(self) -> tuple[dict[int, Tier], list[int]]:
        """Also the entries with all the words of a question, which may still not answer it."""
        query, lookup = self._query, self._lookup
        # The words of one Chinese keyword are only what is left of it without function words.
        words = () if query.is_one_keyword and query.has_characters else query.words.keys()
        typed, worded = map(set, lookup.having([query.typed, words]))
        literal = set(self._holding())
        pools = {pk for pk, name in self._pool_names.items() if self._is_held_by(name)}
        whole = typed if query.is_sentence else typed | (worded or self._fragments())
        lookup.admit(literal | whole | worded, pool_ids=pools)

        def tier(entry_id: int, member: Member) -> Tier | None:
            if entry_id in literal:
                return self._literal_tier(member.key, entry_id in typed, entry_id in worded)
            if entry_id in whole:
                return Tier.ALL_WORDS
            return Tier.POOL_NAME if member.pool_id in pools else None

        tiers = {pk: found for pk, one in lookup.members.items() if (found := tier(pk, one))}
        return tiers, sorted(worded & lookup.members.keys(), reverse=True)

    def _is_held_by(self, name: str) -> bool:
        return bool(self._query.literal) and self._query.literal in literal_form(name)

    def _holding(self) -> Iterable[int]:
        if self._query.literal:
            return self._lookup.holding(self._query.literal)
        # All accents or invisible characters, which the index leaves out.
        typed = self._query.text
        texts = indexing.searchables(self._lookup.entries) if typed else ()
        return [one.id for one in texts if typed in one.content or typed in (one.key or "")]

    def _fragments(self) -> set[int]:
        """The entries with every part of a query such as "postg conf", inside words."""
        parts = self._query.literal.split()
        if not 1 < len(parts) <= _MAX_FRAGMENTS:
            return set()
        return set.intersection(*(set(self._lookup.holding(part)) for part in parts))

    def _literal_tier(self, key: str | None, as_words: bool, in_forms: bool) -> Tier:
        name, typed = literal_form(key or ""), self._query.literal
        if name == typed:
            return Tier.NAME
        if name.endswith(f"/{typed}"):
            return Tier.END_OF_PATH
        if as_words:
            return Tier.TYPED_IN_NAME if typed in name else Tier.TYPED
        return Tier.TYPED_IN_FORMS if in_forms else Tier.TYPED_IN_WORDS

    def _takes_parts(self) -> bool:
        """Part of a word, an identifier or a path is another one. Chinese may be several words."""
        return not self._query.is_one_keyword or (self._query.has_characters and not self._tiers)

    def _partial_matches(self, room: int, worded: list[int], loosely: int) -> list[int]:
        query = self._query
        if query.similarities:
            # Or the nearest in the whole pool might all lie outside the queryset.
            self._lookup.admit_all_if_few()
        self.words = words = WordScores(query, self._lookup, self._pool_names)
        by_words = best_first(words.scores, words.scores)
        meant = self._weigh_meaning([*by_words[: max(loosely, _BY_WORDS)], *self.order[:_BY_WORDS]])
        self.scores = fused(words.shares(), self.cosines, self._lookup.members)
        if loosely:
            by_meaning = best_first(self.cosines, self.cosines)
            return best_first(self.scores, {*by_words[:loosely], *by_meaning[:loosely]})
        found = set(words.scores) if query.is_sentence else words.with_words
        found = found if self._takes_parts() else set()
        ordered = best_first(self.scores, (found | meant) - self._tiers.keys())
        least = _RIVAL * max(words.scores.values(), default=0)
        rivals = [] if self._tiers else [pk for pk in found if words.scores[pk] >= least]
        chosen = {*ordered[: max(room, 0)], *rivals, *worded}
        return best_first(dict.fromkeys(worded, 0) | self.scores, chosen)

    def _weigh_meaning(self, contenders: list[int]) -> set[int]:
        """Fill `cosines`, and return the entries that match by meaning alone."""
        lookup, similarities = self._lookup, self._query.similarities
        if similarities is None:
            return set()
        nearest = similarities.best(_BY_MEANING, lookup.members if lookup.knows_all else None)
        lookup.admit(nearest)
        near = nearest | similarities.best(len(contenders), contenders)
        self.cosines = {pk: cosine for pk, cosine in near.items() if pk in lookup.members}
        others = {pk: cosine for pk, cosine in self.cosines.items() if pk not in self._tiers}
        least = max(similarities.floor, max(others.values(), default=0) - _MEANING_RIVAL)
        return {pk for pk, cosine in others.items() if cosine >= least}
