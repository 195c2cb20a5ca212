"""Who has called: conversations, and the DSH host."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from django.utils import timezone

from injections.models import DEFAULT_BUDGET, Conversation, Host
from memories import changes
from memories.database.transactions import record_soon
from memories.models import Change
from memories.text import MAX_NAME_CHARS, check_storable, digest_of

# Noting every contact would make each model step wait for the disk, and for other writers.
_CONTACT_PRECISION = timedelta(minutes=1)


def conversation_find(handle: str) -> Conversation | None:
    return next(iter(Conversation.objects.filter(digest=digest_of(check_storable(handle)))), None)


def conversation_seen(
    handle: str, source: str, *, workspace: str = "", project: str = ""
) -> Conversation:
    """The conversation with the client's id `handle`, created on first use.

    This waits for no writer, so a new one may come back unsaved: see `conversation_stored`.
    """
    place = {"workspace": workspace[:MAX_NAME_CHARS], "project": project}
    known = conversation_find(handle)
    seen = known or Conversation(
        handle=handle, digest=digest_of(handle), source=source, diff_position=changes.latest()
    )
    news = {
        field: value for field, value in place.items() if value not in {"", getattr(seen, field)}
    }
    if known and not news and _is_recent(known.last_seen_at):
        return known
    contact = news | {"last_seen_at": timezone.now()}
    for field, value in contact.items():
        setattr(seen, field, value)
    record_soon(lambda: _record_contact(seen, contact))
    return known or conversation_find(handle) or seen


def _record_contact(conversation: Conversation, contact: Mapping[str, object]) -> None:
    if not Conversation.objects.filter(digest=conversation.digest).update(**contact):
        Conversation.objects.create(digest=conversation.digest, **_first_contact(conversation))


def conversation_stored(conversation: Conversation) -> Conversation:
    """Its row as it is now, saved first if need be. The caller is writing."""
    first = _first_contact(conversation)
    return Conversation.objects.get_or_create(digest=conversation.digest, defaults=first)[0]


def _first_contact(conversation: Conversation) -> dict[str, object]:
    fields = ("handle", "source", "workspace", "project", "first_seen_at", "diff_position")
    return {field: getattr(conversation, field) for field in fields}


def announce(conversation: Conversation) -> None:
    """Tell live views that what the conversation holds has changed. The caller is writing."""
    changes.record(Change.Topic.SNAPSHOT, Change.Action.CHANGED, conversation.handle)


def last_host() -> Host | None:
    """When DSH last called, with its version and budget, or None if it never has."""
    return next(iter(Host.objects.all()), None)


def current_budget() -> int:
    return host.budget if (host := last_host()) else DEFAULT_BUDGET


def host_seen(*, version: str, budget: int) -> None:
    host = last_host()
    if host and (host.version, host.budget) == (version, budget) and _is_recent(host.last_seen_at):
        return
    record_soon(Host(id=1, version=version, budget=budget).save)


def _is_recent(moment: datetime) -> bool:
    return timezone.now() - moment < _CONTACT_PRECISION
