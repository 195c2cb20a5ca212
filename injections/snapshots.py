"""Queueing a memory for a conversation, and what that would cost."""

from dataclasses import replace
from typing import TypedDict
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from injections.conversations import announce, current_budget
from injections.models import Conversation, Snapshot
from injections.wrapper import Excerpt
from memories.errors import Conflict, Invalid, Missing, TooLarge
from memories.queries.lookup import require_version
from memories.queries.pages import text_range
from memories.services.entries import entry_at_version
from memories.transactions import recording


class OverBudget(TooLarge):
    code = "over_budget"
    template = _(
        "This needs %(cost)d characters, and one step has room for %(budget)d."
        " Inject a page or a pointer instead."
    )


class AlreadyAdmitted(Conflict):
    code = "already_admitted"
    template = _("It has already entered the conversation, and cannot be withdrawn.")


class Offer(TypedDict):
    cost: int
    fits: bool
    # Of the same snapshot, if the conversation has it already: "pending" or "admitted".
    status: str | None


class PageOffer(Offer):
    offset: int
    limit: int


class Quote(TypedDict):
    budget: int
    totalChars: int
    whole: Offer
    page: PageOffer | None
    pointer: Offer


def excerpt_find(handle: str, version: str, number: int | None = None) -> Excerpt:
    """The whole current text, or the earlier text `number`, of an entry seen at `version`."""
    entry = entry_at_version(handle, version)
    if number is None:
        return Excerpt.whole(entry)
    require_version(entry, number)
    digest, chars = entry.versions.values_list("digest", "chars").get(number=number)
    return Excerpt(entry, number, digest, chars, 0, chars)


def quote(
    conversation: Conversation | None, whole: Excerpt, *, offset: int = 0, limit: int | None = None
) -> Quote:
    """The three ways to inject a text. The page is the longest from `offset` that fits."""
    budget = current_budget()
    held = dict(_held(conversation).values_list("fingerprint", "status")) if conversation else {}

    def offer(excerpt: Excerpt) -> Offer:
        cost = excerpt.cost
        return {"cost": cost, "fits": cost <= budget, "status": held.get(excerpt.fingerprint)}

    page = _shortened(_page(whole, offset, limit), budget)
    return {
        "budget": budget,
        "totalChars": whole.total,
        "whole": offer(whole),
        "page": {**offer(page), "offset": page.offset, "limit": page.chars} if page else None,
        "pointer": offer(_pointer(whole)),
    }


@recording()
def snapshot_queue(
    conversation: Conversation,
    handle: str,
    version: str,
    *,
    number: int | None = None,
    offset: int | None = None,
    limit: int | None = None,
    pointer: bool = False,
) -> tuple[Snapshot, bool]:
    """Queue a text for the conversation's next step, and tell whether the snapshot is new.

    An offset without a limit means as much as fits.
    """
    budget, whole = current_budget(), excerpt_find(handle, version, number)
    excerpt = _pointer(whole) if pointer else _page(whole, offset or 0, limit)
    if not pointer and offset is not None and limit is None:
        excerpt = _shortened(excerpt, budget) or excerpt
    if same := _held(conversation).filter(fingerprint=excerpt.fingerprint).first():
        return same, False
    if excerpt.cost > budget:
        offers = quote(conversation, whole, offset=excerpt.offset)
        raise OverBudget(cost=excerpt.cost, **offers)
    text, _total = text_range(excerpt.entry, excerpt.number, excerpt.offset, excerpt.chars)
    version_id = excerpt.entry.versions.values_list("id", flat=True).get(number=excerpt.number)
    snapshot = snapshot_of(conversation, excerpt, version_id, text)
    snapshot.save()
    announce(conversation)
    return snapshot, True


@recording()
def snapshot_cancel(conversation: Conversation | None, uuid: UUID) -> None:
    """The record stays, since a step that is under way may admit it after all."""
    snapshot = Snapshot.objects.filter(conversation=conversation, uuid=uuid).first()
    if snapshot is None:
        raise Missing(_("This conversation has no such snapshot."))
    if snapshot.status in {Snapshot.Status.ADMITTED, Snapshot.Status.COMPACTED}:
        raise AlreadyAdmitted
    snapshot.status = Snapshot.Status.CANCELLED
    snapshot.save(update_fields=["status"])
    announce(snapshot.conversation)


def snapshot_of(
    conversation: Conversation,
    excerpt: Excerpt,
    version_id: int,
    text: str,
    *,
    in_opening: bool = False,
) -> Snapshot:
    return Snapshot(
        conversation_id=conversation.id,
        version_id=version_id,
        form=excerpt.form,
        offset=excerpt.offset,
        end=excerpt.end,
        fingerprint=excerpt.fingerprint,
        message=excerpt.message(text),
        in_opening=in_opening,
    )


def _held(conversation: Conversation) -> QuerySet[Snapshot]:
    """What the model can see, or soon will."""
    return conversation.snapshots.filter(
        status__in=[Snapshot.Status.PENDING, Snapshot.Status.ADMITTED]
    )


def _pointer(whole: Excerpt) -> Excerpt:
    return replace(whole, offset=0, end=0)


def _page(whole: Excerpt, offset: int, limit: int | None) -> Excerpt:
    if offset >= whole.total:
        raise Invalid(_("The text has only %(totalChars)d characters."), totalChars=whole.total)
    return replace(whole, offset=offset, end=min(offset + (limit or whole.total), whole.total))


def _shortened(excerpt: Excerpt, budget: int) -> Excerpt | None:
    """The start of `excerpt` that fits, or None if the wrapper alone is too long."""
    # A loop, since cutting a text changes the label that gives its range.
    while (excess := excerpt.cost - budget) > 0:
        if excess >= excerpt.chars:
            return None
        excerpt = replace(excerpt, end=excerpt.end - excess)
    return excerpt
