"""Settling what a model has proposed."""

from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories import changes
from memories.database.transactions import writing
from memories.errors import Conflict, Missing
from memories.harvest.privacy import holds_secret, is_private
from memories.models import Change, Entry, Suggestion
from memories.queries.suggestions import fact_replaced_by, suggestions_waiting
from memories.services.bulk import changed_since
from memories.services.entries import Provenance, entry_revise, fact_add_beside
from memories.services.pools import pool_ensure


class Overtaken(Conflict):
    code = "overtaken"
    template = _("The fact has changed since this was suggested. Compare the two again.")


class Reviewed(NamedTuple):
    """`left` suggestions still wait, because the user has not seen what they would do now."""

    total: int
    left: int


@writing()
def suggestion_accept(uuid: UUID, *, seen_version: str = "") -> Entry:
    """Apply a suggestion. `seen_version` is that of the fact which the user compared it with."""
    suggestion = _waiting(uuid)
    if fact := fact_replaced_by(suggestion):
        if fact.version != (seen_version or suggestion.target_version):
            raise Overtaken(ref=fact.ref, version=fact.version)
        _replace(fact, suggestion)
    else:
        fact = _add(suggestion)
    _settle(suggestion, Suggestion.Status.ACCEPTED)
    return fact


@writing()
def suggestion_keep_both(uuid: UUID) -> Entry:
    """Store a suggestion as a fact of its own, beside the one that it would replace."""
    suggestion = _waiting(uuid)
    fact = _add(suggestion)
    _settle(suggestion, Suggestion.Status.ACCEPTED)
    return fact


def _replace(fact: Entry, suggestion: Suggestion) -> None:
    # Someone who chose to share a diagnosis, and accepts its correction, shares that too.
    shared_knowingly = (
        fact.privacy_chosen
        and not fact.private
        and is_private(fact.key, fact.current_version().content)
        and not holds_secret(fact.key, suggestion.content)
    )
    if not shared_knowingly:
        fact.privacy_chosen = False
        fact.private |= suggestion.private
    fact.hints = suggestion.hints or fact.hints
    entry_revise(fact, _provenance(suggestion), content=suggestion.content)


def _add(suggestion: Suggestion) -> Entry:
    blank = Entry(
        pool_id=pool_ensure(suggestion.pool_id),
        key=suggestion.key or None,
        importance=suggestion.importance,
        hints=suggestion.hints,
        private=suggestion.private,
    )
    return fact_add_beside(blank, suggestion.content, _provenance(suggestion))


def _provenance(suggestion: Suggestion) -> Provenance:
    return Provenance(suggestion.source, suggestion.origin, dated=suggestion.timestamp)


@writing()
def suggestion_reject(uuid: UUID) -> None:
    _settle(_waiting(uuid), Suggestion.Status.REJECTED)


@writing()
def suggestions_accept(suggestions: QuerySet[Suggestion], *, seen: int) -> Reviewed:
    """Accept those that are not overtaken. Of two for one fact, the newer overtakes the older."""
    known, left = _known_at(suggestions, seen)
    total = 0
    for suggestion in known:
        try:
            suggestion_accept(suggestion.uuid)
            total += 1
        except Overtaken:
            left += 1
    return Reviewed(total, left)


@writing()
def suggestions_reject(suggestions: QuerySet[Suggestion], *, seen: int) -> Reviewed:
    known, left = _known_at(suggestions, seen)
    for suggestion in known:
        _settle(suggestion, Suggestion.Status.REJECTED)
    return Reviewed(len(known), left)


def suggestions_withdraw(suggestions: QuerySet[Suggestion]) -> None:
    """Drop what its model no longer says. Unlike a rejected one, it may be suggested again."""
    waiting = suggestions.filter(status=Suggestion.Status.WAITING)
    for suggestion in waiting:
        changes.record(Change.Topic.SUGGESTION, Change.Action.DELETED, str(suggestion.uuid))
        suggestion.delete()


def _known_at(suggestions: QuerySet[Suggestion], seen: int) -> tuple[list[Suggestion], int]:
    """Those that waited when the feed stood at `seen`, and how many have come since."""
    newer = set(changed_since(seen, Change.Topic.SUGGESTION))
    waiting = list(suggestions_waiting().filter(id__in=suggestions.values("id")))
    known = [suggestion for suggestion in waiting if str(suggestion.uuid) not in newer]
    return known, len(waiting) - len(known)


def _waiting(uuid: UUID) -> Suggestion:
    if suggestion := suggestions_waiting().filter(uuid=uuid).first():
        return suggestion
    raise Missing(_("That suggestion is no longer waiting."))


def _settle(suggestion: Suggestion, status: Suggestion.Status) -> None:
    Suggestion.objects.filter(id=suggestion.id).update(
        status=status, settled_at=timezone.now(), key="", content="", hints="", target=None
    )
    changes.record(Change.Topic.SUGGESTION, Change.Action.DELETED, str(suggestion.uuid))
