"""Turning text into the terms that the index holds.

Text is a row of units: a word, a Chinese character or a symbol. Its terms are its units and each
pair of neighbours, so Chinese needs no dictionary, and a phrase is found by its pairs.
A change here needs a migration that empties the index and its position, so that it is rebuilt.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import add

from snowballstemmer.english_stemmer import EnglishStemmer

from memories.search.vocabulary import IRREGULAR_FORMS
from memories.text import digest_of

# Scripts that are written without spaces: Chinese characters and kana.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
# The ending keeps C++ and C# apart from C. A longer run of letters counts as several words.
_LETTER = rf"[^\W_{UNSPACED}]"
WORD = re.compile(rf"{_LETTER}{{1,64}}(?:\+\+|#(?!{_LETTER}))?")
UNIT = re.compile(rf"[{UNSPACED}]|{WORD.pattern}|\S")

# Marks that `fold` never leaves in a text, so that no text can imitate a marked term.
_STEM, _SPELLING, _IN_NAME, _OPENING, _ONLY_HINTED, _STAMP = "¹²³ºª¼"
# A text tends to begin with its subject or its heading.
_OPENING_UNITS = 8
# Accents and variation selectors.
_ORNAMENT = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")
_PLAIN_MARKS = str.maketrans("‘’ʼ“”‐‑–−", "'''\"\"----")
_MAX_FOLDS_KEPT = 2**16
_HUMP = re.compile("[a-z][A-Z0-9]|[0-9][A-Za-z]|[A-Z](?:[0-9]|[A-Z][a-z])")
_IDENTIFIER = re.compile("[A-Za-z0-9]{3,}")
_IDENTIFIER_PART = re.compile("[A-Z]{2,64}(?![a-z])|[A-Z]?[a-z]{2,64}|[0-9]{2,64}")
# A long text is read a slice at a time, since working on it takes up to thirty times its size.
_SLICE_CHARS = 20_000
_SLICE = re.compile(
    rf".{{1,{_SLICE_CHARS}}}(?:[^\W{UNSPACED}]|[\u0300-\u036f+#]){{0,1000}}", re.DOTALL
)


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = unicodedata.normalize("NFKD", chr(code)).casefold().translate(_PLAIN_MARKS)
        invisible = unicodedata.category(chr(code)) == "Cf"
        folded = "" if invisible else _ORNAMENT.sub("", folded)
        if len(self) < _MAX_FOLDS_KEPT:
            self[code] = folded
        return folded


_folds = _Folds()


def fold(text: str) -> str:
    """Drop the differences of case, width, accent and quotation mark, and invisible characters.

    One character at a time, so that any part of a text folds to a part of its fold. Normalising
    the whole would also take quadratic time over a run of combining marks.
    """
    return text.translate(_folds)


def literal_form(text: str) -> str:
    """What is compared to tell whether a text holds a query as typed."""
    return " ".join(fold(text).split())


@lru_cache(maxsize=2**15)
def stem(word: str) -> str:
    if not (word.isascii() and word.isalpha()):
        return word
    # A stemmer keeps its word as state, so threads cannot share one.
    stemmed: str = EnglishStemmer().stemWord(IRREGULAR_FORMS.get(word, word))
    return stemmed


@lru_cache(maxsize=2**15)
def term_of(unit: str) -> str:
    return stem(unit) + _STEM if WORD.match(unit) else unit


def spellings(units: Iterable[str]) -> set[str]:
    """Terms for the words that stemming changes, so that the form typed can rank first."""
    return {unit + _SPELLING for unit in units if len(unit) > 1 and term_of(unit)[:-1] != unit}


def in_name(term: str) -> str:
    return _IN_NAME + term


def in_opening(term: str) -> str:
    return _OPENING + term


def only_hinted(term: str) -> str:
    return _ONLY_HINTED + term


def stamp(*parts: object) -> str:
    """A term by which to tell that the index holds an entry as it is now."""
    return _STAMP + digest_of(*map(str, parts))[:16]


def is_spelled_in(term: str, folded: str) -> bool:
    """A quick guess at whether a text has a term."""
    return term.rstrip(_STEM + _SPELLING) in folded


def entry_terms(name: str, text: str, hints: str) -> set[str]:
    terms = text_terms(text)
    opening = [term_of(unit) for unit in UNIT.findall(fold(text[:80]))[:_OPENING_UNITS]]
    terms.update(map(in_opening, [*opening, *map(add, opening, opening[1:])]))
    named = text_terms(name)
    hinted = text_terms(hints) - terms - named
    return terms.union(named, map(in_name, named), hinted, map(only_hinted, hinted))


def text_terms(text: str) -> set[str]:
    terms: set[str] = set()
    last: list[str] = []
    for piece in _SLICE.finditer(text):
        units = UNIT.findall(fold(piece[0]))
        row = [*last, *map(term_of, units)]
        distinct = set(units)
        terms.update(row, map(add, row, row[1:]), spellings(distinct))
        terms.update(_identifier_terms(piece[0]), _terms_around_endings(distinct))
        last = row[-1:]
    return terms


def _identifier_terms(text: str) -> set[str]:
    """The words inside `getUserById` or `utf16`."""
    identifiers = filter(_HUMP.search, set(_IDENTIFIER.findall(text)))
    return {term_of(part.lower()) for part in _IDENTIFIER_PART.findall(" ".join(identifiers))}


def _terms_around_endings(units: set[str]) -> Iterator[str]:
    """`Notepad++` and `#topic#` hold a word and symbols. In `C++`, the letter is not a word."""
    for unit in units:
        if unit[-1] in "+#" and (word := unit.rstrip("+#")):
            yield from (unit[-1], unit[len(word) :])
            if len(word) > 1:
                yield from (term_of(word), *spellings([word]))
