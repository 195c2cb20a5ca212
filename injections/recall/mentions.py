"""`#name` in a prompt narrows recall to the pool of that name."""

import re
from itertools import islice
from typing import NamedTuple

from django.conf import settings
from django.utils import translation

from memories.models import SHARED, Pool
from memories.search import fold

# Pasted code is full of "#", and nobody names more pools than this.
_MAX_MARKS = 100
# Not the "#" of "C#" or of a URL. Chinese puts no space before it.
_MARK = re.compile(r"(?<![a-z0-9#/&])#(?=[^\s#])")
_INSIDE_WORD = re.compile(r"[a-z0-9][a-z0-9_]")


class Mentions(NamedTuple):
    # By id, the label of each pool that is named.
    pools: dict[str, str]
    # The prompt without the mentions, since a pool's name says nothing about relevance.
    rest: str


def find_mentions(prompt: str) -> Mentions:
    text = fold(prompt) if "#" in prompt or "＃" in prompt else ""
    marks = list(islice(_MARK.finditer(text), _MAX_MARKS))
    if not marks:
        return Mentions({}, prompt)
    names = _pools_by_name()
    lengths = sorted({len(name) for name in names}, reverse=True)
    pools: dict[str, str] = {}
    kept, done = [], 0
    for mark in marks:
        starts = [mark.end()]
        if text.startswith("pool ", mark.end()):
            starts.append(mark.end() + len("pool "))
        for start, end in ((start, start + length) for start in starts for length in lengths):
            if text[start:end] in names and not _INSIDE_WORD.match(text, end - 1):
                pools |= names[text[start:end]]
                kept.append(text[done : mark.start()])
                done = end
                break
    return Mentions(pools, " ".join([*kept, text[done:]]) if pools else prompt)


def _pools_by_name() -> dict[str, dict[str, str]]:
    """A merged pool's name leads to its heir, and pools may share a name."""
    rows = list(Pool.objects.values_list("id", "name", "merged_into"))
    labels = {pool_id: Pool.label(pool_id, name) for pool_id, name, _heir in rows}
    names: dict[str, dict[str, str]] = {}
    for pool_id, name, heir in rows:
        for handle in {pool_id, name or pool_id}:
            names.setdefault(fold(handle), {})[heir or pool_id] = labels[heir or pool_id]
    shared = {SHARED: Pool.label(SHARED, "")}
    for language, _label in settings.LANGUAGES:
        with translation.override(language):
            names.setdefault(fold(Pool.label(SHARED, "")), shared)
    return names
