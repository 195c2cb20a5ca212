"""What counts as a storable name or body, and how a body survives an editor."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Callable
from itertools import chain, count

from django.utils.translation import gettext as _
from rapidfuzz.distance import Levenshtein

from memories.errors import Invalid, TooLarge

MAX_CONTENT_BYTES = 1_500_000
# How many to fetch from the database together, since each may be that large.
TEXTS_AT_ONCE = 20
MAX_NAME_CHARS = 200
PREVIEW_CHARS = 80

# PostgreSQL cannot hold NUL, and UTF-8 cannot hold half of a surrogate pair.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_NUMBERING = re.compile(r"(?:_\d+| \(\d+\))+\Z")
_LINE_END = re.compile(r"(\r\n|\r|\n)")
# Aligning two texts costs their length times the edits between them.
_MAX_EDITED_LINES = 2000


def check_storable(text: str) -> str:
    if found := UNSTORABLE.search(text):
        raise Invalid(
            _("The character %(character)s at position %(position)d cannot be stored."),
            character=f"U+{ord(found[0]):04X}",
            position=found.start(),
        )
    return text


def check_content(content: str) -> str:
    """Return a body untouched, or refuse it."""
    if len(check_storable(content).encode()) > MAX_CONTENT_BYTES:
        raise TooLarge(limit=MAX_CONTENT_BYTES)
    if not content.strip():
        raise Invalid(_("The text is empty."))
    return content


def clean_name(name: str | None) -> str | None:
    """Return a name without its outer spaces, or None for a blank one."""
    name = check_storable(name or "").strip()
    if len(name) > MAX_NAME_CHARS:
        raise Invalid(_("A name has at most %(limit)d characters."), limit=MAX_NAME_CHARS)
    if CONTROLS.search(name):
        raise Invalid(_("A name is one line, with no tabs or control characters."))
    return name or None


def required_name(name: str | None) -> str:
    if cleaned := clean_name(name):
        return cleaned
    raise Invalid(_("A name is required."))


def storable_name(name: str) -> str:
    """For a name that nobody can be asked to correct: one line, cut to fit."""
    return CONTROLS.sub(" ", name.replace("\r\n", "\n")).strip()[:MAX_NAME_CHARS].rstrip()


def numbered_name(name: str, number: int) -> str:
    """For a name that is in use."""
    return _with_suffix(name, f" ({number})")


def first_free(name: str, is_taken: Callable[[str], bool]) -> str:
    names = chain([name], (numbered_name(name, number) for number in count(2)))
    return next(wanted for wanted in names if not is_taken(wanted))


def numbered_key(key: str, number: int) -> str:
    """The same for a key that a model will read and write."""
    return _with_suffix(key, f"_{number}")


def _with_suffix(name: str, suffix: str) -> str:
    return name[: MAX_NAME_CHARS - len(suffix)] + suffix


def unnumbered(name: str) -> str:
    return _NUMBERING.sub("", name)


def short_code(data: bytes, length: int) -> str:
    # Models read and repeat these codes, so every character costs tokens.
    return base64.b32encode(data).decode().lower()[:length]


def digest_of(*parts: str) -> str:
    return hashlib.sha256("\x00".join(parts).encode()).hexdigest()[:32]


def decode_file(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Invalid(
            _("The file is not UTF-8 text (see byte %(position)d). Save it as UTF-8."),
            position=error.start,
        ) from error


def unified_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def with_line_ends_of(original: str, typed: str) -> str:
    """Undo what a <textarea> does to line ends.

    Lines that `original` has keep their ends, and new ones take its usual end.
    """
    typed = unified_line_ends(typed)
    if typed == unified_line_ends(original):
        return original
    pieces = _LINE_END.split(original)
    old_lines, old_ends = pieces[:-1:2], pieces[1::2]
    styles = Counter(old_ends)
    usual = styles.most_common(1)[0][0] if styles else "\n"
    if len(styles) <= 1:
        return typed.replace("\n", usual)

    *lines, last = typed.split("\n")
    ends = [usual if old is None else old_ends[old] for old in _places_in(old_lines, lines)]
    for index in range(1, len(ends)):
        # CR, an empty line and LF would read as one CRLF.
        if (ends[index - 1], lines[index], ends[index]) == ("\r", "", "\n"):
            ends[index] = "\r\n"
    return "".join(line + end for line, end in zip(lines, ends, strict=True)) + last


def _places_in(old: list[str], new: list[str]) -> list[int | None]:
    """For each new line, the index of the old line that it is or replaces."""
    if Levenshtein.distance(old, new, score_cutoff=_MAX_EDITED_LINES) > _MAX_EDITED_LINES:
        by_text = {line: index for index, line in enumerate(old)}
        return [by_text.get(line) for line in new]
    places: list[int | None] = [None] * len(new)
    for edit in Levenshtein.opcodes(old, new, score_hint=_MAX_EDITED_LINES):
        if edit.tag in ("equal", "replace"):
            places[edit.dest_start : edit.dest_end] = range(edit.src_start, edit.src_end)
    return places
