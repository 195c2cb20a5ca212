"""Where in a text a query matches."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from memories.markdown import summary
from memories.search.query import Query
from memories.search.terms import WORD, fold, stem
from memories.search.vocabulary import FORMS_OF
from memories.text import PREVIEW_CHARS

# How much of a preview comes before its match.
_LEAD = 20
_REACH = PREVIEW_CHARS - _LEAD
# The words of a question tend to be spread over the paragraph that answers it.
_SURROUNDINGS = 200
_MAX_PLACES, _MAX_TRIED = 30, 1000
_MAX_KEPT_CHARS = 50_000

# The same long answers match again and again while a message or a search is being typed.
_fold_and_keep = lru_cache(64)(fold)


class Match(NamedTuple):
    offset: int
    preview: str


class Place(NamedTuple):
    offset: int = 0
    # The share of the query's words that stand around it.
    cover: float = 0


def match_at(place: Place, query: Query, text: str) -> Match:
    if not place.offset:
        return Match(0, summary(text) if not place.cover else text[:PREVIEW_CHARS])
    lead = min(_LEAD, max(0, PREVIEW_CHARS - len(query.text)))
    start = max(0, min(place.offset - lead, len(text) - PREVIEW_CHARS))
    return Match(place.offset, text[start : start + PREVIEW_CHARS])


def best_place(query: Query, text: str) -> Place:
    """The start of the text, if it has none of the query."""
    if (offset := _typed_offset(query.text, text)) is not None:
        return Place(offset, 1)
    # Chinese has no case, so this spares folding the text.
    words = set(query.words.values())
    if not any(map(WORD.match, words)) and (place := _densest_place(words, text)):
        return place
    folded = _fold_and_keep(text) if len(text) <= _MAX_KEPT_CHARS else fold(text)
    place = _folded_place(query, folded)
    return place._replace(offset=_stored_offset(text, folded, place.offset))


def spans(query: Query, text: str) -> list[tuple[int, int]]:
    """What to mark in a short text: the query as typed, or failing that its words."""
    folds = list(map(fold, text))
    stored = [at for at, piece in enumerate(folds) for _character in piece]
    folded, typed = "".join(folds), fold(query.text)
    if typed and typed in folded:
        found = [(at, at + len(typed)) for at in _occurrences(typed, folded)]
    else:
        found = [(at, at + len(one)) for one in _needles(query) for at in _places(one, folded)]
    merged: list[tuple[int, int]] = []
    for start, end in sorted((stored[start], stored[end - 1] + 1) for start, end in found):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def _folded_place(query: Query, folded: str) -> Place:
    typed = fold(query.text)
    if (offset := _typed_offset(typed, folded)) is not None:
        return Place(offset, 1)
    if typed in folded:
        return Place(folded.index(typed), 1)
    if place := _densest_place(_needles(query), folded):
        return place
    place = _densest_place({unit.text for unit in query.units if unit.is_topical}, folded)
    return Place(place.offset) if place else Place()


def _typed_offset(typed: str, text: str) -> int | None:
    """The first place, if possible where the last word ends too: "step 1" before "step 10"."""
    first = None
    for place in _places(typed, text):
        if not _splits_word(text, place + len(typed)):
            return place
        first = place if first is None else first
    return first


def _splits_word(text: str, at: int) -> bool:
    return bool(at and WORD.match(text[at - 1]) and WORD.match(text[at : at + 1]))


def _needles(query: Query) -> set[str]:
    return {form for word in query.words.values() for form in _beginnings(word)}


def _beginnings(word: str) -> list[str]:
    """How the forms of an English word begin. A stem may end in a letter of its own: "happi"."""
    root = stem(word)
    is_bent = not word.startswith(root) or (root != word and root.endswith("i"))
    return [root[:-1] if is_bent else root, *FORMS_OF.get(root, ())]


def _densest_place(needles: set[str], text: str) -> Place | None:
    """Of the places of the rarest needles, the one with the most others behind and around it."""
    counts = {needle: count for needle in needles if (count := text.count(needle))}
    if not counts:
        return None
    rarest = sorted(counts, key=lambda needle: (counts[needle], needle))
    worth = {one: math.log(2 + len(text) / _SURROUNDINGS / counts[one]) for one in rarest}
    places = islice((at for needle in rarest for at in _places(needle, text)), _MAX_PLACES)

    def around(at: int) -> list[str]:
        window = text[max(0, at - _SURROUNDINGS) : at + _SURROUNDINGS]
        return [needle for needle in rarest if needle in window]

    def density(at: int) -> float:
        behind = text[at : at + _REACH]
        return sum(worth[needle] * (1 + (needle in behind)) for needle in around(at))

    best = max(sorted(places), key=density, default=text.index(rarest[0]))
    return Place(best, len(around(best)) / len(needles))


def _places(needle: str, text: str) -> Iterator[int]:
    """Where `needle` begins, except inside a word: "art" is not in "start"."""
    return (at for at in _occurrences(needle, text) if not _splits_word(text, at))


def _occurrences(needle: str, text: str) -> Iterator[int]:
    at = -1
    for _tried in range(_MAX_TRIED):
        if (at := text.find(needle, at + 1)) < 0:
            return
        yield at


def _stored_offset(text: str, folded: str, folded_offset: int) -> int:
    """Folding changes lengths: "ß" becomes "ss", and an accent may go."""
    there = fold(text[folded_offset : folded_offset + _REACH])
    if not folded_offset or (there and folded.startswith(there, folded_offset)):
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
