"""Reading a query: which terms to look up, and how much each counts."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from memories.search import meaning, terms, vocabulary
from memories.text import UNSTORABLE

if TYPE_CHECKING:
    from memories.search.meaning.matrix import Similarities

MAX_QUERY_CHARS = 500
# Up to this length, Chinese with a function word in it may still be one word, such as 目的地.
_MAX_WORD_UNITS = 4

# What a term counts for beside a word, which counts 1.
CHARACTER = 0.5  # one character of a longer Chinese word
PHRASE = 0.5  # two words side by side
GLUE = 0.15  # a Chinese character with the function word beside it

_UNSPACED = re.compile(f"[{terms.UNSPACED}]")
# Two characters typed on their own are a word, even 目的 or 吉他: the group keeps them whole.
_CHINESE_FILLER = re.compile(
    rf"(?<!\S)(?P<word>[{terms.UNSPACED}]{{2}})(?!\S)"
    rf"|{vocabulary.any_of(vocabulary.CHINESE_FUNCTION_WORDS)}"
)


class Unit(NamedTuple):
    text: str
    term: str
    is_character: bool
    is_topical: bool
    is_filler: bool
    follows_space: bool


@dataclass(frozen=True)
class Query:
    text: str
    literal: str
    units: list[Unit]
    # Terms that a text holds if it holds the query as typed.
    typed: frozenset[str]
    # English words and pairs of Chinese characters, each with the units that it was made from.
    words: dict[str, str]
    # Terms that add to the score of an entry, each with its weight.
    clues: dict[str, float]

    @cached_property
    def similarities(self) -> "Similarities | None":
        """None without the search model, or without letters: to it, any numbers are alike."""
        has_letters = any(map(str.isalpha, self.literal))
        return meaning.similarities(self.text) if has_letters else None

    @property
    def is_sentence(self) -> bool:
        return any(unit.is_filler for unit in self.units) or self.text.endswith(("?", "？"))

    @property
    def is_one_keyword(self) -> bool:
        is_word = len(self.units) <= _MAX_WORD_UNITS or not self.is_sentence
        return (is_word or not self.has_characters) and len(self.text.split()) == 1

    @property
    def has_characters(self) -> bool:
        return any(unit.is_character for unit in self.units)


def parse(text: str) -> Query:
    text = UNSTORABLE.sub(" ", text.strip()[:MAX_QUERY_CHARS]).strip()
    units = _units(terms.fold(text))
    pairs = [first.term + second.term for first, second in pairwise(units)]
    typed = {*(pairs or (unit.term for unit in units)), *terms.spellings(u.text for u in units)}
    words, clues = _weigh(units)
    return Query(text, terms.literal_form(text), units, frozenset(typed), words, clues)


def _units(folded: str) -> list[Unit]:
    spans = (found.span() for found in _CHINESE_FILLER.finditer(folded) if not found.lastgroup)
    chinese_filler = {at for span in spans for at in range(*span)}
    units = []
    for found in terms.UNIT.finditer(folded):
        text, at = found[0], found.start()
        is_filler = at in chinese_filler or text in vocabulary.ENGLISH_FUNCTION_WORDS
        units.append(
            Unit(
                text,
                terms.term_of(text),
                is_character=bool(_UNSPACED.match(text)),
                is_topical=text[0].isalnum() and not is_filler,
                is_filler=is_filler,
                follows_space=folded[at - 1 : at].isspace(),
            )
        )
    return units


def _weigh(units: list[Unit]) -> tuple[dict[str, str], dict[str, float]]:
    words, clues, paired = {}, {}, set()
    for at, (first, second) in enumerate(pairwise(units)):
        pair = first.term + second.term
        joined = first.is_character and second.is_character and not second.follows_space
        if first.is_topical and second.is_topical:
            if joined:
                words[pair] = first.text + second.text
                paired |= {at, at + 1}
            else:
                clues[pair] = PHRASE
        elif joined and (first.is_topical or second.is_topical):
            clues[pair] = GLUE
    for at, unit in enumerate(units):
        if at in paired:
            clues[unit.term] = CHARACTER
        elif unit.is_topical:
            words[unit.term] = unit.text
    return words, {term: weight for term, weight in clues.items() if term not in words}
