"""What the page shows in place of each memory tag."""

from itertools import islice
from typing import TypedDict

from artifacts.deepseek import without_markup
from memories.harvest.rules import MAX_TAGS_PER_MESSAGE
from memories.harvest.standing import Standing, standing_of
from memories.harvest.tags import Tag, find_markup
from memories.harvest.undo import is_undoable
from memories.queries.pools import chat_pool_id
from memories.queries.rows import Row, row_of

_REPLACED_CHARS = 200


class Chip(TypedDict):
    markup: str
    key: str | None
    content: str
    # A `Standing`'s, or "ignored" for an echoed example or a repeat.
    status: str
    entry: Row | None
    suggestionId: str | None
    undoable: bool
    # The start of the text that the tag replaced, or would replace.
    replaced: str | None


def chips_of(text: str, conversation: str, *, rendered: bool) -> list[Chip]:
    """`rendered` says that the text was read from a page, and has lost its Markdown."""
    chips, seen = [], set()
    for markup in islice(find_markup(text), MAX_TAGS_PER_MESSAGE):
        tag = None if markup.tag in seen else markup.tag
        seen.add(tag)
        written = text[markup.start : markup.end]
        chips.append(_chip(written, tag, conversation, rendered) if tag else _ignored(written))
    return chips


def _chip(markup: str, tag: Tag, conversation: str, rendered: bool) -> Chip:
    plain = without_markup if rendered else None
    standing = standing_of(tag, conversation, chat_pool_id(conversation), plain)
    fact, suggestion = standing.entry, standing.suggestion
    is_current = standing.status == "remembered"
    return Chip(
        markup=markup,
        key=tag.key,
        content=tag.content,
        status=standing.status,
        entry=row_of(fact) if fact else None,
        suggestionId=str(suggestion.uuid) if suggestion else None,
        undoable=fact is not None and is_current and is_undoable(fact, conversation),
        replaced=_replaced(standing),
    )


def _replaced(standing: Standing) -> str | None:
    """The page can read a chip, so it never gets a private fact's other text."""
    fact = standing.suggestion.target if standing.suggestion else standing.entry
    if not (fact and standing.replaced) or not fact.is_public:
        return None
    return standing.replaced[:_REPLACED_CHARS]


def _ignored(markup: str) -> Chip:
    return Chip(
        markup=markup,
        key=None,
        content="",
        status="ignored",
        entry=None,
        suggestionId=None,
        undoable=False,
        replaced=None,
    )
