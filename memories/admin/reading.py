"""A text as a page shows it: one part at a time, as Markdown that runs and loads nothing."""

import re
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

# Rendering all of a 1.5 MB text would take many seconds.
PART_CHARS = 12_000

_FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})(.*)", re.MULTILINE)
# This preset escapes raw HTML. With images off, ![a](b) is left as a link.
_markdown = MarkdownIt("js-default", {"breaks": True, "maxNesting": 20}).disable("image")


class Part(NamedTuple):
    source: str
    html: SafeString
    page: int
    pages: int


def text_part(text: str, page: int = 1) -> Part:
    cuts = _cuts(text)
    pages = len(cuts) - 1
    page = min(max(page, 1), pages)
    start, end = cuts[page - 1], cuts[page]
    html = _markdown.render(_open_fence(text, start) + text[start:end])
    return Part(text[start:end], mark_safe(html), page, pages)  # noqa: S308


def _cuts(text: str) -> list[int]:
    """Where parts begin and end: between paragraphs if possible, else between lines."""
    cuts = [0]
    while (limit := cuts[-1] + PART_CHARS) < len(text):
        gaps = ("\n\n", "\n\r\n", "\n")
        found = ((text.rfind(gap, limit - PART_CHARS // 2, limit), len(gap)) for gap in gaps)
        cuts.append(next((at + size for at, size in found if at >= 0), limit))
    return [*cuts, len(text)]


def _open_fence(text: str, end: int) -> str:
    """The line that reopens a code block which a cut at `end` has split."""
    opened = ""
    for fence, rest in _FENCE.findall(text, 0, end):
        if not opened:
            is_inline_code = fence[0] == "`" and "`" in rest
            opened = "" if is_inline_code else fence
        elif fence.startswith(opened) and not rest.strip():
            opened = ""
    return opened and f"{opened}\n"
