"""Settling what a model has proposed."""

from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories import changes
from memories.errors import Conflict, Missing
from memories.models import Change, Entry, Suggestion
from memories.queries.suggestions import fact_replaced_by, suggestions_waiting
from memories.services.entries import Provenance, entry_revise, fact_write
from memories.transactions import writing


class Overtaken(Conflict):
    code = "overtaken"
    template = _("The fact has changed since this was suggested. Compare the two again.")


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


def _waiting(uuid: UUID) -> Suggestion:
    if suggestion := suggestions_waiting().filter(uuid=uuid).first():
        return suggestion
    raise Missing(_("That suggestion is no longer waiting."))


def _settle(suggestion: Suggestion, status: Suggestion.Status) -> None:
    Suggestion.objects.filter(id=suggestion.id).update(
        status=status, settled_at=timezone.now(), key="", content="", target=None
    )
    changes.record(Change.Topic.SUGGESTION, Change.Action.DELETED, str(suggestion.uuid))
