"""A page as the sidebar shows it. The page on show is the page that a click would inject."""

import re
from typing import TypedDict
from urllib.parse import quote

from injections.models import Conversation
from injections.snapshots import Injection, Quote
from memories import markdown, search
from memories.queries.lookup import entry_find
from memories.queries.pages import (
    DEFAULT_PAGE_CHARS,
    MAX_PAGE_CHARS,
    Citation,
    body_page,
    sources_cited,
)


class ReaderPage(TypedDict):
    content: str
    # The content, made fit to be drawn alone.
    markdown: str
    offset: int
    totalChars: int
    nextOffset: int | None
    # The heading, if the page is exactly one section.
    section: str | None
    # What matches the query, as the page spells it.
    matches: list[str]
    sources: list[Citation]
    quote: Quote


def reader_page(
    conversation: Conversation,
    ref: str,
    *,
    number: int | None = None,
    query: str = "",
    offset: int | None = None,
    limit: int | None = None,
    before: int | None = None,
) -> ReaderPage:
    """It starts at `offset`, or ends at `before`, or starts at the passage that `query` finds."""
    injection = Injection(conversation, entry_find(ref), number)
    text, sources = injection.version.content, injection.version.sources
    if before:
        offset = markdown.page_starts(text[:before], DEFAULT_PAGE_CHARS)[-1]
        limit = before - offset
    if offset is None:
        offset = _start_for(query, injection)
    page = injection.page(offset, limit, most=MAX_PAGE_CHARS)
    end = page.end if page else markdown.page_end(text, offset, MAX_PAGE_CHARS)
    content = text[offset:end]
    titles = {(one.offset, one.chars): one.title for one in markdown.outline(text)}
    spans = search.highlights(query, content) if query.strip() else []
    return {
        "content": content,
        "markdown": _with_links(markdown.reopening(text, offset) + content, sources),
        "offset": offset,
        "totalChars": len(text),
        "nextOffset": end if end < len(text) else None,
        "section": titles.get((offset, len(content))),
        "matches": sorted({content[start:stop] for start, stop in spans}),
        "sources": sources if end == len(text) else sources_cited(content, sources),
        "quote": injection.quote(page),
    }


def _start_for(query: str, injection: Injection) -> int:
    """The beginning, unless the match lies beyond the first page."""
    if not query.strip():
        return 0
    found = body_page(injection.entry.ref, number=injection.version.number, query=query)
    first = injection.page(0, most=MAX_PAGE_CHARS)
    return 0 if first and found["matchOffset"] < first.end else found["offset"]


def _with_links(text: str, sources: list[Citation]) -> str:
    addresses = {source["index"]: source["url"] for source in reversed(sources)}
    prose = markdown.Prose(text)

    def link(mark: re.Match[str]) -> str:
        address = addresses.get(int(mark["index"]))
        if not address or not prose.holds(mark.start()):
            return mark[0]
        return rf"[&#91;{mark['index']}&#93;]({quote(address, safe=':/?#@&=+,;%')})"

    return markdown.CITATION_MARK.sub(link, text)
