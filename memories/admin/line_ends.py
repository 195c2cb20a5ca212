"""Until compression imports this from `memories.text`."""

from memories.text import unified_line_ends as unified

__all__ = ["unified"]
