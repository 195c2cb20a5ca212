"""The pools that a message names: a project by its bare name, and any pool as `#name`."""

import re
from collections import defaultdict
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memories.models import SHARED, Pool
from memories.queries.pools import names_of_shared
from memories.search import fold

# Pasted code is full of "#", and nobody names more pools than this.
_MAX_MARKS = 100
_MAX_CHARS_EACH_END = 20_000
# Not the "#" of "C#" or of a URL. Chinese puts no space before it.
_MARK = re.compile(r"(?<![a-z0-9#/&])#(?=[^\s#])")
_INSIDE_WORD = re.compile(r"[a-z0-9][a-z0-9_]")
_SEPARATORS = re.compile(r"[\s_-]+")
_TOO_SLIGHT = re.compile(r"[\x00-\x7f]{0,2}|.|[\d\W]+")


class Named(NamedTuple):
    projects: list[Pool]
    # Chats' pools and `shared`, to which `#name` narrows this one message.
    others: list[Pool]


def pools_named(prompt: str, projects: list[Pool]) -> Named:
    if len(prompt) > 2 * _MAX_CHARS_EACH_END:
        prompt = f"{prompt[:_MAX_CHARS_EACH_END]}\n{prompt[-_MAX_CHARS_EACH_END:]}"
    text = fold(prompt)
    pools = list(dict.fromkeys([*_marked(text), *_spelled(text, projects)]))
    return Named(
        [pool for pool in pools if pool.kind == Pool.Kind.PROJECT],
        [pool for pool in pools if pool.kind != Pool.Kind.PROJECT],
    )


def _spelled(text: str, projects: list[Pool]) -> list[Pool]:
    """Longer names first, so that "shopflow-admin" does not also name "shopflow"."""
    by_name = defaultdict(list)
    for project in projects:
        by_name[_SEPARATORS.sub(" ", fold(str(project))).strip()].append(project)
    text, found = _SEPARATORS.sub(" ", text), []
    for name in sorted(by_name, key=len, reverse=True):
        if name in text and not _is_ordinary(name):
            before, after = (_is_latin(name[0]), _is_latin(name[-1]))
            whole = "(?<![a-z0-9])" * before + re.escape(name) + "(?![a-z0-9])" * after
            text, times = re.subn(whole, "\n", text)
            found += by_name[name] if times else []
    return found


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _is_ordinary(name: str) -> bool:
    name = name.removeprefix("my ").removeprefix("我的")
    singulars = {name, name.removesuffix("s"), name.removesuffix("es")}
    return bool(_TOO_SLIGHT.fullmatch(name) or singulars & _ordinary_words())


@cache
def _ordinary_words() -> frozenset[str]:
    """Words that people call their folders, and also use without meaning those."""
    return frozenset(Path(__file__).with_name("ordinary_words.txt").read_text("utf-8").split())


def _marked(text: str) -> list[Pool]:
    marks = list(islice(_MARK.finditer(text), _MAX_MARKS))
    if not marks:
        return []
    names = _pool_ids_by_name()
    lengths = sorted({len(name) for name in names}, reverse=True)
    pool_ids: set[str] = set()
    for mark in marks:
        starts = [mark.end()]
        if text.startswith("pool ", mark.end()):
            starts.append(mark.end() + len("pool "))
        for start, end in ((start, start + length) for start in starts for length in lengths):
            if text[start:end] in names and not _INSIDE_WORD.match(text, end - 1):
                pool_ids |= names[text[start:end]]
                break
    return list(Pool.objects.filter(id__in=pool_ids).order_by("name", "id"))


def _pool_ids_by_name() -> dict[str, set[str]]:
    """A merged pool's name leads to its heir, and chats may share a title."""
    names: dict[str, set[str]] = {}
    for pool_id, name, heir in Pool.objects.values_list("id", "name", "merged_into"):
        for handle in {pool_id, name or pool_id}:
            names.setdefault(fold(handle), set()).add(heir or pool_id)
    for label in names_of_shared():
        names.setdefault(fold(label), {SHARED})
    return names
