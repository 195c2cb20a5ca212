"""What is measured of a message and of each fact that was found for it.

No signal may depend much on the size of the pool, which is anything from one fact to 30,000.
"""

import math
import re
from typing import NamedTuple

from injections.recall.block import is_chinese
from memories.models import Importance, Pool
from memories.search import Hit, fold, meaning

Signals = dict[str, float]

# Not the "me" of "tell me", nor the 我 of 帮我 and 我想知道.
_OWN = re.compile(
    r"\b(?:my|our|we|i'm|i've|(?:am|did|do|have|can|should) i)\b|(?<![帮给教诉])我(?!想)|咱"
)
_GENERAL = re.compile(
    "什么是|是什么意思|为什么|区别|原理|解释|翻译|是谁|哪一?年"
    r"|\b(?:what(?: is|'s| are) (?:an?|the)|what does|why (?:do|does|is|are)|how (?:does|many)"
    r"|who|explain|difference|translate)\b"
)
_BETWEEN_HINTS = re.compile(r"\s*[,;、]\s*")
_SAMPLE_CHARS = 200


class InForce(NamedTuple):
    """The projects beside which no other is drawn on."""

    pool_ids: list[str]
    # By this very message. Otherwise it may have nothing to do with them.
    are_named: bool


class Evidence(NamedTuple):
    # "meaning" or "words": which models weigh it.
    basis: str
    hits: list[Hit]
    message: Signals
    facts: list[Signals]


def evidence_from(hits: list[Hit], projects: InForce) -> list[Evidence]:
    """Facts that the search model has not reached, which may be all, are weighed by words."""
    similarities = hits[0].query.similarities if hits else None
    question = similarities.question if similarities else None
    ids = [hit.entry.id for hit in hits if hit.meaning is not None]
    vectors = {} if question is None else meaning.fact_vectors(ids)
    found = []
    if worded := [hit for hit in hits if hit.entry.id not in vectors and hit.words]:
        found.append(_by_words(worded, projects))
    if question is not None and (meant := [hit for hit in hits if hit.entry.id in vectors]):
        # Imported here, since only a process with the search model needs NumPy.
        from injections.recall.relevance.directions import by_meaning

        words = _by_words(meant, projects)
        found.append(by_meaning(words, question, [vectors[hit.entry.id] for hit in meant]))
    return found


def _by_words(hits: list[Hit], projects: InForce) -> Evidence:
    query = hits[0].query
    text, in_chinese = fold(query.text), is_chinese(query.text)
    rarest = max(hit.rarity for hit in hits)
    message: Signals = {
        "bias": 1,
        "speaks_of_own": bool(_OWN.search(text)),
        "asks_in_general": bool(_GENERAL.search(text)),
    }
    facts = [
        {
            "bias": 1,
            "words": math.log1p(hit.rarity),
            "words_behind_best": math.log1p(rarest) - math.log1p(hit.rarity),
            "shared": math.log1p(hit.shared),
            "share": hit.shared / max(1, len(query.words)),
            "has_all_words": 1 < hit.shared == len(query.words),
            "has_only_word": 1 == hit.shared == len(query.words),
            "hinted": any(_hints_in(hit.entry.hints, text)),
            "about_the_user": hit.entry.importance == Importance.ALWAYS,
            "project_in_force": hit.entry.pool_id in projects.pool_ids,
            "project_named": hit.entry.pool_id in projects.pool_ids and projects.are_named,
            "project_unasked": hit.entry.pool.kind == Pool.Kind.PROJECT and not projects.pool_ids,
            "other_language": is_chinese(hit.text[:_SAMPLE_CHARS]) != in_chinese,
        }
        for hit in hits
    ]
    return Evidence("words", hits, message, facts)


def _hints_in(hints: str, text: str) -> list[str]:
    return [hint for hint in _BETWEEN_HINTS.split(fold(hints)) if hint and hint in text]
