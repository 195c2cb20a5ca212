"""Fenced code blocks."""

import re
from typing import NamedTuple

# Quote marks and list markers may stand before a fence.
_FENCE_LINE = re.compile(
    r"^(?P<lead>(?:[ \t>]|[-+*] |\d{1,9}[.)] )*+)(?P<marks>`{3,}+|~{3,}+)(?P<info>.*)\n?",
    re.MULTILINE,
)
_LANGUAGE = re.compile(r"[ \t]?\w[\w+#.-]*+\s*+")


class Fence(NamedTuple):
    """From the start of the opening line to the end of the closing one, or of the text."""

    start: int
    end: int
    # The opening line, without what indents or quotes it.
    opener: str
    closed: bool


def fences(text: str) -> list[Fence]:
    """Models quote Markdown without lengthening the outer fence, so fences nest if that closes all.

    CommonMark would take the outer closer for an opener, and all that follows for code.
    """
    if "```" not in text and "~~~" not in text:
        return []
    nested = _read(text, nesting=True)
    return nested if all(fence.closed for fence in nested) else _read(text, nesting=False)


def _read(text: str, *, nesting: bool) -> list[Fence]:
    found: list[Fence] = []
    opened: list[re.Match[str]] = []
    for line in _FENCE_LINE.finditer(text):
        if not opened:
            if line["marks"][0] == "~" or "`" not in line["info"]:
                opened.append(line)
        elif not _answers(line, opened[-1]):
            continue
        elif not line["info"].strip() and not line["lead"].strip(" \t>"):
            opener = opened.pop()
            if not opened:
                found.append(_fence(opener, line.end(), closed=True))
        elif nesting and _LANGUAGE.fullmatch(line["info"]):
            opened.append(line)
    return [*found, _fence(opened[0], len(text), closed=False)] if opened else found


def _answers(line: re.Match[str], opener: re.Match[str]) -> bool:
    """By position, since copying a long opener for each later line would take quadratic time."""
    return (
        line["marks"][0] == opener.string[opener.start("marks")]
        and len(line["marks"]) >= opener.end("marks") - opener.start("marks")
        and len(line["lead"]) <= opener.end("lead") - opener.start() + 3
    )


def _fence(opener: re.Match[str], end: int, *, closed: bool) -> Fence:
    return Fence(opener.start(), end, opener["marks"] + opener["info"].rstrip(), closed)
