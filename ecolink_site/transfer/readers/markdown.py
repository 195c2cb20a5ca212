"""Markdown files. Each becomes an artifact, named by its path."""

import unicodedata

from django.utils import timezone
from django.utils.translation import gettext as _

from ecolink_site.transfer.files import File, Loader
from ecolink_site.transfer.records import EntryRecord, Records, TextRecord, derived_id
from memories.errors import TooLarge
from memories.models import Kind
from memories.text import MAX_CONTENT_BYTES, MAX_NAME_CHARS

_SUFFIXES = {".md", ".markdown"}
_BOM_BYTES = 3


def recognises(file: File) -> bool:
    return file.path.suffix.lower() in _SUFFIXES


def read(files: list[File], loader: Loader) -> Records:
    entries = {}
    for file in files:
        if file.size > MAX_CONTENT_BYTES + _BOM_BYTES:
            loader.report.leave_out(
                _("A text of “%(name)s” was left out. %(reason)s"),
                name=file.path,
                reason=TooLarge(limit=MAX_CONTENT_BYTES),
            )
            continue
        content = loader.storable(loader.text(file), file)
        # macOS stores an accented letter as two characters, which nobody types.
        name = unicodedata.normalize("NFC", str(file.path.with_suffix("")))
        written = min(file.modified or timezone.now(), timezone.now())
        text = TextRecord(content, written, origin=_origin(file))
        # Of the text too: another folder's README must not become a version of this one.
        uuid = derived_id("markdown", name, text.digest)
        entries[uuid] = EntryRecord(uuid, [text], name, kind=Kind.ARTIFACT)
    return Records(list(entries.values()))


def _origin(file: File) -> str:
    """A whole path, by which the next import knows the file again, or else only its name."""
    is_whole = 0 < len(file.location) <= MAX_NAME_CHARS
    return file.location if is_whole else file.path.name[:MAX_NAME_CHARS]
