"""A model's writes. They add and correct facts, but never undo what happened after they spoke."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from django.db.models import F
from django.utils import timezone

from memories import changes
from memories.credentials import looks_like_credential
from memories.errors import Invalid, TooLarge
from memories.models import UNDATED, Change, Entry, HarvestedMessage, Preferences, Suggestion
from memories.queries.statements import Statement
from memories.search import fold
from memories.services.entries import Provenance, entry_add, entry_revise
from memories.services.pools import pool_ensure
from memories.tags import Tag, parse_tags
from memories.text import (
    MAX_NAME_CHARS,
    UNSTORABLE,
    check_content,
    clean_name,
    digest_of,
    storable_name,
)
from memories.transactions import writing

# A model stuck in a loop must not fill the pool, or keep other writers waiting.
MAX_TAGS_PER_MESSAGE = 200


class Status(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    # Waits for the user: the fact is universal or pinned, or the user reviews everything.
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
    tags = parse_tags(text)
    if not tags:
        return []
    if was_harvested(by.origin, message_id):
        return []
    message = digest_of(by.origin, message_id)
    with writing():
        if not HarvestedMessage.objects.get_or_create(digest=message)[1]:
            return []
        by = by._replace(said_at=_plausible_time(by))
        return [
            model_write(tag, pool_id=pool_id, pool_name=pool_name, by=by, add_only=add_only)
            if number < MAX_TAGS_PER_MESSAGE and is_storable(tag)
            else Outcome(Status.DROPPED)
            for number, tag in enumerate(tags)
        ]


def was_harvested(conversation: str, message_id: str) -> bool:
    return HarvestedMessage.objects.filter(digest=digest_of(conversation, message_id)).exists()


@writing()
def model_write(
    tag: Tag, *, pool_id: str, pool_name: str = "", by: Provenance, add_only: bool = False
) -> Outcome:
    """Apply one statement by a model. With `add_only` it may only say something new."""
    tag = Tag(clean_name(tag.key), check_content(tag.content), tag.importance)
    preferences = Preferences.load()
    if is_forbidden(tag, preferences):
        Preferences.objects.get_or_create(id=1)
        Preferences.objects.update(dropped=F("dropped") + 1)
        return Outcome(Status.DROPPED)

    said_at = _plausible_time(by)
    by = by._replace(said_at=said_at)
    statement = Statement(tag, pool_id, by.origin)
    protected = statement.protected_fact()
    fact = protected or statement.fact_in(statement.home)
    is_known = fact is not None and _says(fact, statement)
    if _is_overtaken(statement, said_at, add_only=add_only):
        return Outcome(Status.UNCHANGED, fact) if is_known else Outcome(Status.SKIPPED)
    name = _pool_name(pool_name, preferences) if statement.home == pool_id else ""
    if protected or preferences.review_everything:
        if fact and is_known:
            return _restate(fact, by)
        return _suggest(statement, fact, by, name)
    return _store(statement, fact, by, name)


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


def _plausible_time(by: Provenance) -> datetime:
    # A time from a fast clock would make the fact immune to every tag until then.
    # One near the year 1 could not be shown in every time zone.
    return max(UNDATED, min(by.time(), timezone.now()))


def _is_overtaken(statement: Statement, said_at: datetime, *, add_only: bool) -> bool:
    later = [time for time in (statement.last_change(), statement.rejected_at()) if time]
    return any(add_only or time > said_at for time in later) or statement.was_erased()


def _pool_name(wanted: str, preferences: Preferences) -> str:
    """A chat's title is a model's words too."""
    name = storable_name(UNSTORABLE.sub("", wanted))
    return "" if is_forbidden(Tag(None, name), preferences) else name


def _store(statement: Statement, fact: Entry | None, by: Provenance, pool_name: str) -> Outcome:
    tag = statement.tag
    # Recall prefers a chat's own fact, so a copy there must not keep the old text.
    if statement.home != statement.own_pool and (copy := statement.fact_in(statement.own_pool)):
        if fact is None and copy.importance == tag.importance and _says(copy, statement):
            return _restate(copy, by)
        entry_revise(copy, by, content=tag.content)
    if fact is None:
        pool_id = pool_ensure(statement.home, name=pool_name)
        blank = Entry(pool_id=pool_id, key=tag.key, importance=tag.importance)
        return Outcome(Status.ADDED, entry_add(blank, tag.content, by))
    if _says(fact, statement):
        return _restate(fact, by)
    return Outcome(Status.UPDATED, entry_revise(fact, by, content=tag.content))


def _says(fact: Entry, statement: Statement) -> bool:
    return fact.digest == statement.text_digest


def _restate(fact: Entry, by: Provenance) -> Outcome:
    """The text was still true at this time, so a tag from in between is out of date."""
    fact.changed_at = by.time()
    fact.save(update_fields=["changed_at"])
    return Outcome(Status.UNCHANGED, fact)


def _suggest(statement: Statement, fact: Entry | None, by: Provenance, pool_name: str) -> Outcome:
    if waiting := statement.waiting_suggestion():
        return Outcome(Status.SUGGESTED, fact, waiting)
    if statement.rejected_at():
        return Outcome(Status.SKIPPED)
    suggestion = Suggestion.objects.create(
        pool_id=fact.pool_id if fact else pool_ensure(statement.home, name=pool_name),
        key=(fact.key if fact else statement.tag.key) or "",
        content=statement.tag.content,
        digest=statement.digest,
        importance=statement.tag.importance,
        source=by.source,
        origin=by.origin[:MAX_NAME_CHARS],
        timestamp=by.time(),
        target=fact,
        target_version=fact.version if fact else "",
    )
    changes.record(Change.Topic.SUGGESTION, Change.Action.ADDED, str(suggestion.uuid))
    return Outcome(Status.SUGGESTED, fact, suggestion)
