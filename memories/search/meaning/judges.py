"""Small logistic models on the vectors.

They tell whether a question is nonsense, a fact is sensitive, or one fact replaces another.
`python -m tests.benchmarks.meaning.fit` writes their weights.
"""

import json
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from memories.search.meaning.encoder import Spelling
from memories.search.meaning.matrix import Vectors
from memories.search.terms import WORD, fold, stem

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# The likelihoods from which a fact is called sensitive, a note personal, and a pair a replacement.
SENSITIVE = 0.45
PERSONAL = 0.4
REPLACES = 0.3
# How many of a fact's nearest facts it is compared with.
NEIGHBOURS = 5
# The beginning of a fact, which its first vector stands for.
TELLING_CHARS = 500
# The cosine from which a passage matches a real question. Nonsense is that near to most things.
_FLOOR = 0.6
# Of a piece, per character. It brings that feature to the scale of the others.
_USUAL_RARITY = 5
# The share of two keys' words above which they name one thing.
_NAMESAKES = 0.5
# The bare texts of three true pairs in four are this near.
_ALIKE = 0.68

_CHANGE = re.compile(
    "[改换迁转][到成为用了报至在存移]|[搬升降涨调减增][到成为了至整低高]|升级[到了为]|不再|不[用去做吃住]\\w{0,6}了|现在|已经|取消"
    "|推迟|延期|提前到|[卖退停戒辞删]掉?了|搬[家去]|跳槽|分手|离职|入职|[考通]过了"
    r"|\b(?:now|no longer|any ?more|instead|again|these days|switched|moved|changed|replaced"
    r"|migrated|upgraded|renamed|raised|lowered|dropped|stopped|quit|sold|left|started|passed"
    r"|relocated|postponed|cancell?ed|promoted|went (?:up|down))\b"
)
# A person has one home and one employer. Two names of places are far apart as vectors, though.
_MATTERS = (
    re.compile(
        r"住在|家在|定居|搬[到家去至]|\b(?:(?:lives?|living|based) in|relocated)\b|^moved to"
    ),
    re.compile(
        r"在\w{1,12}(?:工作|上班|任职)|就职|跳槽|入职|离职"
        r"|\b(?:works? (?:at|for)|started at|new job)\b"
    ),
)
_NUMBER = re.compile(r"\d|[一二两三四五六七八九十]")


class Fact(NamedTuple):
    pool_id: str
    in_project: bool
    key: str
    text: str
    timestamp: datetime


def match_floor(question: Vectors, spelling: Spelling) -> float:
    """The cosine under which nearness to this question is no reason to call a passage a match."""
    nonsense = float(_likelihoods("nonsense", question_features(question, spelling)))
    # Squared, so that a slight doubt costs a real question nothing.
    return _FLOOR + (1 - _FLOOR) * nonsense**2


def question_features(question: Vectors, spelling: Spelling) -> NDArray[np.float64]:
    """Gibberish breaks into short, rare pieces. So does Chinese, which is therefore kept apart."""
    chars = max(1, sum(len(piece) for piece, _rarity in spelling))
    totals = np.zeros((2, 3))
    for piece, rarity in spelling:
        if piece:
            totals[int(piece.isascii())] += 1, len(piece), rarity / _USUAL_RARITY
    return np.concatenate([question, totals.ravel() / chars])


def is_sensitive(passages: Vectors) -> bool:
    """Whether a fact concerns health, money, the law, a relationship or a job search."""
    return bool(_likelihoods("sensitive", passages).max() >= SENSITIVE)


def is_personal(passages: Vectors) -> bool:
    """The same for a workspace's note, where those topics may be only the work's."""
    return bool(_likelihoods("personal", passages).max() >= PERSONAL)


def replaced_by(
    new: Fact, nearest: Sequence[tuple[Fact, float]], embed: Callable[[list[str]], Vectors]
) -> dict[int, float]:
    """Those of its nearest facts that `new` seems to replace, by place, with the likelihood."""
    likely = {}
    for place, features in pair_features(new, nearest).items():
        old, likelihood = nearest[place][0], float(_likelihoods("replaces", features))
        if likelihood < REPLACES:
            continue
        # A key means something only inside its pool, yet it draws vectors together. And a chat
        # seldom speaks of a project. In both cases the bare texts must be near as well.
        doubtful = old.pool_id != new.pool_id and (
            old.in_project or _key_share(new, old) > _NAMESAKES
        )
        if not doubtful or np.dot(*embed([old.text, new.text])) >= _ALIKE:
            likely[place] = likelihood
    return likely


def pair_features(new: Fact, nearest: Sequence[tuple[Fact, float]]) -> dict[int, list[float]]:
    """`nearest` holds facts with their cosines, nearest first."""
    could = {place: pair for place, pair in enumerate(nearest) if _could_replace(new, pair[0])}
    best = max((cosine for _old, cosine in could.values()), default=0)
    return {
        place: [
            cosine,
            best - cosine,
            new.pool_id == old.pool_id,
            _key_share(new, old),
            _share_a_matter(new, old),
            tells_of_change(new),
            tells_of_change(old),
            bool(_NUMBER.search(new.text)) == bool(_NUMBER.search(old.text)),
        ]
        for place, (old, cosine) in could.items()
    }


def _could_replace(new: Fact, old: Fact) -> bool:
    # What is true of one project says nothing of another, nor of the user.
    if old.timestamp >= new.timestamp or (new.in_project and new.pool_id != old.pool_id):
        return False
    # Nearness alone shows only that two facts share a topic.
    if tells_of_change(new):
        return True
    return new.in_project == old.in_project and _key_share(new, old) > _NAMESAKES


def tells_of_change(fact: Fact) -> bool:
    return bool(_CHANGE.search(fold(fact.text)))


def _share_a_matter(new: Fact, old: Fact) -> bool:
    return any(one.search(fold(new.text)) and one.search(fold(old.text)) for one in _MATTERS)


def _key_words(fact: Fact) -> set[str]:
    return {stem(word) for word in WORD.findall(fold(fact.key))}


def _key_share(new: Fact, old: Fact) -> float:
    some, others = _key_words(new), _key_words(old)
    return len(some & others) / max(1, len(some | others))


def _likelihoods(judge: str, features: ArrayLike) -> NDArray[np.float64]:
    *weights, bias = _weights()[judge]
    return np.asarray(1 / (1 + np.exp(-(np.asarray(features, float) @ weights + bias))))


@cache
def _weights() -> dict[str, list[float]]:
    return dict(json.loads(WEIGHTS_FILE.read_text("utf-8")))
