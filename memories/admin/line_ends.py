"""A <textarea> sends every line end as CRLF, whatever the text had. This undoes that."""

import re
from collections import Counter

from memories.admin.alignment import align

_LINE_END = re.compile(r"(\r\n|\r|\n)")


def unified(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def with_line_ends_of(original: str, typed: str) -> str:
    """`typed`, where lines that `original` has keep their ends and others take its usual one."""
    typed = unified(typed)
    if typed == unified(original):
        return original
    pieces = _LINE_END.split(original)
    old_lines, old_ends = pieces[::2], pieces[1::2]
    styles = Counter(old_ends)
    usual = styles.most_common(1)[0][0] if styles else "\n"
    if len(styles) <= 1:
        return typed.replace("\n", usual)

    lines = typed.split("\n")
    ends = [usual] * (len(lines) - 1)
    for block in align(old_lines[:-1], lines[:-1]):
        if len(block.old) == len(block.new):
            ends[block.new.start : block.new.stop] = old_ends[block.old.start : block.old.stop]
    for index in range(1, len(ends)):
        # CR, an empty line and LF would read as one CRLF.
        if (ends[index - 1], lines[index], ends[index]) == ("\r", "", "\n"):
            ends[index] = "\r\n"
    return "".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))
