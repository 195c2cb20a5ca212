"""Proposing merges of equal and near-equal facts, without a model."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import count
from operator import add
from sys import maxunicode

from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq

from memories.compression.comparing import Caution, gist, wording_cautions
from memories.compression.proposals import (
    MAX_MEMBERS,
    Draft,
    Fact,
    best_home_first,
    declined_groups,
    facts_of,
    mergeable,
    merges_propose,
)
from memories.models import Merge
from memories.search.terms import stem

_MIN_SIMILARITY = 0.795  # four words in five, whatever the rounding
_CANDIDATES = 48
# More neighbours than this make a series (“host 1 is…”, “host 2 is…”), not a repetition.
_CROWD = 8


class Rejections:
    """Families of facts that rejected proposals link. Two of one family never meet again."""

    def __init__(self, groups: Iterable[frozenset[int]]) -> None:
        self._families: dict[int, list[int]] = {}
        for group in groups:
            self.link(group)

    def link(self, entry_ids: Iterable[int]) -> None:
        families = {self.family(one): self._families.get(one, [one]) for one in entry_ids}
        *smaller, largest = sorted(families.values(), key=len)
        for family in smaller:
            largest.extend(family)
            self._families.update(dict.fromkeys([largest[0], *family], largest))

    def family(self, entry_id: int) -> int:
        return self._families.get(entry_id, [entry_id])[0]

    def split(self, facts: list[Fact]) -> Iterable[list[Fact]]:
        seen: Counter[int] = Counter()
        groups = defaultdict(list)
        for fact in facts:
            seen[self.family(fact.id)] += 1
            groups[seen[self.family(fact.id)]].append(fact)
        return groups.values()


def duplicates_propose() -> int:
    """Replace the last search's waiting proposals, and count the new ones."""
    searched = Merge.objects.exclude(method=Merge.Method.MODEL)
    rejections = Rejections(declined_groups(searched))
    by_readers: dict[str, dict[tuple[str, ...], list[Fact]]] = defaultdict(dict)
    for fact in best_home_first(facts_of(mergeable())):
        by_readers[fact.readers].setdefault(gist(fact.content), []).append(fact)

    drafts: list[Draft] = []
    for alike in by_readers.values():
        for group in alike.values():
            drafts += _repeats(group, rejections) if group[1:] else ()
        firsts = [group[0] for group in alike.values()]
        drafts += _near_repeats(firsts, _near_pairs(list(alike)), rejections)
    return merges_propose(drafts, superseding=searched)


def _repeats(facts: list[Fact], rejections: Rejections) -> Iterator[Draft]:
    """Merge facts of one gist in rounds, so that a doubtful member holds up no safe merge.

    The fact that stays goes on to the next round. Its text is unchanged, so those can overlap.
    """
    names = {fact.pool_id: fact.key for fact in reversed(facts)}
    rounds: list[Callable[[Fact], Hashable]] = [
        lambda fact: (fact.pool_id, fact.key or names[fact.pool_id]),
        lambda fact: (fact.key or "").lower(),
        lambda _fact: None,
    ]
    for label in rounds:
        labelled = defaultdict(list)
        for fact in facts:
            labelled[label(fact)].append(fact)
        groups = [group for same in labelled.values() for group in rejections.split(same)]
        for stays, *others in groups:
            # From here on it stands for the others, and so inherits their rejections.
            rejections.link(fact.id for fact in [stays, *others])
            for start in range(0, len(others), MAX_MEMBERS - 1):
                yield _draft([stays, *others[start : start + MAX_MEMBERS - 1]], stays.content)
        facts = best_home_first(group[0] for group in groups)


def _near_repeats(
    facts: list[Fact], pairs: Iterable[tuple[int, int]], rejections: Rejections
) -> Iterator[Draft]:
    """Only pairs: a chain of small differences can end far from where it began."""
    paired: set[int] = set()
    for one, other in pairs:
        pair = [facts[one], facts[other]]
        rejected = rejections.family(pair[0].id) == rejections.family(pair[1].id)
        if paired.isdisjoint((one, other)) and not rejected:
            paired.update((one, other))
            yield _draft(pair, _better_text(pair))


def _better_text(pair: list[Fact]) -> str:
    """The newer text, unless the older one says all of that and more."""
    older, newer = (fact.content for fact in sorted(pair, key=lambda f: (f.timestamp, f.id)))
    says_more = Counter(gist(older)) > Counter(gist(newer))
    contradicts = Caution.NEGATION in wording_cautions({older, newer}, newer)
    return older if says_more and not contradicts else newer


def _draft(facts: list[Fact], content: str) -> Draft:
    equal = all(fact.content == content for fact in facts)
    return Draft.of(facts, content, Merge.Method.EQUAL if equal else Merge.Method.SIMILAR)


def _near_pairs(gists: Sequence[tuple[str, ...]]) -> Iterator[tuple[int, int]]:
    """Yield the positions of similar gists, closest first, without comparing each with all."""
    spell = _speller()
    spelled: list[str] = []
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for place, words in enumerate(gists):
        spelled.append("".join(map(spell, words)))
        for pair in _word_pairs(spelled[-1]):
            holders[pair].append(place)

    # Sorted, so that the order of clauses does not count.
    bags = ["".join(sorted(text)) for text in spelled]
    scores: dict[tuple[int, int], float] = {}
    crowded = set()
    for place, text in enumerate(spelled):
        candidates = _candidates(place, [holders[pair] for pair in _word_pairs(text)])
        neighbours = process.extract(
            bags[place],
            {other: bags[other] for other in candidates},
            scorer=Indel.normalized_similarity,
            score_cutoff=_MIN_SIMILARITY,
            limit=_CROWD + 1,
        )
        if len(neighbours) > _CROWD:
            crowded.add(place)
        for _bag, score, other in neighbours:
            scores[min(place, other), max(place, other)] = score

    for one, other in sorted(scores, key=scores.__getitem__, reverse=True):
        in_series = one in crowded or other in crowded
        if not in_series or _only_adds(bags[one], bags[other]):
            yield one, other


def _speller() -> Callable[[str], str]:
    """Give each stem a character of its own, so that a text compares as a short string."""
    codes: defaultdict[str, int] = defaultdict(count(1).__next__)
    return cache(lambda word: chr(codes[stem(word.lower())] % maxunicode))


def _word_pairs(text: str) -> dict[str, None]:
    # Not a set, whose order would differ from one run to the next.
    return dict.fromkeys(map(add, f"\0{text}", f"{text}\0"))


def _candidates(place: int, holders_of_pairs: list[list[int]]) -> set[int]:
    """Those that share this text's rarest pairs of words. The cap keeps the work linear."""
    found: set[int] = set()
    for holders in sorted(holders_of_pairs, key=len):
        own = bisect_left(holders, place)
        found.update(holders[max(0, own - _CANDIDATES) : own + _CANDIDATES])
        if len(found) >= _CANDIDATES:
            break
    return found - {place}


def _only_adds(bag: str, other: str) -> bool:
    return LCSseq.similarity(bag, other) == min(len(bag), len(other))
