"""Settling what a model has proposed."""

from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories import changes
from memories.errors import Conflict, Missing
from memories.models import Change, Entry, Suggestion
from memories.queries.suggestions import fact_replaced_by, suggestions_waiting
from memories.services.bulk import changed_since
from memories.services.entries import Provenance, entry_revise, fact_write
from memories.transactions import writing


class Overtaken(Conflict):
    code = "overtaken"
    template = _("The fact has changed since this was suggested. Compare the two again.")


class Settled(NamedTuple):
    """`left` suggestions still wait, because the user has not seen what they would do now."""

    total: int
    left: int


@writing()
def suggestion_accept(uuid: UUID, *, seen_version: str = "") -> Entry:
    """Apply a suggestion. `seen_version` is that of the fact which the user compared it with."""
    suggestion = _waiting(uuid)
    by = Provenance(suggestion.source, suggestion.origin)
    if fact := fact_replaced_by(suggestion):
        if fact.version != (seen_version or suggestion.target_version):
            raise Overtaken(ref=fact.ref, version=fact.version)
        entry_revise(fact, by, content=suggestion.content)
    else:
        fact, _created = fact_write(
            suggestion.content,
            by,
            key=suggestion.key,
            pool_id=suggestion.pool_id,
            importance=suggestion.importance,
        )
    _settle(suggestion, Suggestion.Status.ACCEPTED)
    return fact


@writing()
def suggestion_reject(uuid: UUID) -> None:
    _settle(_waiting(uuid), Suggestion.Status.REJECTED)


@writing()
def suggestions_accept(suggestions: QuerySet[Suggestion], *, seen: int) -> Settled:
    """Accept those that are not overtaken. Of two for one fact, the newer overtakes the older."""
    known, left = _known_at(suggestions, seen)
    total = 0
    for suggestion in known:
        try:
            suggestion_accept(suggestion.uuid)
            total += 1
        except Overtaken:
            left += 1
    return Settled(total, left)


@writing()
def suggestions_reject(suggestions: QuerySet[Suggestion], *, seen: int) -> Settled:
    known, left = _known_at(suggestions, seen)
    for suggestion in known:
        _settle(suggestion, Suggestion.Status.REJECTED)
    return Settled(len(known), left)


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
        status=status, settled_at=timezone.now(), key="", content="", target=None
    )
    changes.record(Change.Topic.SUGGESTION, Change.Action.DELETED, str(suggestion.uuid))
