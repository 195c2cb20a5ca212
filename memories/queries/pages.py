"""Reading a body: a page at a time, from its best passage, or by its outline."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict, cast

from django.db.models.functions import Substr
from django.utils.translation import gettext as _

from memories import markdown, search
from memories.errors import Invalid, Missing, StaleVersion
from memories.markdown import CITATION_MARK
from memories.models import Entry, Version
from memories.queries.audience import OWNER, Audience
from memories.queries.lookup import entry_find, require_version, version_find
from memories.queries.rows import Row, iso_time, row_of
from memories.text import PREVIEW_CHARS

DEFAULT_PAGE_CHARS = 2000
MAX_PAGE_CHARS = 4000


class Citation(TypedDict):
    index: int
    title: str
    url: str


class Page(Row):
    number: int
    content: str
    offset: int
    totalChars: int
    nextOffset: int | None
    # What the text's `[citation:N]` marks lead to.
    sources: NotRequired[list[Citation]]
    # The fence or table head to draw before a page that starts inside a block.
    reopen: NotRequired[str]


class SectionRow(TypedDict):
    title: str
    level: int
    offset: int
    chars: int


class VersionRow(TypedDict):
    number: int
    timestamp: str | None
    chars: int
    source: str


def body_page(
    handle: str,
    *,
    audience: Audience = OWNER,
    pool: str = "",
    version: str = "",
    number: int | None = None,
    query: str = "",
    offset: int | None = None,
    limit: int = DEFAULT_PAGE_CHARS,
    blocks: bool = False,
) -> Page:
    """A page of the current text, or of the earlier text `number`.

    `version` is that of the reader's first page, if this is a later one. With `query` and no
    `offset`, the page starts at the best passage. With `blocks`, it ends between blocks.
    """
    entry = entry_find(handle, pool=pool, audience=audience)
    if version and version != entry.version:
        raise StaleVersion(ref=entry.ref, version=entry.version)
    number, limit = entry.number if number is None else number, min(limit, MAX_PAGE_CHARS)
    seeking = offset is None and bool(query.strip())
    if not seeking and not blocks:
        text, content = _cut(entry, number, offset or 0, limit)
        return page_of(entry, text, content, offset or 0, audience)

    text, start = version_find(entry, number), offset or 0
    if seeking:
        match = search.locate(query, entry if number == entry.number else None, text.content)
        start = _start_for(match.offset, text.content, limit)
    _require_offset(start, text)
    end = markdown.page_end(text.content, start, limit) if blocks else start + limit
    page = page_of(entry, text, text.content[start:end], start, audience)
    if seeking:
        page["matchOffset"] = match.offset
    if blocks:
        page["reopen"] = markdown.reopening(text.content, start)
    return page


def _start_for(match_offset: int, content: str, limit: int) -> int:
    """The start of the match's passage, unless a page from there would end before the match."""
    start = markdown.passage_at(content, match_offset).offset
    reaches = min(match_offset + PREVIEW_CHARS, len(content)) <= start + limit
    return start if reaches else match_offset


def page_of(
    entry: Entry, version: Version, content: str, offset: int, audience: Audience = OWNER
) -> Page:
    end = offset + len(content)
    page = {
        **row_of(entry, audience),
        "number": version.number,
        "content": content,
        "offset": offset,
        "totalChars": version.chars,
        "nextOffset": end if end < version.chars else None,
    }
    return cast("Page", page | {"sources": version.sources} if version.sources else page)


def text_range(entry: Entry, number: int, offset: int, limit: int) -> tuple[str, int]:
    """Part of one version, and that version's whole length."""
    text, content = _cut(entry, number, offset, limit)
    return content, text.chars


def _cut(entry: Entry, number: int, offset: int, limit: int) -> tuple[Version, str]:
    """By the database, so that a page does not cost reading 1.5 MB."""
    require_version(entry, number)
    versions = Version.objects.filter(entry=entry, number=number).defer("content")
    for text in versions.annotate(part=Substr("content", offset + 1, limit)):
        _require_offset(offset, text)
        return text, text.part
    raise Missing


def _require_offset(offset: int, version: Version) -> None:
    if offset > version.chars:
        raise Invalid(_("The text has only %(totalChars)d characters."), totalChars=version.chars)


def outline_rows(handle: str) -> list[SectionRow]:
    content = entry_find(handle).current_version().content
    return [
        {"title": title, "level": level, "offset": offset, "chars": chars}
        for title, level, offset, chars in markdown.outline(content)
    ]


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


def sources_cited(text: str, sources: Sequence[Citation]) -> list[Citation]:
    cited = {int(mark["index"]) for mark in CITATION_MARK.finditer(text)} if sources else set()
    return [source for source in sources if source["index"] in cited]
