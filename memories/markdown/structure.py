"""Cutting a text where its structure allows: sections, passages, pages and the summary."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice, pairwise
from operator import attrgetter
from typing import NamedTuple

from memories.markdown.code import Fence, fences
from memories.text import MAX_NAME_CHARS, PREVIEW_CHARS

# A passage aims at the usual length, and goes to the longest to keep a block whole.
_SHORTEST_PASSAGE, _USUAL_PASSAGE, _LONGEST_PASSAGE = 150, 500, 1000
MAX_SECTIONS = 2000
_SUMMARISED_CHARS = 10_000

_FRONT_MATTER = re.compile(
    r"\ufeff?---[ \t]*+\r?\n"
    # Without a property at its head, it is the text between two rules.
    r"(?=(?:#.*+\n)*+[\w\"'-][\w \"'.-]*+:)"
    r"(?:.*+\n){1,200}?---[ \t]*+(?:\r?\n|\Z)"
)
_MEMORY_TAG = re.compile(
    r'<(?:DSM|BDS):memory_write\b(?:"[^"\n]*+"|[^<>])*+'
    r"(?:(?<=/)>|>(?:[^<]|<(?!/?\w++:memory_write))*+</\w++:memory_write>)|</?dsmemory>",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"^(?:\ufeff? {0,3}(?P<hashes>#{1,6})[ \t]++(?P<title>\S.*)"
    # A paragraph of one line, underlined.
    r"|(?<![^\r\n]\n)(?<![^\n]\r\n)(?!\d++[.)] )"
    r"(?P<underlined>\w.*+)\n(?P<rule>=++|-++)[ \t\r]*+$)",
    re.MULTILINE,
)
_DECORATION = re.compile(r"\*\*|`|\s#++\s*+$|\[(?P<label>[^][]*+)\]\([^()]*+\)")
_TABLE_HEAD = re.compile(r"^(?=.*\|).*+\n(?=.*\|)(?=.*-)[ \t|:-]++\r?\n", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n(?:[ \t\r]*+\n)++")
_LINE_END = re.compile("\n")
# Where to cut a block that is too long, best first.
_WITHIN_BLOCKS = (_LINE_END, re.compile(r"[。！？；]|[.!?;] "), re.compile(r"[\s，、]"))


class Section(NamedTuple):
    """A heading and all that stands under it, its subsections included."""

    title: str
    level: int
    offset: int
    chars: int


class Passage(NamedTuple):
    offset: int
    chars: int
    # Outermost first.
    headings: tuple[str, ...]

    @property
    def end(self) -> int:
        return self.offset + self.chars

    def of(self, text: str) -> str:
        return text[self.offset : self.end]


class _Heading(NamedTuple):
    title: str
    level: int
    start: int
    end: int


class _Layout:
    def __init__(self, text: str) -> None:
        self.text = text
        self._fences = fences(text)
        self.headings = list(islice(self._headings(), MAX_SECTIONS))
        edges = (edge for fence in self._fences for edge in (fence.start, fence.end))
        self._edges = sorted({*edges, *(heading.start for heading in self.headings), len(text)})

    def fence_around(self, offset: int) -> Fence | None:
        before = bisect_left(self._fences, offset, key=attrgetter("start"))
        return (
            self._fences[before - 1] if before and offset < self._fences[before - 1].end else None
        )

    def block_starts(self, after: int, until: int) -> list[int]:
        """The end of the text counts as one."""
        gaps = (gap.end() for gap in _BLANK_LINES.finditer(self.text, after, until))
        edges = self._edges[bisect_right(self._edges, after) : bisect_right(self._edges, until)]
        return sorted({*edges, *(at for at in gaps if not self.fence_around(at))})

    def cuts_within_blocks(self, after: int, until: int) -> list[int]:
        for mark in _WITHIN_BLOCKS:
            if cuts := [found.end() for found in mark.finditer(self.text, after, until)]:
                return cuts
        return [until]

    def page_end(self, start: int, limit: int) -> int:
        end = start + limit
        if end >= len(self.text):
            return len(self.text)
        last = max(self.block_starts(start, end), default=start)
        # A block that the next page cannot hold whole either may as well begin on this one.
        if last > start + limit // 2 or (last > start and self.block_starts(last, last + limit)):
            return last
        if (line := self.text.rfind("\n", start, end)) >= 0:
            return line + 1
        return self.cuts_within_blocks(start + limit // 2, end)[-1]

    def passage_end(self, start: int, section_end: int) -> int:
        if section_end - start <= _USUAL_PASSAGE + _SHORTEST_PASSAGE:
            return section_end
        after, until = start + _SHORTEST_PASSAGE, min(start + _LONGEST_PASSAGE, section_end)
        cuts = self.block_starts(after, until) or self.cuts_within_blocks(after, until)
        return min(cuts, key=lambda cut: abs(cut - start - _USUAL_PASSAGE))

    def _headings(self) -> Iterator[_Heading]:
        for line in _HEADING.finditer(self.text, _body_start(self.text)):
            if not self.fence_around(line.start()):
                written = (line["title"] or line["underlined"])[:MAX_NAME_CHARS]
                title = _DECORATION.sub(r"\g<label>", written).strip()
                level = len(line["hashes"]) if line["hashes"] else 1 if "=" in line["rule"] else 2
                yield _Heading(title, level, line.start(), line.end())


def _body_start(text: str) -> int:
    front_matter = _FRONT_MATTER.match(text)
    return front_matter.end() if front_matter else 0


def outline(text: str) -> list[Section]:
    """The first `MAX_SECTIONS` headings outside code."""
    sections = []
    # By level, where the section in hand ends.
    ends = dict.fromkeys(range(1, 7), len(text))
    for title, level, start, _end in reversed(_Layout(text).headings):
        sections.append(Section(title, level, start, ends[level] - start))
        ends |= dict.fromkeys(range(level, 7), start)
    return sections[::-1]


def passages(text: str) -> list[Passage]:
    """They follow one another with no gap. A short text is one passage."""
    if len(text) <= _USUAL_PASSAGE:
        return [Passage(0, len(text), ())]
    layout = _Layout(text)
    parts = [*_parts(layout), (len(text), ())]
    found = []
    for (start, headings), (part_end, _next) in pairwise(parts):
        while start < part_end:
            end = layout.passage_end(start, part_end)
            found.append(Passage(start, end - start, headings))
            start = end
    return found


def _parts(layout: _Layout) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Where each run of text under one heading starts. A bare heading joins the one below it."""
    start = body = 0
    path: dict[int, str] = {}
    for heading in layout.headings:
        if layout.text[body : heading.start].strip():
            yield start, tuple(path.values())
            start = heading.start
        path = {level: title for level, title in path.items() if level < heading.level}
        path[heading.level], body = heading.title, heading.end
    yield start, tuple(path.values())


def passage_at(text: str, offset: int) -> Passage:
    every = passages(text)
    return every[bisect_right(every, offset, key=attrgetter("offset")) - 1]


def page_end(text: str, start: int, limit: int) -> int:
    """Where to end a page for reading: between blocks, or between the lines of a very long one."""
    return _Layout(text).page_end(start, limit)


def page_starts(text: str, limit: int) -> list[int]:
    layout, starts = _Layout(text), [0]
    while (end := layout.page_end(starts[-1], limit)) < len(text):
        starts.append(end)
    return starts


def reopening(text: str, offset: int) -> str:
    """What to draw before a page that starts inside a block: its fence, or its table's head."""
    layout = _Layout(text)
    if fence := layout.fence_around(offset):
        return f"{fence.opener}\n"
    block_start = max(layout.block_starts(0, offset), default=0)
    head = _TABLE_HEAD.search(text, block_start, offset)
    return head[0] if head else ""


def summary(text: str) -> str:
    """How a text begins, past its front matter and without memory tags."""
    beginning = text[:_SUMMARISED_CHARS]
    shown = _MEMORY_TAG.sub("", beginning[_body_start(beginning) :])
    return (beginning if shown == beginning else shown.strip() or beginning)[:PREVIEW_CHARS]
