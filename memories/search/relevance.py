"""Which facts bear on a prompt. Unlike a search, this mostly finds nothing.

A fact is relevant to a sentence when it covers enough of one clause, with terms too rare to be
shared by chance. The larger the pool, the more of both it takes.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from memories.search import vocabulary
from memories.search.indexing import SIZE_BITS, SIZE_MASK
from memories.search.lookup import Lookup
from memories.search.query import Filler, Query, Unit, parse
from memories.search.scoring import Evidence, best_first
from memories.selections import Members

_SMALL_TALK = Filler(
    vocabulary.ENGLISH_FUNCTION_WORDS | vocabulary.ENGLISH_SMALL_TALK,
    vocabulary.any_of(vocabulary.CHINESE_FUNCTION_WORDS | vocabulary.CHINESE_SMALL_TALK),
)
_SENTENCE = re.compile(r"(?:[^\n。！？!?.]|\.(?!\s)){1,200}[？?]?")
_PERSONAL = re.compile(r"[我？?]|\b(?:I|[Mm]y|[Oo]ur|[Ww]e)\b")
_CLAUSE_ENDS = ",;:"
# Of a long prompt, only so much is read, and only so many of its words are looked up.
_MAX_CHARS_EACH_END = 20_000
_MAX_SENTENCES, _MAX_WORDS, _MAX_HINTS = 30, 80, 40
_CANDIDATES = 40

# The share of a clause that a fact must cover: this much, and more for each tenfold of facts.
_LEAST_COVER, _COVER_PER_TENFOLD = 0.2, 0.11
# A Chinese character that a fact has without its neighbour may belong to another word there.
_LONE_CHARACTER = 0.4
# So many facts may be expected to share the same terms by chance.
_BY_CHANCE = 12
# Past this size (64 bytes), one word says less and less about what a fact is about.
_BRIEF_SIZE = 6
_RIVAL = 0.5


def relevant(prompt: str, members: Members) -> list[int]:
    """Entry ids, best first."""
    sentences = list(_telling_sentences(prompt))
    if not sentences or not members.total:
        return []
    words = {word for sentence in sentences for word in sentence.words}
    hints = [hint for sentence in sentences for hint in sentence.hints if hint not in words]
    evidence = Evidence(Lookup(members), words, set(hints[:_MAX_HINTS]))
    scores: dict[int, float] = defaultdict(float)
    for place, sentence in enumerate(sentences, 1):
        # Each further sentence is one more chance of a coincidence.
        least = math.log(members.total * place / _BY_CHANCE)
        for row, score in _relevant_to(sentence, evidence, least).items():
            scores[row >> SIZE_BITS] += score / math.sqrt(place)
    return best_first(scores)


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


def _relevant_to(sentence: Query, evidence: Evidence, least_surprise: float) -> dict[int, float]:
    terms = [term for term in (*sentence.words, *sentence.hints) if evidence.holders.get(term)]
    held: dict[int, dict[str, float]] = defaultdict(dict)
    for term in terms:
        surprise = evidence.surprise(term)
        for row in evidence.holders[term]:
            held[row][term] = surprise
    totals = {row: sum(surprises.values()) for row, surprises in held.items()}
    least_cover = max(_LEAST_COVER, _COVER_PER_TENFOLD * math.log10(evidence.total))
    found = {}
    for row in best_first(totals)[:_CANDIDATES]:
        cover, surprise = _shared(sentence.units, held[row])
        surprise -= math.log(2) * max(0, (row & SIZE_MASK) - _BRIEF_SIZE)
        if cover >= least_cover and surprise >= least_surprise:
            found[row] = totals[row]
    least = _RIVAL * max(found.values(), default=0)
    return {row: score for row, score in found.items() if score >= least}


def _shared(units: list[Unit], held: dict[str, float]) -> tuple[float, float]:
    """The largest share of a clause that a fact covers, and the surprise of all that it shares."""
    covers = [(_LONE_CHARACTER if u.is_character else 1) * (u.term in held) for u in units]
    surprises = [held.get(u.term, 0) * cover for u, cover in zip(units, covers, strict=True)]
    for at, (first, second) in enumerate(pairwise(units)):
        if first.is_character and (pair := held.get(first.term + second.term)):
            for place in (at, at + 1):
                covers[place], surprises[place] = 1, max(surprises[place], pair / 2)
    best = 0.0
    for _is_end, clause in groupby(
        zip(units, covers, strict=True), lambda one: one[0].text in _CLAUSE_ENDS
    ):
        # A Chinese word is about two characters.
        weighed = [(1 if u.is_character else 2, cover) for u, cover in clause if u.is_topical]
        if weighed:
            best = max(best, sum(w * cover for w, cover in weighed) / sum(w for w, _ in weighed))
    return best, sum(surprises)
