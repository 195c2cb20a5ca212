"""Telling prose from code, to the character."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from memories.markdown.code import fences

# How a searched answer points to one of its sources.
CITATION_MARK = re.compile(r"\[(?P<kind>citation|reference):(?P<index>\d{1,4})\]")

_BLOCK_START = re.compile(r"\n[ \t>\r]*+(?:\n|[-+*] |\d{1,9}[.)] |#{1,6} )")
_BACKTICKS = re.compile("`+")
_ESCAPE_OR_BACKTICKS = re.compile(r"\\[\\`]|`+")


class Prose:
    """Tells which positions are outside code. Ask in rising order."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._blocks = _blocks(text)
        self._end = self._cursor = 0
        self._runs: dict[int, deque[int]] = {}

    def holds(self, position: int) -> bool:
        while position >= self._end:
            self._enter(*next(self._blocks, (len(self.text), len(self.text) + 1)))
        while self._cursor <= position:
            mark = _ESCAPE_OR_BACKTICKS.search(self.text, self._cursor, position)
            if mark is None:
                self._cursor = position
                return True
            self._cursor = self._past(mark)
        return False

    def skip_to(self, position: int) -> None:
        """Let no backtick before `position` open a code span."""
        self._cursor = max(self._cursor, position)

    def _enter(self, start: int, end: int) -> None:
        self._end = end
        self.skip_to(start)
        self._runs = defaultdict(deque)
        for run in _BACKTICKS.finditer(self.text, start, end):
            self._runs[len(run[0])].append(run.end())

    def _past(self, mark: re.Match[str]) -> int:
        """The end of the code span that `mark` opens, or of `mark` if it opens none."""
        if mark[0].startswith("\\"):
            return mark.end()
        closers = self._runs[len(mark[0])]
        while closers and closers[0] <= mark.end():
            closers.popleft()
        return closers[0] if closers else mark.end()


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Paragraphs, list items and the like: a code span never leaves its block."""
    for start, end in _between_fences(text):
        for boundary in _BLOCK_START.finditer(text, start, end):
            yield start, boundary.start()
            start = boundary.start()
        yield start, end


def _between_fences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for fence in fences(text):
        yield start, fence.start
        start = fence.end
    yield start, len(text)
