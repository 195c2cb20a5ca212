"""What the page shows in place of each memory tag.

A chip tells how things stand now, so it is also right for a message that was harvested long ago.
"""

import re
from functools import cached_property
from itertools import islice
from typing import Literal, TypedDict

from memories.models import Entry, Preferences, Suggestion
from memories.queries.pools import chat_pool_id
from memories.queries.rows import Row, row_of
from memories.queries.statements import Statement
from memories.services.harvest import MAX_TAGS_PER_MESSAGE, is_forbidden, is_storable
from memories.services.undo import is_undoable
from memories.tags import Markup, Tag, find_markup

ChipStatus = Literal["remembered", "waiting", "dropped", "skipped", "ignored"]

_LOST_IN_RENDERING = re.compile(r"[\s*_~`\\]+")
_NAMELESS_SEARCHED = 100


class Chip(TypedDict):
    markup: str
    key: str | None
    content: str
    status: ChipStatus
    entry: Row | None
    suggestionId: str | None
    undoable: bool


class Chips:
    def __init__(self, conversation: str, *, rendered: bool) -> None:
        self.conversation = conversation
        self.rendered = rendered

    def of(self, text: str) -> list[Chip]:
        chips, seen = [], set()
        for markup in islice(find_markup(text), MAX_TAGS_PER_MESSAGE):
            tag = None if markup.tag in seen else markup.tag
            seen.add(tag)
            chips.append(self._chip(text, markup, tag))
        return chips

    @cached_property
    def _preferences(self) -> Preferences:
        return Preferences.load()

    def _chip(self, text: str, markup: Markup, tag: Tag | None) -> Chip:
        status, fact, suggestion = self._standing(tag) if tag else ("ignored", None, None)
        return Chip(
            markup=text[markup.start : markup.end],
            key=tag.key if tag else None,
            content=tag.content if tag else "",
            status=status,
            entry=row_of(fact) if fact else None,
            suggestionId=str(suggestion.uuid) if suggestion else None,
            undoable=fact is not None and is_undoable(fact, self.conversation),
        )

    def _standing(self, tag: Tag) -> tuple[ChipStatus, Entry | None, Suggestion | None]:
        if not is_storable(tag):
            return "dropped", None, None
        statement = Statement(tag, chat_pool_id(self.conversation), self.conversation)
        homes = (statement.fact_in(pool_id) for pool_id in (statement.home, statement.own_pool))
        facts = [fact for fact in (statement.protected_fact(), *homes) if fact]
        fact = next((fact for fact in facts if fact.digest == statement.text_digest), None)
        if fact := fact or (_rendered_as(statement, facts) if self.rendered else None):
            return "remembered", fact, None
        if suggestion := statement.waiting_suggestion():
            return "waiting", None, suggestion
        return "dropped" if is_forbidden(tag, self._preferences) else "skipped", None, None


def _rendered_as(statement: Statement, keyed: list[Entry]) -> Entry | None:
    """The fact whose text a page shows, less its Markdown, as this statement."""
    facts = Entry.objects.live().with_content()
    if statement.tag.key:
        facts = facts.filter(id__in=[fact.id for fact in keyed])
    else:
        facts = facts.filter(pool=statement.home, key=None).newest_first()[:_NAMELESS_SEARCHED]
    shown = _LOST_IN_RENDERING.sub("", statement.tag.content)
    for fact_id, content in facts.values_list("id", "content"):  # type: ignore[misc]
        if _LOST_IN_RENDERING.sub("", content) == shown:
            return Entry.objects.select_related("pool").filter(id=fact_id).first()
    return None
