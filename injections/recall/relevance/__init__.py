"""How surely the hits of a search bear on a message.

A search always finds something, and most messages need nothing. So two small logistic models
weigh the hits: whether the message calls for any of these facts, and if so, for which.
`python -m tests.benchmarks.recall fit` fits them, by words alone and with the search model.
"""

import json
import math
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from injections.recall.relevance.signals import Evidence, InForce, Signals, evidence_from
from memories import markdown
from memories.models.entries import EntryQuerySet
from memories.search import Hit, Question
from memories.search.terms import text_terms

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# So many of the best by words, and as many by meaning.
CANDIDATES = 20
# Search reads 500 characters.
_CHARS_EACH_END = 200
_MAX_READ = 20_000
_BLANK_LINES = re.compile(r"\n\s+")
_MAX_PASSAGES = 2
# The share of a message's words that one passage must hold, if it is not near in meaning.
_PASSAGE_COVER = 0.5
# Among a few hundred passages, one is nearly this much nearer than usual to any message.
_PASSAGE_LEAD = 0.17
# The least chances at which a fact is sent, and offered.
_SEND, _OFFER = 0.27, 0.1
# If a message is this likely to call for some fact, even long shots are worth a glance.
_CALLING, _LONG_SHOT = 0.45, 0.015


class Weighed(NamedTuple):
    hit: Hit
    # That the message needs it.
    chance: float
    is_clear: bool


def question_in(words: str) -> str:
    """The telling part of a message: people ask before or after what they paste."""
    if len(words) <= 2 * _CHARS_EACH_END:
        return words
    if len(words) > 2 * _MAX_READ:
        words = f"{words[:_MAX_READ]}\n{words[-_MAX_READ:]}"
    edges = [0, *(at for fence in markdown.fences(words) for at in (fence.start, fence.end))]
    spans = zip(edges[::2], [*edges[1::2], len(words)], strict=True)
    prose = "\n".join(words[start:end] for start, end in spans).strip() or words
    prose = _BLANK_LINES.sub("\n", prose)
    if len(prose) <= 2 * _CHARS_EACH_END:
        return prose
    return f"{prose[:_CHARS_EACH_END]}\n{prose[-_CHARS_EACH_END:]}"


def facts_bearing_on(question: Question, facts: EntryQuerySet, projects: InForce) -> list[Weighed]:
    """Those worth at least an offer, likeliest first."""
    hits = question.candidates(facts, CANDIDATES)[:]
    found = (one for part in evidence_from(hits, projects) for one in weigh(part, fitted_weights()))
    return sorted(found, key=lambda one: -one.chance)


def passages_bearing_on(question: Question, artifacts: EntryQuerySet) -> list[Hit]:
    """They are only ever offered, so a plain rule will do. A long text holds words by chance."""
    if not artifacts.exists():
        return []
    hits = question.candidates(artifacts, _MAX_PASSAGES)[:_MAX_PASSAGES]
    return [hit for hit in hits if _is_near(hit) or _shares_words(hit)]


def _is_near(hit: Hit) -> bool:
    similarities = hit.query.similarities
    if hit.meaning is None or similarities is None or similarities.question is None:
        return False
    # Imported here, since only a process with the search model needs NumPy.
    from injections.recall.relevance.directions import background_of

    least = max(similarities.floor, background_of(similarities.question) + _PASSAGE_LEAD)
    return hit.meaning >= least


def _shares_words(hit: Hit) -> bool:
    if hit.shared < _PASSAGE_COVER * len(hit.query.words) or not hit.shared:
        return False
    wanted = hit.query.words.keys()
    text = " ".join([hit.entry.key or "", *hit.passage.headings, hit.passage.of(hit.text)])
    return len(wanted & text_terms(text)) >= _PASSAGE_COVER * len(wanted)


def weigh(evidence: Evidence, weights: Mapping[str, Mapping[str, Signals]]) -> list[Weighed]:
    models = weights[evidence.basis]
    scores = [score_of(signals, models["fact"]) for signals in evidence.facts]
    calling = _chance(score_of(message_signals(evidence, scores), models["message"]))
    weighed = []
    for hit, score in zip(evidence.hits, scores, strict=True):
        chance = calling * _chance(score)
        if chance >= (_LONG_SHOT if calling >= _CALLING else _OFFER):
            weighed.append(Weighed(hit, chance, is_clear=chance >= _SEND))
    return weighed


def message_signals(evidence: Evidence, scores: list[float]) -> Signals:
    """A message is judged by itself, and by the fact that suits it best."""
    best = evidence.facts[scores.index(max(scores))]
    return best | evidence.message | {"best_score": max(scores)}


def score_of(signals: Signals, weights: Signals) -> float:
    return sum(weight * signals[name] for name, weight in weights.items())


def _chance(score: float) -> float:
    return (1 + math.tanh(score / 2)) / 2


@cache
def fitted_weights() -> dict[str, dict[str, Signals]]:
    return dict(json.loads(WEIGHTS_FILE.read_text("utf-8")))
