"""Comparing facts word by word, in Chinese and English: what is the same, and what differs."""

import re
import string
import sys
from collections.abc import Callable, Collection

from django.db import models
from django.utils.translation import gettext_lazy as _

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_LETTERS = rf"[^\W{_UNSPACED}]+"
# A path, flag, address or decimal is one word, so that its dots and capitals count.
_WORD = re.compile(
    rf"(?:(?<![A-Za-z0-9.])[-./\\!]+)?{_LETTERS}(?:(?:[-./\\'@]|(?<=\d)[,:](?=\d)){_LETTERS})*"
    r"|!=|\S"
)
# One character for one, unlike NFKC, which also turns 10² into 102.
_NARROW = {
    ord(character) + 0xFEE0: character
    for character in string.ascii_letters + string.digits + "#$%&()*+-./<=>@[]_"
} | {ord("’"): "'"}
# Not “a”, “的” or “了”: they are also names and parts of words, as in A组, 目的 and 了解.
_FILLERS = frozenset([*",.;:!\"'`，。；：！、“”‘「」", "the"])
# Only before a verb or an adverb: “user service” and “用户表” name things.
_SUBJECT = re.compile(
    r"\A\s*(?:(?:the )?user(?:'s|(?= (?:is|was|has|does|can|will|likes|loves|prefers|uses|lives"
    r"|works|wants|writes|speaks|needs|owns|plans|always|never|usually|often)\b))"
    r"|用户(?=的|是|不|在|有|住|叫|爱|会|想|对|喜欢|偏好|希望|使用|正在|经常|通常|目前|打算|每))",
    re.IGNORECASE,
)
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

# Facts are a sentence or two. Longer ones are compared whole.
MAX_COMPARED_CHARS = 2000


class Caution(models.TextChoices):
    NUMBER = "number", _("A number differs")
    NEGATION = "negation", _("A negation differs")
    WORDS = "words", _("Words or names differ")
    KEYS = "keys", _("Different names")
    POOLS = "pools", _("Different pools")
    REWORDED = "reworded", _("Reworded by a model")


def split_keeping_spaces(text: str) -> list[str]:
    """Return pieces that join up to `text` again."""
    cuts = {cut for word in _WORD.finditer(text.translate(_NARROW)) for cut in word.span()}
    starts = sorted(cuts - {len(text)} | {0})
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]


def gist(text: str) -> tuple[str, ...]:
    """The words that carry the meaning. Texts with one gist say the same."""
    if len(text) > MAX_COMPARED_CHARS:
        return (text,)
    found = _WORD.findall(_SUBJECT.sub("", text.translate(_NARROW)))
    # Only the capital that starts a word goes: “US” is not “us”, nor “plan A” “plan a”.
    folded = (
        word.lower() if word[1:] and word.istitle() and word[0].isalpha() else word
        for word in found
    )
    # Interned: a large pool has a million words, and few distinct ones.
    return tuple(sys.intern(word) for word in folded if word not in _FILLERS) or (text,)


def wording_cautions(texts: Collection[str], content: str) -> list[Caution]:
    """What could be lost if `content` replaced `texts`."""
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
        Caution.REWORDED: reworded,
    }
    return [caution for caution, applies in found.items() if applies]


def _is_plain(word: str) -> bool:
    return not _NUMBER.fullmatch(word) and not _NEGATION.fullmatch(word)


def _differ(gists: set[tuple[str, ...]], counts: Callable[[str], object]) -> bool:
    return len(gists) > 1 and len({tuple(filter(counts, words)) for words in gists}) > 1
