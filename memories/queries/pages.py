"""Reading a body, a page at a time."""

from typing import TypedDict

from django.db.models.functions import Substr
from django.utils.translation import gettext as _

from memories.errors import Invalid, Missing, StaleVersion
from memories.models import Entry, Version
from memories.prepared import Prepared, int_slot
from memories.queries.lookup import entry_find, require_version
from memories.queries.rows import Row, iso_time, row_of

DEFAULT_PAGE_CHARS = 2000
MAX_PAGE_CHARS = 4000

_cut = Prepared(
    lambda: Version.objects.filter(entry=int_slot("entry"), number=int_slot("number")).values_list(
        Substr("content", int_slot("start"), int_slot("length")), "chars"
    )
)


class Page(Row):
    number: int
    content: str
    offset: int
    totalChars: int
    nextOffset: int | None


class VersionRow(TypedDict):
    number: int
    timestamp: str | None
    chars: int
    source: str


def body_page(
    handle: str,
    *,
    pool: str = "",
    version: str = "",
    number: int | None = None,
    offset: int = 0,
    limit: int = DEFAULT_PAGE_CHARS,
) -> Page:
    """A page of the current text, or of the earlier text `number`.

    `version` is that of the reader's first page, if this is a later one.
    """
    entry = entry_find(handle, pool=pool)
    if version and version != entry.version:
        raise StaleVersion(ref=entry.ref, version=entry.version)
    number = entry.number if number is None else number
    require_version(entry, number)
    content, total = text_range(entry, number, offset, min(limit, MAX_PAGE_CHARS))
    return page_of(entry, number, content, offset, total)


def page_of(entry: Entry, number: int, content: str, offset: int, total: int) -> Page:
    end = offset + len(content)
    return {
        **row_of(entry),
        "number": number,
        "content": content,
        "offset": offset,
        "totalChars": total,
        "nextOffset": end if end < total else None,
    }


def text_range(entry: Entry, number: int, offset: int, limit: int) -> tuple[str, int]:
    """Part of one version, cut by the database, and that version's whole length."""
    for content, total in _cut(entry=entry.id, number=number, start=offset + 1, length=limit):
        if offset > total:
            raise Invalid(_("The text has only %(totalChars)d characters."), totalChars=total)
        return content, total
    raise Missing


def version_rows(handle: str) -> list[VersionRow]:
    """Oldest first."""
    versions = entry_find(handle).versions.defer("content").order_by("number")
    return [
        {
            "number": version.number,
            "timestamp": iso_time(version.timestamp),
            "chars": version.chars,
            "source": version.source,
        }
        for version in versions
    ]
