"""Where things stand in a Markdown text, found in linear time.

A Markdown parser would not do: it gives no positions within a paragraph, and takes seconds over
the longest text.
"""

from memories.markdown.code import Fence, fences
from memories.markdown.prose import CITATION_MARK, Prose
from memories.markdown.structure import (
    Passage,
    Section,
    outline,
    page_end,
    page_starts,
    passage_at,
    passages,
    reopening,
    summary,
)

__all__ = [
    "CITATION_MARK",
    "Fence",
    "Passage",
    "Prose",
    "Section",
    "fences",
    "outline",
    "page_end",
    "page_starts",
    "passage_at",
    "passages",
    "reopening",
    "summary",
]
