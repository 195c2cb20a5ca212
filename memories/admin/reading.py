"""A long text as a page shows it: one part at a time, opened where the reader wants to be."""

from bisect import bisect_right
from typing import NamedTuple

from django.utils.safestring import SafeString

from memories import markdown
from memories.admin.rendering import highlighted, render
from memories.models import Version

# Rendering all of a 1.5 MB text would take many seconds.
PART_CHARS = 12_000
MAX_OUTLINE_ROWS = 300


class Part(NamedTuple):
    source: SafeString
    html: SafeString
    page: int
    pages: int
    outline: list[markdown.Section]
    # The innermost section at the place where the text was opened.
    section: markdown.Section | None


def text_part(
    version: Version, page: int = 1, *, at: int | None = None, question: str = ""
) -> Part:
    """The part numbered `page`, or the one that holds the offset `at`."""
    text = version.content
    starts = markdown.page_starts(text, PART_CHARS)
    page = min(max(page, 1), len(starts)) if at is None else bisect_right(starts, at)
    start, end = [*starts, len(text)][page - 1 : page + 1]
    lead = markdown.reopening(text, start)
    here = None if at is None else len(lead) + at - start
    html = render(lead + text[start:end], here=here, question=question, sources=version.sources)
    outline = _upper_levels(markdown.outline(text))
    begun = [section for section in outline if at is not None and section.offset <= at]
    source = highlighted(text[start:end], question)
    return Part(source, html, page, len(starts), outline, begun[-1] if begun else None)


def _upper_levels(sections: list[markdown.Section]) -> list[markdown.Section]:
    """Drop the deepest headings of an outline that is too long to be of use."""
    while len(sections) > MAX_OUTLINE_ROWS and len(levels := {one.level for one in sections}) > 1:
        sections = [one for one in sections if one.level != max(levels)]
    return sections
