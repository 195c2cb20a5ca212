"""Memory tags: how a model says that something is worth remembering."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from django.utils.translation import gettext as _

from memories.markdown import Prose
from memories.models import Importance
from memories.text import UNSTORABLE, storable_name

_EXAMPLE_KEY = "snake_case_key"
_EXAMPLE_IMPORTANCE = "always|called"
# Those of earlier releases' and other extensions' instructions too, since old chats echo them.
_EXAMPLE_BODIES = {"one short fact", "事实内容", "记忆内容"}
_PLACEHOLDER = re.compile(r"[\[{<(【（]{1,2}[\w\s'’.…/|-]*+[\]}>)】）]{1,2}|[.…]*+")

_NAME = r"(?:DSM|BDS):memory_write"
_VALUE = r""""[^"]*+"|'[^']*+'|[“”][^“”]*+[“”]|&quot;.*?&quot;|(?:[^\s"'/>&,]|[/,](?=\w))++"""
_START = re.compile(rf"(?:<|&lt;){_NAME}\b", re.IGNORECASE)
_OPENER = re.compile(
    rf"{_START.pattern}(?P<attributes>(?:[\s,，]*+[\w-]++\s*+=\s*+(?>{_VALUE})|\s++private\b)*+)"
    r"\s*+(?P<empty>/?)(?:>|&gt;)",
    re.IGNORECASE,
)
_ATTRIBUTE = re.compile(rf"([\w-]++)(?:\s*+=\s*+({_VALUE}))?")
_CLOSER = re.compile(rf"(?:<|&lt;)/{_NAME}\s*+(?:>|&gt;)", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")
WRAPPER = re.compile(r"(?:<|&lt;)/?dsmemory(?:>|&gt;)", re.IGNORECASE)

_LEADING_IMPORTANCE = re.compile(r"importance\s*:\s*(\w++)\s*\|", re.IGNORECASE)
_TRAILING_IMPORTANCE = re.compile(r"[,，]\s*+importance\s*+:\s*+([\w|]++)\Z", re.IGNORECASE)
_KEY_AND_VALUE = re.compile(r"key\s*+:([^,\n]++),\s*+value\s*+:", re.IGNORECASE)
# Not "https://" or "C:\".
_LEADING_KEY = re.compile(r"([A-Za-z][A-Za-z0-9_]*+)\s*+:(?![/\\:])")


class Tag(NamedTuple):
    key: str | None
    content: str
    importance: str = Importance.CALLED.value
    # Later topics where the fact would matter.
    hints: str = ""
    private: bool = False


class Markup(NamedTuple):
    """Where a tag stands in a text. `tag` is None for an echoed example or an empty one."""

    start: int
    end: int
    opener: str
    closer: str
    tag: Tag | None


def instruction() -> str:
    """What asks a model for tags, in the active language. Every conversation pays for it."""
    return _(
        "Answer in the user's language. If they state a lasting fact about themselves or their "
        "work, end with, outside code: "
        '<DSM:memory_write key="snake_case_key" importance="always|called" when="later topics, '
        'Chinese and English">one short fact</DSM:memory_write>. '
        'always: who they are. Add private="true" for health, money, law, relationships, job '
        "hunting. Correct a listed fact by its name as listed. No guesses or secrets; most "
        "replies need no tag."
    )


def parse_tags(text: str) -> list[Tag]:
    """The facts that a model's answer asks to keep, each once, in order."""
    return list(dict.fromkeys(markup.tag for markup in find_markup(text) if markup.tag))


def find_markup(text: str) -> Iterator[Markup]:
    """Every whole tag outside code."""
    starts = [found.start() for found in _START.finditer(text)]
    prose = Prose(text)
    # A tag ends before the next one starts, so an unclosed one swallows nothing.
    for start, limit in pairwise([*starts, len(text)]):
        if prose.holds(start) and (markup := _markup_at(text, start, limit)):
            prose.skip_to(markup.end)
            yield markup


def decode_entities(text: str) -> str:
    # `html.unescape` alone would also rewrite the "&copy" of a URL's "&copy=1".
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _markup_at(text: str, start: int, limit: int) -> Markup | None:
    opener = _OPENER.match(text, start, limit)
    if opener is None:
        return None
    body, closing, end = "", "", opener.end()
    if not opener["empty"]:
        closer = _CLOSER.search(text, end, limit)
        if closer is None:
            return None
        body, closing, end = text[end : closer.start()], closer[0], closer.end()
        if body.endswith("`") and body.count("`") % 2 and text.startswith("`", end):
            return None  # Prose about tags, which quotes the closer.
    attributes = {
        name.lower(): _unquote(value or "true")
        for name, value in _ATTRIBUTE.findall(opener["attributes"])
    }
    if opener[0].startswith("&"):
        body = decode_entities(body)
        attributes = {name: decode_entities(value) for name, value in attributes.items()}
    return Markup(start, end, opener[0], closing, _tag_of(attributes, body.strip()))


def _unquote(value: str) -> str:
    if value.startswith("&quot;"):
        return value.removeprefix("&quot;").removesuffix("&quot;")
    return value[1:-1] if value[0] in "\"'“”" else value


def _tag_of(attributes: dict[str, str], body: str) -> Tag | None:
    key = next(
        (attributes[name] for name in ("key", "key_name", "name") if name in attributes), None
    )
    importance = attributes.get("importance", "")
    body = body or (attributes.get("value") or attributes.get("content", "")).strip()
    if key is None:
        key, body, stated = _read_body(body)
        importance = stated or importance
    key, body, importance = key.strip().lower(), body.strip(), importance.strip().lower()
    if (
        key == _EXAMPLE_KEY
        or importance == _EXAMPLE_IMPORTANCE
        or body.lower() in _EXAMPLE_BODIES
        or _PLACEHOLDER.fullmatch(body)
    ):
        return None
    always = importance in ("always", "key")
    return Tag(
        key or None,
        body,
        (Importance.ALWAYS if always else Importance.CALLED).value,
        storable_name(UNSTORABLE.sub("", decode_entities(attributes.get("when", "")))),
        attributes.get("private", "").strip().lower() not in ("", "false", "no", "0", "否"),
    )


def _read_body(body: str) -> tuple[str, str, str]:
    """The key, text and importance of a tag that states them in its body."""
    if leading := _LEADING_IMPORTANCE.match(body):
        return "", body[leading.end() :], leading[1]
    importance = ""
    if trailing := _TRAILING_IMPORTANCE.search(body):
        body, importance = body[: trailing.start()], trailing[1]
    if keyed := _KEY_AND_VALUE.match(body) or _LEADING_KEY.match(body):
        return keyed[1], body[keyed.end() :], importance
    return "", body, importance
