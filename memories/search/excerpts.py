"""Until the admin calls `search.locate`."""

from types import SimpleNamespace

from memories.search.hits import locate
from memories.search.query import Query


def excerpt(query: Query, text: str) -> SimpleNamespace:
    return SimpleNamespace(text=locate(query.text, None, text).preview)
