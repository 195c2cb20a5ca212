"""Finding texts that share most of their words, without comparing each with every other."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count
from operator import add
from sys import maxunicode

import Stemmer
from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq

MIN_SIMILARITY = 0.795  # four words in five, whatever the rounding
_CANDIDATES = 48
# More neighbours than this make a series (“host 1 is…”, “host 2 is…”), not a repetition.
_CROWD = 8


def near_pairs(
    gists: Sequence[tuple[str, ...]], step: Callable[[], None]
) -> Iterator[tuple[int, int]]:
    """Yield the positions of similar gists, closest first. `step` is called twice for each."""
    spell = _speller()
    spelled: list[str] = []
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for place, words in enumerate(gists):
        step()
        spelled.append("".join(map(spell, words)))
        for pair in _word_pairs(spelled[-1]):
            holders[pair].append(place)

    # Sorted, so that the order of clauses does not count.
    bags = ["".join(sorted(text)) for text in spelled]
    scores: dict[tuple[int, int], float] = {}
    crowded = set()
    for place, text in enumerate(spelled):
        step()
        candidates = _candidates(place, [holders[pair] for pair in _word_pairs(text)])
        neighbours = process.extract(
            bags[place],
            {other: bags[other] for other in candidates},
            scorer=Indel.normalized_similarity,
            score_cutoff=MIN_SIMILARITY,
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
    stem = Stemmer.Stemmer("english").stemWord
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
