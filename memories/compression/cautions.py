"""Reasons to look closely before accepting a merge."""

import re
from collections.abc import Callable, Sequence

from django.db import models
from django.utils.translation import gettext_lazy as _

from memories.compression.facts import Fact
from memories.compression.words import gist

_NUMBER = re.compile(
    r".*\d.*|[零〇一二两三四五六七八九十百千万亿半]|zero|one|two|three|four|five|six|seven|eight"
    r"|nine|ten|eleven|twelve|(thir|four|fif|six|seven|eigh|nine)teen|hundred|thousand|million"
    r"|(twen|thir|for|fif|six|seven|eigh|nine)ty(-\w+)?|half|once|twice|first|second|third",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"[不没沒无無非未别勿莫否禁]|no|not|never|none|nor|neither|nothing|without|cannot|\w+n't|!=",
    re.IGNORECASE,
)


class Caution(models.TextChoices):
    NUMBER = "number", _("A number differs")
    NEGATION = "negation", _("A negation differs")
    WORDS = "words", _("Words or names differ")
    KEYS = "keys", _("Different names")
    POOLS = "pools", _("Different pools")
    REWORDED = "reworded", _("Reworded by a model")


def cautions_of(facts: Sequence[Fact], content: str) -> list[Caution]:
    """What could be lost if `content` replaced `facts`."""
    texts = {fact.content for fact in facts}
    gists = set(map(gist, texts))
    reworded = content not in texts
    numbers = _differ(gists, _NUMBER.fullmatch)
    negations = _differ(gists, _NEGATION.fullmatch)
    if reworded:
        stated = {word for words in gists for word in words}
        altered = stated ^ set(gist(content))
        numbers = numbers or any(map(_NUMBER.fullmatch, altered))
        negations = negations or any(map(_NEGATION.fullmatch, altered))
    # A “not” that has only moved is neither of the above, yet changes the meaning.
    words = _differ(gists, _is_plain) or (len(gists) > 1 and not numbers and not negations)
    found = {
        Caution.NUMBER: numbers,
        Caution.NEGATION: negations,
        Caution.WORDS: words,
        Caution.KEYS: len({fact.key.lower() for fact in facts if fact.key}) > 1,
        Caution.POOLS: len({fact.pool_id for fact in facts}) > 1,
        Caution.REWORDED: reworded,
    }
    return [caution for caution, applies in found.items() if applies]


def _is_plain(word: str) -> bool:
    return not _NUMBER.fullmatch(word) and not _NEGATION.fullmatch(word)


def _differ(gists: set[tuple[str, ...]], counts: Callable[[str], object]) -> bool:
    return len(gists) > 1 and len({tuple(filter(counts, words)) for words in gists}) > 1
