"""One search for every interface."""

from memories.search.hits import Hit, Hits, Question, highlights, locate, ranked, search
from memories.search.indexing import (
    catch_up,
    catch_up_briefly,
    forget,
    index_in_background,
    is_sound,
    rebuild,
)
from memories.search.terms import fold

__all__ = [
    "Hit",
    "Hits",
    "Question",
    "catch_up",
    "catch_up_briefly",
    "fold",
    "forget",
    "highlights",
    "index_in_background",
    "is_sound",
    "locate",
    "ranked",
    "rebuild",
    "search",
]
