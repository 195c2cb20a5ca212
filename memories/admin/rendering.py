"""Markdown as HTML that runs and loads nothing, and drops none of its text."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any
from unicodedata import east_asian_width

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

from memories import search
from memories.admin.formulas import formulas
from memories.markdown import CITATION_MARK, fences

# A list takes two levels.
_DEEPEST_LEVEL = 40
_LINE_END = re.compile(r"\r\n?|\n")
_LINK_DEFINITION = re.compile(r"\[[^\]]+\]:\s*<?https?://")


def render(
    text: str,
    *,
    here: int | None = None,
    question: str = "",
    sources: Sequence[Mapping[str, Any]] = (),
) -> SafeString:
    """The block that holds the offset `here` gets that id, and matches of `question` are marked."""
    env = {"question": question, "sources": {one["index"]: one for one in reversed(sources)}}
    tokens = _markdown.parse(_with_longer_outer_fences(text), env)
    if here is not None:
        _mark_block(tokens, line=len(_LINE_END.findall(text, 0, here)))
    html: str = _markdown.renderer.render(tokens, _markdown.options, env)
    return mark_safe(html)  # noqa: S308


def highlighted(text: str, question: str) -> SafeString:
    """Plain text as HTML, with what a search for `question` matches marked."""
    html, done = [], 0
    for start, end in search.highlights(question, text) if question else ():
        html.append(format_html("{}<mark>{}</mark>", text[done:start], text[start:end]))
        done = end
    return mark_safe("".join([*html, escape(text[done:])]))  # noqa: S308


def _with_longer_outer_fences(text: str) -> str:
    """Models nest fences of one length, which the parser would pair wrongly. No line moves."""
    for fence in reversed(fences(text)):
        block, marks = text[fence.start : fence.end], fence.opener[:3]
        if fence.closed and block.count(marks) > 2:
            before, _marks, after = block.replace(marks, marks * 3, 1).rpartition(marks)
            text = f"{text[: fence.start]}{before}{marks * 3}{after}{text[fence.end :]}"
    return text


def _mark_block(tokens: list[Token], line: int) -> None:
    drawn = [one for one in tokens if one.map and one.tag and not one.hidden]
    if begun := [one for one in drawn if one.map and one.map[0] <= line] or drawn[:1]:
        begun[-1].attrSet("id", "here")


def _too_deep(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Past its limit the parser would drop the rest of the text. This keeps it, as paragraphs."""
    return state.level >= _DEEPEST_LEVEL and rules_block.paragraph(state, first, end, silent)


def _link_definition(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """The parser would hide it, and with it any line such as "[INFO]: started"."""
    if not _LINK_DEFINITION.match(getLine(state, first)):
        return False
    defined = rules_block.reference(state, first, end, silent)
    if defined and not silent:
        state.push("paragraph_open", "p", 1).map = [first, state.line]
        state.push("text", "", 0).content = state.getLines(
            first, state.line, state.blkIndent, False
        )
        state.push("paragraph_close", "p", -1)
    return defined


def _whole_table(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A stray "|" gives a row more cells than the head has. They join its last, and are not cut."""
    known = len(state.tokens)
    if not rules_block.table(state, first, end, silent):
        return False
    rows = defaultdict(list)
    for token in state.tokens[known:]:
        if token.type == "inline" and token.map:
            rows[token.map[0]].append(token)
    for line, cells in rows.items():
        written = escapedSplit(getLine(state, line).strip().removeprefix("|").removesuffix("|"))
        if len(written) > len(cells):
            cells[-1].content = "|".join(written[len(cells) - 1 :]).strip()
    return True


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


def _citation(state: StateInline, silent: bool) -> bool:
    """A mark whose source was not kept stays as it is written."""
    found = CITATION_MARK.match(state.src, state.pos, state.posMax)
    if not found or int(found["index"]) not in state.env["sources"]:
        return False
    if not silent:
        state.push("citation", "a", 0).meta = state.env["sources"][int(found["index"])]
    state.pos = found.end()
    return True


def _render_citation(_renderer: object, tokens: Sequence[Token], index: int, *_rest: object) -> str:
    source = tokens[index].meta
    link = '<sup><a href="#source-{0}" title="{1}">[{0}]</a></sup>'
    return format_html(link, source["index"], source["title"])


def _image_as_link(_renderer: object, tokens: Sequence[Token], index: int, *_rest: object) -> str:
    address = tokens[index].attrs["src"]
    return format_html('<a href="{}">{}</a>', address, tokens[index].content or address)


def _cell_edge(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    """A cell's text gets a box of its own, since a cell itself takes no width from CSS."""
    tag = renderer.renderToken(tokens, index, *rest)
    return f"{tag}<div>" if tokens[index].nesting > 0 else f"</div>{tag}"


def _text_in(template: str) -> Any:
    def rule(renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: Any) -> str:
        token = tokens[index]
        return template.format(
            text=highlighted(token.content, env["question"]), id=renderer.renderAttrs(token)
        )

    return rule


# This preset escapes raw HTML.
_markdown = MarkdownIt("js-default", {"breaks": True, "maxNesting": _DEEPEST_LEVEL + 4})
_markdown.use(formulas)
_markdown.block.ruler.before("formula", "too_deep", _too_deep)
_markdown.block.ruler.at("reference", _link_definition)
_markdown.block.ruler.at("table", _whole_table, {"alt": ["paragraph", "reference"]})
_markdown.inline.ruler.at("emphasis", _emphasis_in_chinese)
_markdown.inline.ruler.before("link", "citation", _citation)
_markdown.add_render_rule("citation", _render_citation)
_markdown.add_render_rule("image", _image_as_link)
_markdown.add_render_rule("text", _text_in("{text}"))
_markdown.add_render_rule("code_inline", _text_in("<code>{text}</code>"))
_markdown.add_render_rule("fence", _text_in("<pre{id}><code>{text}</code></pre>\n"))
_markdown.add_render_rule("code_block", _text_in("<pre{id}><code>{text}</code></pre>\n"))
for _edge in ("th_open", "th_close", "td_open", "td_close"):
    _markdown.add_render_rule(_edge, _cell_edge)
