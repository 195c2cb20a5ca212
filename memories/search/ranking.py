"""Which entries a query finds, and in what order."""

import re
from itertools import takewhile

from memories.search import literal, terms
from memories.search.backends import Terms
from memories.search.indexing import SIZE_BITS, SIZE_MASK
from memories.search.lookup import Lookup
from memories.search.query import Query
from memories.search.scoring import Evidence, best_first, hints_of
from memories.selections import Members

# Partial matches fill the list to this length. Beyond it they must rival the best.
_PAGE = 10
_RIVAL = 0.6
_MAX_FRAGMENTS = 4
# Memories written one after another tend to share a topic, which only one of them may name.
_NEIGHBOUR = 0.3
_ALL_CHINESE = re.compile(r"[\u4e00-\u9fff\s]+")


def search(query: Query, members: Members) -> list[int]:
    """Entry ids, best first. The order depends only on the query and on what the entries say."""
    lookup = Lookup(members)
    found = _whole_matches(query, lookup)
    if len(found) >= _PAGE or (found and query.is_one_keyword):
        return found

    evidence = Evidence(lookup, query.words, hints_of(query))
    partial = _partial_matches(query, evidence)
    if not found and _may_lie_inside_words(query, evidence, has_partial=bool(partial)):
        found = literal.scan(query.text, members)
    if not found:
        # Part of an identifier or a path is another identifier or path.
        return [] if query.is_one_keyword and not query.has_characters else partial
    return list(dict.fromkeys(found + partial))[: max(_PAGE, len(found))]


def _whole_matches(query: Query, lookup: Lookup) -> list[int]:
    """The name itself; names, then texts, that hold the query as typed, then all its words."""
    rows = lookup.rows([[terms.whole_name(query.text)], *_in_names_then_texts(query.typed)])
    # The words of one Chinese keyword are only what is left when function words are cut from it.
    if query.words.keys() != query.typed and not (query.is_one_keyword and query.has_characters):
        named, holding = lookup.rows(_in_names_then_texts(query.words)) if query.words else ([], [])
        rows = [*rows[:2], named, *rows[2:], holding]
    ordered = (row >> SIZE_BITS for tier in rows for row in _shortest_then_newest(tier))
    return list(dict.fromkeys(ordered))


def _in_names_then_texts(wanted: Terms) -> list[Terms]:
    return [[terms.in_name(term) for term in wanted], wanted] if wanted else []


def _shortest_then_newest(rows: list[int]) -> list[int]:
    return sorted(sorted(rows, reverse=True), key=SIZE_MASK.__and__)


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


def _may_lie_inside_words(query: Query, evidence: Evidence, *, has_partial: bool) -> bool:
    """The index holds whole words, so only a scan finds "gres" in "postgresql"."""
    if _ALL_CHINESE.fullmatch(query.text):
        return False
    if not has_partial:
        return True
    ends = [unit for unit in (query.units[0], query.units[-1]) if not unit.is_character]
    is_short = len(query.text.split()) <= _MAX_FRAGMENTS
    return is_short and any(evidence.holders.get(unit.term) == [] for unit in ends)
