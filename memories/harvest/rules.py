"""A model's writes. They add and correct facts, but never undo what happened after they spoke."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from memories import changes
from memories.database.transactions import recording, writing
from memories.errors import Invalid, TooLarge
from memories.harvest import privacy
from memories.harvest.clock import Order, order_of, plausible
from memories.harvest.credentials import looks_like_credential
from memories.harvest.statements import Statement
from memories.harvest.tags import Tag, parse_tags
from memories.models import (
    Change,
    Entry,
    HarvestedMessage,
    Mention,
    Pool,
    Preferences,
    Source,
    Suggestion,
)
from memories.search import fold
from memories.services.entries import Provenance, entry_revise, fact_add_beside, free_key
from memories.services.pools import pool_ensure
from memories.services.suggestions import suggestions_withdraw
from memories.text import (
    MAX_NAME_CHARS,
    UNSTORABLE,
    check_content,
    clean_name,
    digest_of,
    storable_name,
)

# A model stuck in a loop must not fill the pool, or keep other writers waiting.
MAX_TAGS_PER_MESSAGE = 200


class Status(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    # Waits for the user: the fact is protected, the user reviews everything, or a wrong clock
    # hides which is newer.
    SUGGESTED = "suggested"
    # Looks like a credential, holds a blocked word, or cannot be stored.
    DROPPED = "dropped"
    # Older than a change to the fact, or already erased or rejected.
    SKIPPED = "skipped"


class Outcome(NamedTuple):
    status: Status
    entry: Entry | None = None
    suggestion: Suggestion | None = None


def harvest_message(
    text: str,
    *,
    message_id: str,
    pool_id: str,
    pool_name: str = "",
    by: Provenance,
    add_only: bool = False,
) -> list[Outcome]:
    """Apply the tags of one complete answer, with an outcome for each. A repeat gives none."""
    return harvest_tags(
        parse_tags(text),
        message_id=message_id,
        pool_id=pool_id,
        pool_name=pool_name,
        by=by,
        add_only=add_only,
    )


def harvest_tags(
    tags: Sequence[Tag],
    *,
    message_id: str,
    pool_id: str,
    pool_name: str = "",
    by: Provenance,
    add_only: bool = False,
) -> list[Outcome]:
    """The same for tags that are parsed already. With `add_only` they may only say what is new."""
    if not tags or was_harvested(by.origin, message_id):
        return []
    message = HarvestedMessage.digest_for(by.origin, message_id)
    with writing():
        if not HarvestedMessage.objects.get_or_create(digest=message)[1]:
            return []
        kept = [tag for tag in tags[:MAX_TAGS_PER_MESSAGE] if is_storable(tag)]
        answer = _Answer(kept, pool_id, pool_name, by, message=message, add_only=add_only)
        outcomes = {tag: answer.apply(tag) for tag in kept}
        return [outcomes.get(tag, Outcome(Status.DROPPED)) for tag in tags]


@writing()
def model_write(tag: Tag, *, pool_id: str, pool_name: str = "", by: Provenance) -> Outcome:
    """Apply one statement that a model makes through a tool."""
    tag = tag._replace(key=clean_name(tag.key), content=check_content(tag.content))
    return _Answer([tag], pool_id, pool_name, by).apply(tag)


def was_harvested(conversation: str, message_id: str) -> bool:
    digest = HarvestedMessage.digest_for(conversation, message_id)
    return HarvestedMessage.objects.filter(digest=digest).exists()


@recording()
def harvest_exclude(conversation: str, message_id: str) -> None:
    """Keep a message's tags out for good, however it arrives again."""
    digest = HarvestedMessage.digest_for(conversation, message_id)
    HarvestedMessage.objects.get_or_create(digest=digest)


def is_storable(tag: Tag) -> bool:
    try:
        clean_name(tag.key)
        check_content(tag.content)
    except (Invalid, TooLarge):
        return False
    return True


def is_forbidden(tag: Tag, preferences: Preferences) -> bool:
    said = fold(f"{tag.key or ''}\n{tag.content}")
    words = (word.strip() for word in fold(preferences.blocked_words).splitlines())
    return any(word and word in said for word in words) or looks_like_credential(
        tag.key, tag.content
    )


class _Answer:
    """The tags of one message, on their way into the pool. The caller is writing."""

    def __init__(
        self,
        tags: Sequence[Tag],
        pool_id: str,
        pool_name: str,
        by: Provenance,
        *,
        message: str = "",
        add_only: bool = False,
    ) -> None:
        self.said = {(tag.key, digest_of(tag.content)) for tag in tags}
        self.pool_id, self.pool_name = pool_id, pool_name
        self.message, self.add_only = message, add_only
        # DSH reports an answer as it ends, so none of its times is really yet to come.
        self.claimed_time = plausible(by.time()) if by.source == Source.DSH else by.time()
        self.by = by._replace(said_at=plausible(by.time()), restricted=True)
        self.preferences = Preferences.load()

    def apply(self, tag: Tag) -> Outcome:
        if is_forbidden(tag, self.preferences):
            self.preferences.dropped += 1
            Preferences.store(dropped=self.preferences.dropped)
            return Outcome(Status.DROPPED)
        statement = Statement(
            tag._replace(hints=self._allowed(tag.hints)), self.pool_id, self.by.origin
        )
        target, twin = statement.target, statement.twin
        if target and (tag.key, target.digest) in self.said:
            # Two tags with one key in one answer are two facts.
            target, twin = None, twin or statement.twin_at_home
        if twin:
            return self._repeat(statement, twin)

        order = self._order(statement, target)
        if order == Order.BEFORE or statement.was_erased():
            return Outcome(Status.SKIPPED)
        is_protected = target is not None and target.is_protected
        if is_protected or order == Order.UNKNOWN or self.preferences.review_everything:
            return self._suggest(statement, target)
        return self._correct(statement, target) if target else self._add(statement)

    def _order(self, statement: Statement, target: Entry | None) -> Order:
        """Where the message stands beside the last change that it would overrule."""
        changed_at = target.changed_at if target else statement.last_loss()
        times = [time for time in (changed_at, statement.rejected_at()) if time]
        if not times:
            return Order.AFTER
        if self.add_only:
            return Order.BEFORE
        order = order_of(self.claimed_time, max(times))
        # A chat's own messages arrive oldest first, whatever the clock says.
        if order == Order.UNKNOWN and target and statement.wrote_current_text(target):
            return Order.AFTER
        return order

    def _add(self, statement: Statement) -> Outcome:
        tag = statement.tag
        blank = Entry(
            pool_id=self._home(statement),
            key=statement.key,
            importance=tag.importance,
            hints=tag.hints,
            private=statement.is_private,
        )
        fact = fact_add_beside(blank, tag.content, self.by)
        self._note(statement, fact, Mention.Role.WROTE)
        return Outcome(Status.ADDED, fact)

    def _correct(self, statement: Statement, fact: Entry) -> Outcome:
        fact.hints = statement.tag.hints or fact.hints
        fact.private |= statement.is_private
        entry_revise(fact, self.by, content=statement.tag.content)
        self._note(statement, fact, Mention.Role.WROTE)
        return Outcome(Status.UPDATED, fact)

    def _repeat(self, statement: Statement, fact: Entry) -> Outcome:
        """The text was still true at this time, so what was said in between is out of date."""
        if not self.add_only:
            fact.changed_at = max(fact.changed_at, self.by.time())
            between = fact.suggestions.filter(timestamp__lte=self.by.time())
            own = between.filter(message=self.message).exclude(message="")
            if fact == statement.target:
                suggestions_withdraw(between.exclude(id__in=own))
        before = fact.hints, fact.private
        if not statement.said_privately:
            fact.hints = fact.hints or statement.tag.hints
        fact.private |= statement.tag.private and not fact.privacy_chosen
        fact.save(update_fields=["changed_at", "hints", "private"])
        if (fact.hints, fact.private) != before:
            changes.record(Change.Topic.ENTRY, Change.Action.CHANGED, fact.ref)
        self._note(statement, fact, Mention.Role.REPEATED)
        return Outcome(Status.UNCHANGED, fact)

    def _suggest(self, statement: Statement, fact: Entry | None) -> Outcome:
        tag = statement.tag
        if suggestion := statement.waiting_suggestion():
            suggestion.timestamp = max(suggestion.timestamp, self.by.time())
            suggestion.private |= statement.is_private
            suggestion.save(update_fields=["timestamp", "private"])
            return Outcome(Status.SUGGESTED, fact, suggestion)
        if statement.rejected_at():
            return Outcome(Status.SKIPPED)
        self._own_pool()
        pool_id = fact.pool_id if fact else self._home(statement)
        suggestion = Suggestion.objects.create(
            pool_id=pool_id,
            key=(fact.key if fact else statement.key and free_key(pool_id, statement.key)) or "",
            content=tag.content,
            digest=statement.digest,
            importance=tag.importance,
            hints=tag.hints,
            private=statement.is_private,
            said_in_id=self.pool_id,
            message=self.message,
            source=self.by.source,
            origin=self.by.origin[:MAX_NAME_CHARS],
            timestamp=self.by.time(),
            target=fact,
            target_version=fact.version if fact else "",
        )
        changes.record(Change.Topic.SUGGESTION, Change.Action.ADDED, str(suggestion.uuid))
        return Outcome(Status.SUGGESTED, fact, suggestion)

    def _note(self, statement: Statement, fact: Entry, role: Mention.Role) -> None:
        if self.by.origin:
            Mention.objects.create(
                conversation=digest_of(self.by.origin),
                name=statement.name,
                entry=fact,
                role=role,
                said_in=self.pool_id,
                message=self.message,
                number=fact.number,
            )

    def _home(self, statement: Statement) -> str:
        is_own = statement.home == statement.own_pool
        return self._own_pool() if is_own else pool_ensure(statement.home)

    def _own_pool(self) -> str:
        kind = Pool.Kind.PROJECT if self.by.source == Source.DSH else Pool.Kind.CHAT
        name = self._allowed(storable_name(UNSTORABLE.sub("", self.pool_name)))
        return pool_ensure(self.pool_id, name=name, kind=kind)

    def _allowed(self, words: str) -> str:
        """A chat's title and a tag's hints are a model's words too."""
        forbidden = words and (
            is_forbidden(Tag(None, words), self.preferences) or privacy.holds_secret(None, words)
        )
        return "" if forbidden else words
