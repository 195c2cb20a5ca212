"""Where in a text a query matches."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from memories.search.query import Query
from memories.search.terms import WORD, fold, stem
from memories.search.vocabulary import FORMS_OF
from memories.text import PREVIEW_CHARS

# How much of a summary comes before its match.
_LEAD = 20
_REACH = PREVIEW_CHARS - _LEAD
_MAX_PLACES = 20


class Excerpt(NamedTuple):
    offset: int
    text: str


def excerpt(query: Query, text: str) -> Excerpt:
    """The place of the match, and a summary around it. A match in the name alone is at 0."""
    offset = _match_offset(query, text)
    lead = min(_LEAD, max(0, PREVIEW_CHARS - len(query.text)))
    start = max(0, min(offset - lead, len(text) - PREVIEW_CHARS))
    return Excerpt(offset, text[start : start + PREVIEW_CHARS])


def _match_offset(query: Query, text: str) -> int:
    if (place := _typed_place(query.text, text)) is not None:
        return place
    # Chinese has no case, so this spares folding the text.
    words = query.words.values()
    if not any(map(WORD.match, words)) and (present := {word for word in words if word in text}):
        return _densest_place(present, text)
    folded = fold(text)
    return _stored_offset(text, folded, _folded_place(query, folded))


def _folded_place(query: Query, folded: str) -> int:
    typed = fold(query.text)
    if (place := _typed_place(typed, folded)) is not None:
        return place
    if typed in folded:
        return folded.index(typed)
    beginnings = {form for word in query.words.values() for form in _beginnings(word)}
    for needles in (beginnings, {unit.text for unit in query.units if unit.is_topical}):
        if present := {needle for needle in needles if needle in folded}:
            return _densest_place(present, folded)
    return 0


def _typed_place(typed: str, text: str) -> int | None:
    """The first place, if possible where the last word ends too: "step 1" before "step 10"."""
    first = None
    for place in _places(typed, text):
        if not _splits_word(text, place + len(typed)):
            return place
        first = place if first is None else first
    return first


def _splits_word(text: str, at: int) -> bool:
    return bool(at and WORD.match(text[at - 1]) and WORD.match(text[at : at + 1]))


def _beginnings(word: str) -> list[str]:
    """How the forms of an English word begin. A stem may end in a letter of its own: "happi"."""
    root = stem(word)
    is_bent = not word.startswith(root) or (root != word and root.endswith("i"))
    return [root[:-1] if is_bent else root, *FORMS_OF.get(root, ())]


def _densest_place(needles: set[str], text: str) -> int:
    """Of the places of the rarest needles, the one with the most others close behind."""
    counts = {needle: text.count(needle) for needle in needles}
    rarest = sorted(counts, key=lambda needle: (counts[needle], needle))
    places = islice((at for needle in rarest for at in _places(needle, text)), _MAX_PLACES)

    def worth(place: int) -> float:
        window = text[place : place + _REACH]
        return sum(1 + 1 / counts[needle] for needle in rarest if needle in window)

    return max(sorted(places), key=worth, default=text.index(rarest[0]))


def _places(needle: str, text: str) -> Iterator[int]:
    """Where `needle` begins, except inside a word: "art" is not in "start"."""
    at = text.find(needle)
    while at >= 0:
        if not _splits_word(text, at):
            yield at
        at = text.find(needle, at + 1)


def _stored_offset(text: str, folded: str, folded_offset: int) -> int:
    """Folding changes lengths: "ß" becomes "ss", and an accent may go."""
    there = fold(text[folded_offset : folded_offset + _REACH])
    if there and folded.startswith(there, folded_offset):
        return folded_offset
    start, end = 0, len(text)
    while end - start > 1:
        middle = (start + end) // 2
        length = len(fold(text[start:middle]))
        if length <= folded_offset:
            start, folded_offset = middle, folded_offset - length
        else:
            end = middle
    return start
