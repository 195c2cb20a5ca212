"""A text as a page shows it: one part at a time, as Markdown that runs and loads nothing."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import east_asian_width

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

# Rendering all of a 1.5 MB text would take many seconds.
PART_CHARS = 12_000

_FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})(.*)", re.MULTILINE)


def _emphasis_in_chinese(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space beside stars that touch punctuation, and Chinese has no spaces."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    neighbours = (state.src[start - 1 : start] + state.src[state.pos : state.pos + 1]).strip()
    wide = any(east_asian_width(char) in "WF" for char in neighbours)
    if state.src.startswith("**", start) and len(neighbours) == 2 and wide:
        for star in state.delimiters[known:]:
            star.open = star.close = True
    return True


def _image_as_link(_renderer: object, tokens: Sequence[Token], index: int, *_rest: object) -> str:
    address = tokens[index].attrs["src"]
    return format_html('<a href="{}">{}</a>', address, tokens[index].content or address)


# This preset escapes raw HTML.
_markdown = MarkdownIt("js-default", {"breaks": True, "maxNesting": 20})
_markdown.inline.ruler.at("emphasis", _emphasis_in_chinese)
_markdown.add_render_rule("image", _image_as_link)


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
