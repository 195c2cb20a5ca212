"""Lining up two sequences, in a time that stays small however long or unlike they are."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein, Postfix, Prefix

# An exact alignment costs the product of the two lengths, or the length times the edits.
_MAX_CELLS = 25_000_000
_FEW_EDITS = 250


class Block(NamedTuple):
    """A run of items on each side, which are the same or which replace one another."""

    same: bool
    old: range
    new: range


def align(old: list[str], new: list[str]) -> list[Block]:
    """Blocks that cover both sequences in order, and are same and different in turn."""
    codes: dict[str, int] = {item: code for code, item in enumerate({*old, *new})}
    runs = _equal_runs([*map(codes.__getitem__, old)], [*map(codes.__getitem__, new)])
    blocks: list[Block] = []
    left = right = 0
    for i, j, size in [*(run for run in runs if run[2]), (len(old), len(new), 0)]:
        if (i, j) != (left, right):
            blocks.append(Block(False, range(left, i), range(right, j)))
        left, right = i + size, j + size
        if size and blocks and blocks[-1].same:
            earlier = blocks.pop()
            i, j = earlier.old.start, earlier.new.start
        if size:
            blocks.append(Block(True, range(i, left), range(j, right)))
    return blocks


def _equal_runs(
    old: list[int], new: list[int], i: int = 0, j: int = 0, *, split: bool = True
) -> Iterator[tuple[int, int, int]]:
    """Each run is its start in `old` plus `i`, its start in `new` plus `j`, and its length."""
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    yield i, j, head
    old, new, i, j = old[head : len(old) - tail], new[head : len(new) - tail], i + head, j + head
    if len(old) * len(new) <= _MAX_CELLS:
        runs = Indel.editops(old, new).as_matching_blocks()
        yield from ((i + run.a, j + run.b, run.size) for run in runs)
    elif Levenshtein.distance(old, new, score_cutoff=_FEW_EDITS) <= _FEW_EDITS:
        runs = Levenshtein.editops(old, new, score_hint=_FEW_EDITS).as_matching_blocks()
        yield from ((i + run.a, j + run.b, run.size) for run in runs)
    elif split:
        yield from _runs_between_anchors(old, new, i, j)
    yield i + len(old), j + len(new), tail


def _runs_between_anchors(
    old: list[int], new: list[int], i: int, j: int
) -> Iterator[tuple[int, int, int]]:
    if not (anchors := _anchors(old, new)):
        return
    left = right = 0
    for a, b in [*anchors, (len(old), len(new))]:
        # Short stretches are aligned together: one call for each line would take seconds.
        if a - left > _FEW_EDITS or b - right > _FEW_EDITS or a == len(old):
            yield from _equal_runs(old[left:a], new[right:b], i + left, j + right, split=False)
            left, right = a, b


def _anchors(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """The longest chain of items that occur once on each side, in the same order on both."""
    in_old, in_new = Counter(old), Counter(new)
    places = {item: b for b, item in enumerate(new) if in_new[item] == 1 and in_old[item] == 1}
    pairs = [(a, places[item]) for a, item in enumerate(old) if item in places]
    ends: list[int] = []
    lengths = []
    for _a, b in pairs:
        length = bisect_left(ends, b)
        ends[length : length + 1] = [b]
        lengths.append(length)
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]
