"""Splitting Chinese and English into words, and dropping what cannot change their meaning."""

import re
import string
import sys

_HAN = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_LETTERS = rf"[^\W{_HAN}]+"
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
_FILLERS = frozenset([*",.;:!\"'`，。；：！、“”‘「」的了", "a", "an", "the"])
_SUBJECTS = (("user",), ("user's",), ("用", "户"))

# Facts are a sentence or two. Longer ones are compared whole.
MAX_COMPARED_CHARS = 2000


def split_keeping_spaces(text: str) -> list[str]:
    """Return pieces that join up to `text` again."""
    cuts = {cut for word in _WORD.finditer(text.translate(_NARROW)) for cut in word.span()}
    starts = sorted(cuts - {len(text)} | {0})
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]


def gist(text: str) -> tuple[str, ...]:
    """The words that carry the meaning. Texts with one gist say the same."""
    if len(text) > MAX_COMPARED_CHARS:
        return (text,)
    found = _WORD.findall(text.translate(_NARROW))
    # Only the capital that starts a word goes: “US” is not “us”, nor “plan A” “plan a”.
    folded = (
        word.lower() if word.istitle() and word[0].isalpha() and (word[1:] or not place) else word
        for place, word in enumerate(found)
    )
    # Interned: a large pool has a million words, and few distinct ones.
    words = tuple(sys.intern(word) for word in folded if word not in _FILLERS)
    for subject in _SUBJECTS:
        if words[: len(subject)] == subject:
            words = words[len(subject) :]
    return words or (text,)
