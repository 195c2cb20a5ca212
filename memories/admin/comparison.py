"""Two texts side by side, a page at a time."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from rapidfuzz.distance import Indel, Levenshtein

ROWS_PER_PAGE = 200
CONTEXT_ROWS = 3
# Below this likeness, marking the words that two rows share would only be noise.
_RELATED = 0.3
# Lining up two texts costs their length times their edits. Past this, they count as unrelated.
_MAX_WORK = 1_000_000_000

# A row is a line. A long line is cut where a sentence ends, so that an edit early in it does not
# shift every later cut.
_ROW = re.compile(
    r"[^\r\n]{0,300}+(?:\r\n|\r|\n|\Z)"
    r"|[^\r\n]{3}[^\r\n。！？.!?]{0,300}+[。！？.!?]"
    r"|[^\r\n]{1,300}"
)
_WORD = re.compile(r"[A-Za-z]+|\d+|\r\n|.", re.DOTALL)
_VISIBLE = str.maketrans({"\r": "␍", "\n": "↵"})


class Block(NamedTuple):
    """A run of items on each side, which are the same or which replace one another."""

    same: bool
    old: range
    new: range


class Row(NamedTuple):
    """A line number is None where that side has no row, and blank where a line continues."""

    same: bool = True
    old_line: str | None = None
    old: str = ""
    new_line: str | None = None
    new: str = ""
    folded: int = 0


class Comparison(NamedTuple):
    rows: list[Row]
    changes: int
    page: int
    pages: int


def compare(old: str, new: str, page: int = 1) -> Comparison:
    left, right = _Side(old), _Side(new)
    blocks = align(left.rows, right.rows)
    changes = sum(not block.same for block in blocks)
    shown = list(_without_distant_context(blocks)) if changes else []
    heights = [1 if isinstance(part, int) else max(len(part.old), len(part.new)) for part in shown]
    pages = max(1, -(-sum(heights) // ROWS_PER_PAGE))
    page = min(max(page, 1), pages)

    rows: list[Row] = []
    skip = (page - 1) * ROWS_PER_PAGE
    for part, height in zip(shown, heights, strict=True):
        for offset in range(skip, min(height, skip + ROWS_PER_PAGE - len(rows))):
            rows.append(
                Row(folded=part) if isinstance(part, int) else _row(part, offset, left, right)
            )
        skip = max(skip - height, 0)
    return Comparison(rows, changes, page, pages)


def marked(old: str, new: str, *, line_ends: bool = False) -> tuple[SafeString, SafeString]:
    """Two short texts as HTML, with what only one of them has in <del> and <ins>."""
    words = _WORD.findall(old), _WORD.findall(new)
    if Indel.normalized_similarity(*words) < _RELATED:
        return escape(old), escape(new)
    removed: list[str] = []
    added: list[str] = []
    for block in align(*words):
        for html, side, span, tag in (
            (removed, words[0], block.old, "del"),
            (added, words[1], block.new, "ins"),
        ):
            text = "".join(side[span.start : span.stop])
            if block.same or not text:
                html.append(escape(text))
            else:
                shown = text.translate(_VISIBLE) if line_ends else text
                html.append(format_html("<{0}>{1}</{0}>", tag, shown))
    return mark_safe("".join(removed)), mark_safe("".join(added))  # noqa: S308


def align(old: list[str], new: list[str]) -> list[Block]:
    """Blocks that cover both sequences in order, and are same and different in turn."""
    most_edits = _MAX_WORK // max(len(old), len(new), 1)
    edits = Levenshtein.distance(old, new, score_cutoff=most_edits)
    if edits > most_edits:
        return [Block(False, range(len(old)), range(len(new)))]
    blocks = []
    steps = Levenshtein.opcodes(old, new, score_hint=edits)
    for same, run in groupby(steps, key=lambda step: step.tag == "equal"):
        first, *rest = run
        last = rest[-1] if rest else first
        left, right = range(first.src_start, last.src_end), range(first.dest_start, last.dest_end)
        blocks.append(Block(same, left, right))
    return blocks


class _Side:
    """One text as rows. It numbers them on request, which must come in order."""

    def __init__(self, text: str) -> None:
        self.rows: list[str] = _ROW.findall(text)[:-1]
        self._counted, self._line = 0, 1

    def at(self, span: range, offset: int) -> tuple[str | None, str]:
        if offset >= len(span):
            return None, ""
        index = span[offset]
        passed = "".join(self.rows[self._counted : index])
        self._line += passed.count("\n") + passed.count("\r") - passed.count("\r\n")
        self._counted = index
        starts_line = index == 0 or self.rows[index - 1].endswith(("\r", "\n"))
        return str(self._line) if starts_line else "", self.rows[index]


def _without_distant_context(blocks: list[Block]) -> Iterator[Block | int]:
    """The blocks, with a count in place of the same rows that are far from any change."""
    for position, block in enumerate(blocks):
        after_change = CONTEXT_ROWS if position else 0
        before_change = CONTEXT_ROWS if position < len(blocks) - 1 else 0
        hidden = len(block.old) - after_change - before_change
        if block.same and hidden > CONTEXT_ROWS:
            rest = after_change + hidden
            yield Block(True, block.old[:after_change], block.new[:after_change])
            yield hidden
            yield Block(True, block.old[rest:], block.new[rest:])
        else:
            yield block


def _row(block: Block, offset: int, left: _Side, right: _Side) -> Row:
    (old_line, old), (new_line, new) = left.at(block.old, offset), right.at(block.new, offset)
    same = old == new
    if not same and old and new:
        old, new = marked(old, new, line_ends=True)
    return Row(same, old_line, old, new_line, new)
