"""A name to offer for an answer."""

import re

from memories.harvest.tags import find_markup
from memories.markdown import Prose
from memories.text import CONTROLS, UNSTORABLE

MAX_SUGGESTED_CHARS = 40

_OPENING_CHARS = 2000
_HEADING = re.compile(r"^#{1,6}[ \t](.+)", re.MULTILINE)
_MARKUP = re.compile(
    r"\[(?:citation|reference):\d+\]|(?<=\])\([^()]*\)|[*`~|\[\]]|</?dsmemory>"
    r"|^(?:[\s>]|[-+*#]+ |\d+[.)] )+"
)
_SENTENCE_END = re.compile(r"[。！？]|[.!?](?: |$)")


def suggest_name(text: str, title: str = "") -> str:
    """The answer's first heading, else the chat's title, else the answer's first sentence."""
    opening = text[:_OPENING_CHARS]
    for markup in reversed(list(find_markup(opening))):
        opening = opening[: markup.start] + opening[markup.end :]
    prose = Prose(opening)
    headings = [found[1] for found in _HEADING.finditer(opening) if prose.holds(found.start())]
    lines = [line for line in opening.splitlines() if not line.lstrip().startswith(("```", "~~~"))]
    sentences = (_SENTENCE_END.split(_plain(line))[0] for line in lines)
    for candidates in (map(_plain, [*headings, title[:_OPENING_CHARS]]), sentences):
        for candidate in candidates:
            if any(character.isalnum() for character in candidate):
                return _shortened(candidate)
    return ""


def _plain(line: str) -> str:
    return " ".join(CONTROLS.sub(" ", UNSTORABLE.sub("", _MARKUP.sub("", line))).split())


def _shortened(name: str) -> str:
    if len(name) > MAX_SUGGESTED_CHARS:
        name = name[: MAX_SUGGESTED_CHARS + 1]
        whole_words = name.rpartition(" ")[0]
        name = whole_words if len(whole_words) > MAX_SUGGESTED_CHARS // 2 else name[:-1]
    return name.rstrip(" :：,，")
