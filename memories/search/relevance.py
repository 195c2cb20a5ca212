"""Which facts bear on a prompt. Unlike a search, this mostly finds nothing.

A fact is relevant to a sentence when it covers enough of one clause, with terms too rare to be
shared by chance. The larger the pool and the longer the fact, the more it takes.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby, pairwise, zip_longest

from memories.search import vocabulary
from memories.search.indexing import SIZE_BITS, SIZE_MASK
from memories.search.lookup import Lookup
from memories.search.query import Filler, Query, Unit, parse
from memories.search.scoring import Evidence, best_first
from memories.selections import Members

_SMALL_TALK = Filler(
    vocabulary.ENGLISH_FUNCTION_WORDS | vocabulary.ENGLISH_SMALL_TALK,
    re.compile(
        vocabulary.any_of(vocabulary.CHINESE_FUNCTION_WORDS | vocabulary.CHINESE_SMALL_TALK)
    ),
)
_SENTENCE = re.compile(r"(?:[^\n。！？!?.]|\.(?!\s)){1,200}[？?]?")
_PERSONAL = re.compile(r"[我？?]|\b(?:I|[Mm]y|[Oo]ur|[Ww]e)\b")
_SMALL_NUMBER = re.compile(r"\d{1,3}")
_CLAUSE_ENDS = ",;:"
# Of a long prompt, only so much is read, and only so many of its words are looked up.
_MAX_CHARS_EACH_END = 20_000
_MAX_SENTENCES, _MAX_WORDS, _MAX_HINTS = 30, 60, 30
_CANDIDATES = 40

# The share of a clause that a fact must cover: more, if most of the pool covers the same.
_LEAST_COVER, _LEAST_COMMON_COVER = 0.25, 0.5
_FEW_FACTS = 10
# A Chinese character that a fact has without its neighbour may belong to another word there.
# It is more likely a word if it stands between function words, or after "my".
_LONE_CHARACTER, _LIKELY_WORD = 0.4, 0.8
_POSSESSIVES = "我的"
# In a smaller pool, a term that one fact holds would seem more common than it is.
_TELLING_POOL = 1000
# So many facts may be expected to match as well by chance.
_BY_CHANCE = 35
# Past this size (64 bytes), a word says less and less about what a fact is about.
_BRIEF_SIZE, _PER_DOUBLING = 6, 1.5
# A fact is dropped if it is this much less surprising than the best for its sentence.
_RIVAL = 3


def relevant(prompt: str, members: Members) -> list[int]:
    """Entry ids, best first."""
    sentences = list(_telling_sentences(prompt))
    if not sentences or not members.total:
        return []
    words = {word for sentence in sentences for word in sentence.words}
    hints = [hint for sentence in sentences for hint in sentence.hints if hint not in words]
    evidence = Evidence(Lookup(members), words, set(hints[:_MAX_HINTS]))
    found = [_relevant_to(sentence, evidence, place) for place, sentence in enumerate(sentences, 1)]
    in_turns = chain.from_iterable(zip_longest(*found))
    return list(dict.fromkeys(row >> SIZE_BITS for row in in_turns if row))


def _telling_sentences(prompt: str) -> Iterator[Query]:
    """People ask before or after what they paste, in questions or about themselves."""
    if len(prompt) > 2 * _MAX_CHARS_EACH_END:
        prompt = f"{prompt[:_MAX_CHARS_EACH_END]}\n{prompt[-_MAX_CHARS_EACH_END:]}"
    texts = [text for text in _SENTENCE.findall(prompt) if text.strip()]
    ordered = [*texts[-1:], *texts[:1], *filter(_PERSONAL.search, texts[::-1]), *texts[::-1]]
    words: set[str] = set()
    for place, text in enumerate(list(dict.fromkeys(ordered))[:_MAX_SENTENCES]):
        if place >= 2 and len(words) >= _MAX_WORDS:
            return
        if (sentence := parse(text, _SMALL_TALK)).words:
            words.update(sentence.words)
            yield sentence


def _relevant_to(sentence: Query, evidence: Evidence, place: int) -> list[int]:
    terms = (*sentence.words, *sentence.hints)
    counts = {term: len(rows) for term in terms if (rows := evidence.holders.get(term))}
    common = {term for term in counts if counts[term] > max(_FEW_FACTS, evidence.total / 4)}
    facts = max(evidence.total, _TELLING_POOL)
    surprises = {term: math.log(facts / count) for term, count in counts.items()}
    most = max(_FEW_FACTS, _CANDIDATES // place)
    scores = {}
    for row, held in _candidates(sentence, evidence, surprises, most).items():
        cover, surprise = _shared(sentence, held)
        if cover >= (_LEAST_COMMON_COVER if held.keys() <= common else _LEAST_COVER):
            scores[row] = surprise + 2 * math.log(cover) - _dilution(row)
    # Each further sentence is one more chance of a coincidence.
    beyond_chance = math.log(evidence.total * place / _BY_CHANCE)
    least = max(beyond_chance, max(scores.values(), default=0) - _RIVAL)
    return [row for row in best_first(scores) if scores[row] >= least]


def _candidates(
    sentence: Query, evidence: Evidence, surprises: dict[str, float], most: int
) -> dict[int, dict[str, float]]:
    """The most promising rows, each with the terms that it holds and their surprises."""
    totals: dict[int, float] = defaultdict(float)
    for term, surprise in surprises.items():
        worth = surprise * sentence.hints.get(term, 1)
        for row in evidence.holders[term]:
            totals[row] += worth
    chosen = set(best_first({row: totals[row] - _dilution(row) for row in totals})[:most])
    held: dict[int, dict[str, float]] = defaultdict(dict)
    for term, surprise in surprises.items():
        for row in chosen.intersection(evidence.holders[term]):
            held[row][term] = surprise
    return held


def _dilution(row: int) -> float:
    return _PER_DOUBLING * max(0, (row & SIZE_MASK) - _BRIEF_SIZE)


def _shared(sentence: Query, held: dict[str, float]) -> tuple[float, float]:
    """The largest share of a clause that a fact covers, and the surprise of all that it shares."""
    units = sentence.units
    covers = [_cover_alone(sentence, at) if u.term in held else 0 for at, u in enumerate(units)]
    surprises = [held.get(u.term, 0) * cover for u, cover in zip(units, covers, strict=True)]
    for at, (first, second) in enumerate(pairwise(units)):
        pair = held.get(first.term + second.term)
        if pair and first.is_character and second.is_character:
            for place in (at, at + 1):
                covers[place] = 1
                if units[place].text not in vocabulary.CHINESE_PARTICLES:
                    surprises[place] = max(surprises[place], pair / 2)
    return _best_cover(units, covers), sum(surprises)


def _cover_alone(sentence: Query, at: int) -> float:
    unit = sentence.units[at]
    if not unit.is_character:
        return not _SMALL_NUMBER.fullmatch(unit.text)
    is_owned = at > 0 and sentence.units[at - 1].text in _POSSESSIVES
    return _LIKELY_WORD if is_owned or unit.term in sentence.words else _LONE_CHARACTER


def _best_cover(units: list[Unit], covers: list[float]) -> float:
    best = 0.0
    covered = zip(units, covers, strict=True)
    for _is_end, clause in groupby(covered, lambda one: one[0].text in _CLAUSE_ENDS):
        # A Chinese word is about two characters.
        weighed = [(1 if u.is_character else 2, cover) for u, cover in clause if u.is_topical]
        if weighed:
            best = max(best, sum(w * cover for w, cover in weighed) / sum(w for w, _ in weighed))
    return best
