"""Telling which answer a page shows.

The page's text must be a rendering of the whole source. White space aside, they may differ only
where the source has markup, and only in ways that this markup explains. The source is read once,
while a set holds the positions in the page that it may have reached.
"""

import re
from collections.abc import Callable, Iterable

from artifacts.deepseek.messages import Answer
from memories.harvest.tags import WRAPPER, decode_entities, find_markup

Positions = set[int]

# More ways than this to line the texts up means a wall of markup; the cap keeps the time linear.
_MAX_POSITIONS = 64
# White space, and the backticks that only mark code.
_INVISIBLE = re.compile(r"[`\s\u200b-\u200d\u2060-\u2064\ufeff]+")
_MARKUP = re.compile(
    rf"""
      (?P<fence>^[ \t>]*+(?:[-+*][ ]|\d{{1,9}}[.)][ ])?(?:`{{3,}}+|~{{3,}}+)
        [ ]?(?P<language>[^\s`]*+)[^`\n]*+$)
    | (?P<rule>^[-=:|*_> \t\r]++$ | (?<=[ ])\#++(?=[ \r]*+$))
    | (?P<marker>^(?:[ \t]*+(?:>|(?:[-+*]|\d{{1,9}}[.)]|\#{{1,6}}|\[[ xX]\])[ \t]))++)
    | (?P<citation>\[(?:citation|reference):\d{{1,4}}\])
    | (?P<maths>\$\$[^$]{{1,2000}}+\$\$
        | \$(?![\s$])(?:(?!\[citation:|\[reference:)[^$\n]){{1,300}}+(?<!\s)\$(?!\d)
        | \\\((?:[^\\]|\\[^()]){{1,2000}}+\\\)
        | \\\[(?:[^\\]|\\[^\[\]]){{1,2000}}+\\\])
    | (?P<entity>&\#?\w{{1,32}};(?<!&lt;)|&lt;(?!/?dsmemory))
    | !\[[^\[\]\n]*+\](?:\((?:[^()\n]|\([^()\n]*+\))*+\)|\[[^\[\]\n]*+\])  # an image
    | \]\((?:[^()\n]|\([^()\n]*+\))*+\)  # a link's address
    | \]\[(?!citation:|reference:)[^\[\]\n]*+\]  # the same, by label
    | ^\[[^\[\]\n]++\]:[ ]\S++(?:[ ]["'(].*|\r?$)  # that label's address
    | </?(?:br|sub|sup|kbd|b|i|u)[ ]?/?> | {WRAPPER.pattern}
    | (?P<autolink><(?:https?://|[\w.+-]++@)[^\s<>]++>)
    | [*_~|\\\[\]]
    """,
    re.MULTILINE | re.VERBOSE,
)
_BUTTON = re.compile(
    "copy|download|run|preview|diagram|code|fullscreen|复制|下载|运行|预览|图表|代码|全屏|複製|下載",
    re.IGNORECASE,
)
_MARKS = re.compile(r"[*_~|\\$()\[\]<>]")
_BADGE = re.compile(r"-?\d{1,3}")
_BULLET = re.compile(r"[•◦▪]|\d{1,9}\.")
_TASK_BOX = re.compile(r"\[[xX]?\]")
_EMPHASIS_OR_CELL = re.compile(r"\*|\||~~")
_TEX_LAYOUT = re.compile(r"[{}^_]")
_TEX_GLYPH = re.compile(
    "[\u00a8-\u00f7\u02c6-\u03ff\u2016-\u2aff\ue000-\ue0ff\U0001d400-\U0001d7ff]"
)


def answers_showing(page_text: str, answers: Iterable[Answer]) -> list[Answer]:
    """The answers, complete or not, whose whole text a page could render as `page_text`."""
    page = _Page(_squeezed(page_text))
    return [answer for answer in answers if page.text and page.shows(answer.received)]


def without_markup(text: str) -> str:
    """What a short text has in common with its rendering."""

    def shown(markup: re.Match[str]) -> str:
        has_text = markup.lastgroup in ("maths", "entity", "autolink")
        return decode_entities(markup[0]) if has_text else ""

    return _MARKS.sub("", _squeezed(_MARKUP.sub(shown, text)))


def _squeezed(text: str) -> str:
    return _INVISIBLE.sub("", text)


class _Page:
    def __init__(self, text: str) -> None:
        self.text = text

    def shows(self, source: str) -> bool:
        return _squeezed(source) == self.text or len(self.text) in self._past_answer(source)

    def _past_answer(self, source: str) -> Positions:
        at, done = {0}, 0
        for tag in find_markup(source):
            at = self._past_markdown(at, source[done : tag.start])
            # A memory tag may be hidden, shown whole, or shown as its body alone.
            body = source[tag.start + len(tag.opener) : tag.end - len(tag.closer)]
            inside = self._past_markdown(at | self._past_bracket(at, tag.opener), body)
            at, done = _capped(at | inside | self._past_bracket(inside, tag.closer)), tag.end
        return self._past_markdown(at, source[done:])

    def _past_bracket(self, at: Positions, bracket: str) -> Positions:
        return self._past(at, bracket) | self._past(at, decode_entities(bracket))

    def _past_markdown(self, at: Positions, source: str) -> Positions:
        done = 0
        for markup in _MARKUP.finditer(source):
            at = self._past(at, source[done : markup.start()])
            if not at:
                return at
            # In code, markup is shown as it is written.
            at, done = _capped(self._past(at, markup[0]) | self._rendered(at, markup)), markup.end()
        return self._past(at, source[done:])

    def _rendered(self, at: Positions, markup: re.Match[str]) -> Positions:
        match markup.lastgroup:
            case "fence":
                banner = at | self._past(at, markup["language"] or "text")
                for _button in range(6):
                    banner |= self._past_pattern(banner, _BUTTON)
                return banner
            case "rule":
                # A table's row of dashes looks like the rule under its heading.
                return at | self._past(at, markup[0].replace("|", ""))
            case "marker":
                bullets = at | self._past_pattern(at, _BULLET)
                return bullets | self._past_pattern(bullets, _TASK_BOX)
            case "citation":
                # Badges stand side by side, so "12" may be one badge or two.
                badges = (_BADGE.fullmatch(self.text, p, p + n) for p in at for n in range(1, 5))
                return at | {badge.end() for badge in badges if badge}
            case "maths":
                edge = 2 if markup[0].startswith(("$$", "\\")) else 1
                inside = at | self._past(at, "$") | self._past(at, "$$")
                ends = self._past_maths(inside, _squeezed(markup[0][edge:-edge]))
                # `\[1\]` may be a pair of escaped brackets, and `**$5** or US$` two prices.
                prose = self._past(at, markup[0].replace("\\", ""))
                prose |= self._past(at, _EMPHASIS_OR_CELL.sub("", markup[0]))
                return prose | ends | self._past(ends, "$") | self._past(ends, "$$")
            case "entity":
                return self._past(at, decode_entities(markup[0]))
            case "autolink":
                return self._past(at, markup[0][1:-1])
        return at

    def _past_maths(self, at: Positions, tex: str) -> Positions:
        """KaTeX's text is the formula's glyphs, its TeX, and the glyphs again."""
        own = set(tex)

        def is_glyph(character: str) -> bool:
            return character in own or bool(_TEX_GLYPH.match(character))

        ends = self._past(at, _TEX_LAYOUT.sub("", tex))
        for start in at:
            before = self._run_end(start, 2 * len(tex), is_glyph)
            found = self.text.find(tex, start, before + len(tex))
            if found == start:
                ends |= {
                    start + len(tex) * copies
                    for copies in (1, 2, 3)
                    if self.text.startswith(tex * copies, start)
                }
            elif found > start:
                # Both sets of glyphs are about as long; they differ in order and in strokes.
                end, glyphs = found + len(tex), found - start
                last = self._run_end(end, glyphs + 8, is_glyph)
                ends |= {end, *range(max(end, min(last, end + glyphs) - 8), last + 1)}
        return ends

    def _run_end(self, start: int, limit: int, belongs: Callable[[str], bool]) -> int:
        run = self.text[start : start + limit]
        return start + next((n for n, one in enumerate(run) if not belongs(one)), len(run))

    def _past(self, at: Positions, literal: str) -> Positions:
        literal = _squeezed(literal)
        return {start + len(literal) for start in at if self.text.startswith(literal, start)}

    def _past_pattern(self, at: Positions, pattern: re.Pattern[str]) -> Positions:
        return {found.end() for start in at if (found := pattern.match(self.text, start))}


def _capped(at: Positions) -> Positions:
    return at if len(at) <= _MAX_POSITIONS else set(sorted(at)[-_MAX_POSITIONS:])
