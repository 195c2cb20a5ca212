"""TeX formulas in Markdown, typeset as MathML, which browsers draw by themselves."""

import re
from collections.abc import Sequence
from html import unescape
from xml.etree.ElementTree import tostring

from django.utils.html import format_html
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_MAX_LINES = 60
_CLOSERS = {"\\[": "\\]", "$$": "$$"}
_INLINE = re.compile(
    r"\\\((?P<inline>.{1,2000}?)\\\)"
    # Without a sign of mathematics, these are escaped brackets.
    r"|\\\[(?P<bracketed>(?=\s|[^\]]{0,2000}?(?:[\^_=+<>]|\\\w)).{1,2000}?)\\\]"
    r"|\$\$(?P<doubled>[^$]{1,2000})\$\$(?![0-9])"
    # Not prices or variables: "$5 or $10", "$HOME/$USER", "$a.$_GET".
    r"|(?<![0-9A-Za-z])\$(?P<single>[^\s$](?:[^$\n`]{0,500}[^\s$\\`/])?)\$(?![0-9A-Za-z_{(])",
    re.DOTALL,
)
# Chinese between two dollars, with no sign of mathematics, is what stands between two prices.
_PROSE = re.compile(r"[^\\^_=]*[\u3000-\u9fff\uff00-\uffef][^\\^_=]*")
# To TeX this starts a comment, which would hide the rest of the line.
_PERCENT = re.compile(r"(\\text\w*\{[^{}]*\}|\\.)|%")
# A few macros can expand to gigabytes.
_DEFINITION = re.compile(r"\\(?:def|(?:re)?new(?:command|environment)|DeclareMathOperator)")
# Models write these often, and the library knows them only by this other name.
_ALIGNED = re.compile(r"(?:(?<=\\begin)|(?<=\\end))\{(?:aligned|gathered|gather\*?|eqnarray\*?)\}")
# TeX can also ask for links, classes and styles, which a memory's text must not set.
_LAYOUT_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "largeop"),
    *("linebreak", "linethickness", "lspace", "mathvariant", "maxsize", "minsize"),
    *("movablelimits", "notation", "rspace", "scriptlevel", "stretchy", "width"),
}


def formulas(markdown: MarkdownIt) -> None:
    """A plugin for markdown-it."""
    interrupts = ["paragraph", "blockquote", "list"]
    markdown.block.ruler.before("table", "formula", _block, {"alt": interrupts})
    markdown.inline.ruler.before("escape", "formula", _inline)
    markdown.add_render_rule("formula", _render)


def _inline(state: StateInline, silent: bool) -> bool:
    found = _INLINE.match(state.src, state.pos, state.posMax)
    if not found or _PROSE.fullmatch(found["single"] or ""):
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.markup = found[str(found.lastgroup)], found[0]
        token.info = "block" if found.lastgroup in {"bracketed", "doubled"} else "inline"
    state.pos = found.end()
    return True


def _block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A formula on lines of its own, where "=" or "- x" must not be read as Markdown."""
    start = state.bMarks[first] + state.tShift[first]
    closer = _CLOSERS.get(state.src[start : start + 2])
    if not closer or state.is_code_block(first):
        return False
    lines = range(first, min(end, first + _MAX_LINES))
    last = next((line for line in lines if closer in state.src[start + 2 : state.eMarks[line]]), 0)
    source = state.getLines(first, last + 1, state.blkIndent, False).strip()
    if last <= first or not source.endswith(closer):
        return False
    if not silent:
        state.line = last + 1
        state.push("paragraph_open", "p", 1).map = [first, state.line]
        token = state.push("formula", "math", 0)
        token.content, token.markup, token.info = source[2:-2], source, "block"
        state.push("paragraph_close", "p", -1)
    return True


def _render(_renderer: object, tokens: Sequence[Token], index: int, *_rest: object) -> str:
    token = tokens[index]
    return _mathml(token.content, token.info) or format_html("<code>{}</code>", token.markup)


def _mathml(tex: str, display: str) -> str:
    """Empty if the formula cannot be typeset."""
    if _DEFINITION.search(tex):
        return ""
    tex = _PERCENT.sub(lambda found: found[1] or r"\%", _ALIGNED.sub("{align*}", tex))
    if r"\\" in tex and r"\begin" not in tex and r"\substack" not in tex:
        # Chromium breaks lines only in a table.
        tex = rf"\begin{{matrix}}{tex}\end{{matrix}}"
    try:
        math = convert_to_element(tex, display=display)
        # The library's own serialising would let `\text{<script>}` through as markup.
        for element in math.iter():
            element.text = element.text and unescape(element.text)
            element.attrib = {
                name: value for name, value in element.items() if name in _LAYOUT_ATTRIBUTES
            }
        return tostring(math, encoding="unicode", method="html")
    except Exception:  # Its errors have no common base, and bad TeX also raises built-in ones.
        return ""
