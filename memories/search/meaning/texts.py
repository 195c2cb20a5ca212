"""What is embedded for an entry."""

import re
from typing import NamedTuple

from memories import markdown
from memories.models import SHARED

# A long chat title must not drown a short fact.
_MAX_POOL_CHARS = 60
_BETWEEN_WORDS = re.compile(r"[_\-./]+")


class Context(NamedTuple):
    """What is embedded beside a text. It finds about a tenth more than the text alone."""

    pool: str
    key: str
    hints: str

    @classmethod
    def of(cls, pool_name: str, key: str | None, hints: str) -> "Context":
        pool = "" if pool_name == SHARED else pool_name[:_MAX_POOL_CHARS]
        return cls(pool, _BETWEEN_WORDS.sub(" ", key or ""), hints)

    def around(self, text: str, headings: tuple[str, ...] = ()) -> str:
        return ", ".join(filter(None, (self.pool, self.key, *headings, text, self.hints)))

    def passages(self, text: str) -> dict[int, str]:
        """What to embed for each passage, by its offset."""
        return {
            passage.offset: self.around(passage.of(text).strip(), passage.headings)
            for passage in markdown.passages(text)
        }
