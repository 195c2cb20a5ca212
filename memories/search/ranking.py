"""Which entries a query finds, and in what order."""

import re
from collections.abc import Iterable
from itertools import chain, takewhile

from memories.search import literal, terms
from memories.search.indexing import SIZE_BITS, SIZE_MASK
from memories.search.lookup import Lookup
from memories.search.query import Query
from memories.search.scoring import Evidence, best_first, hints_of
from memories.selections import Members

# Partial matches fill a list to this length. Beyond it they must score this share of the best.
_PAGE = 10
_RIVAL = 0.6
# Memories written one after another tend to share a topic, which only one of them may name.
_NEIGHBOUR = 0.3
# A text of 4 KB or more may hold all the words of a question without answering it.
_LONG_SIZE = 13
_MAX_FRAGMENTS = 4
_ALL_CHINESE = re.compile(r"[\u4e00-\u9fff\s]+")


def search(query: Query, members: Members) -> list[int]:
    """Entry ids, best first. The order does not depend on how far the index has come."""
    lookup = Lookup(members)
    whole, scattered = _whole_matches(query, lookup)
    if len(whole) >= _PAGE or (whole and query.is_one_keyword):
        return _unique(whole, scattered)

    evidence = Evidence(lookup, query.words, hints_of(query))
    if not whole and not any(map(evidence.holders.get, query.words)):
        evidence.admit_common(query.words)
    partial = _partial_matches(query, evidence)
    if not whole and _may_lie_inside_words(query, evidence, has_matches=bool(partial or scattered)):
        whole = literal.scan(query.text, members)
    if query.is_one_keyword and not query.has_characters:
        # Part of an identifier or a path is another identifier or path.
        return _unique(whole, scattered)
    if whole:
        partial = _unique(whole, partial)[:_PAGE]
    return _unique(whole, partial, scattered)


def _unique(*lists: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(chain(*lists)))


def _whole_matches(query: Query, lookup: Lookup) -> tuple[list[int], list[int]]:
    """Entries with the query as typed or all its words, names first.

    Apart from those: long texts over which the words of a question are merely scattered.
    """
    # The words of one Chinese keyword are only what is left when function words are cut from it.
    words = () if query.is_one_keyword and query.has_characters else query.words.keys()
    if words == query.typed:
        words = ()
    typed, worded, cut = lookup.rows([query.typed, words, query.core])
    # A name's terms are among its entry's, so a question seldom needs this second look.
    named, typed_in_name, worded_in_name = (
        lookup.rows([[terms.whole_name(query.text)], _in_name(query.typed), _in_name(words)])
        if typed or worded
        else ([], [], [])
    )
    scattered = []
    if query.is_sentence:
        scattered = [row for row in worded if row & SIZE_MASK >= _LONG_SIZE]
        worded = [row for row in worded if row & SIZE_MASK < _LONG_SIZE]
    # Without its function words, "vitamin D" is also the name "vitamin C".
    tiers = [named, typed_in_name, [] if query.is_sentence else worded_in_name, typed]
    whole = _unique(*map(_shortest_then_newest, tiers))
    if len(whole) < _PAGE:
        whole += literal.holding(query.text, _shortest_then_newest([*{*cut} - {*typed}]))
    rest = map(_shortest_then_newest, (worded_in_name, worded))
    return _unique(whole, *rest), _shortest_then_newest(scattered)


def _in_name(form: Iterable[str]) -> list[str]:
    return [terms.in_name(term) for term in form]


def _shortest_then_newest(rows: list[int]) -> list[int]:
    return [row >> SIZE_BITS for row in sorted(sorted(rows, reverse=True), key=SIZE_MASK.__and__)]


def _partial_matches(query: Query, evidence: Evidence) -> list[int]:
    own = evidence.scores(query, loosely=query.is_sentence)
    scores = dict(own)
    # The best lender comes last, so that its loan is the one that stands.
    for lender in reversed(best_first(own)[: 2 * _PAGE]):
        for neighbour in own.keys() & {lender - 1, lender + 1}:
            scores[neighbour] = own[neighbour] + _NEIGHBOUR * own[lender]
    ordered = best_first(scores)
    least = _RIVAL * max(scores.values(), default=0)
    return ordered[:_PAGE] + list(takewhile(lambda pk: scores[pk] >= least, ordered[_PAGE:]))


def _may_lie_inside_words(query: Query, evidence: Evidence, *, has_matches: bool) -> bool:
    """The index holds whole words, so only a scan finds "gres" in "postgresql"."""
    if _ALL_CHINESE.fullmatch(query.text):
        return False
    if not has_matches or (query.is_one_keyword and not query.has_characters):
        return True
    ends = [unit for unit in (query.units[0], query.units[-1]) if not unit.is_character]
    is_short = len(query.text.split()) <= _MAX_FRAGMENTS
    return is_short and any(evidence.holders.get(unit.term) == [] for unit in ends)
