"""What counts as a storable name or body."""

import hashlib
import re

from django.utils.translation import gettext as _

from memories.errors import Invalid, TooLarge

MAX_CONTENT_BYTES = 1_500_000
MAX_NAME_CHARS = 200
PREVIEW_CHARS = 80

# PostgreSQL cannot hold NUL, and UTF-8 cannot hold half of a surrogate pair.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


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
    suffix = f" ({number})"
    return name[: MAX_NAME_CHARS - len(suffix)] + suffix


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
