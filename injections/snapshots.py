"""A conversation's queue: what is in it, what its next step takes, and what more would cost."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any, TypedDict
from uuid import UUID, uuid5

from django.db.models import F
from django.utils.translation import gettext_lazy as _

from injections.conversations import announce, conversation_stored, current_budget
from injections.models import Conversation, Snapshot
from injections.models.snapshots import SnapshotQuerySet
from injections.opening import plan_opening
from injections.selection import Budget
from injections.wrapper import Portion
from memories import markdown
from memories.database.transactions import recording
from memories.errors import Conflict, Invalid, Missing, TooLarge
from memories.models import Entry, Version
from memories.queries.audience import Audience
from memories.queries.lookup import version_find
from memories.queries.pages import sources_cited
from memories.services.entries import entry_at_version

Status = Snapshot.Status


class OverBudget(TooLarge):
    code = "over_budget"
    template = _(
        "This needs %(cost)d characters, and one step has room for %(budget)d."
        " Inject a page or a pointer instead."
    )


class PrivatePointer(Invalid):
    code = "private_pointer"
    template = _("A model cannot read a private memory by itself. Inject its text instead.")


class AlreadyAdmitted(Conflict):
    code = "already_admitted"
    template = _("It has already entered the conversation, and cannot be withdrawn.")


class Offer(TypedDict):
    cost: int
    fits: bool
    # The next step has no room left for it.
    waits: bool
    # Of the same snapshot, if the conversation has it already: "pending" or "admitted".
    status: str | None
    snapshot: str | None


class PageOffer(Offer):
    offset: int
    limit: int


class Quote(TypedDict):
    budget: int
    totalChars: int
    whole: Offer
    page: PageOffer | None
    # None for a private entry.
    pointer: Offer | None


class NextStep:
    """The opening goes first, and then the oldest clicks that fit. Working it out writes nothing.

    `sent` has the fingerprints of what the model can see already.
    """

    def __init__(
        self, conversation: Conversation, budget: int, *, sent: Collection[str] = ()
    ) -> None:
        self.conversation, self.budget = conversation, budget
        self.project = Audience.model(conversation.project).project
        is_waiting = conversation.opening == Conversation.Opening.WAITING
        self.plan = plan_opening(budget, self.project) if is_waiting else None
        self.note = self.plan.note if self.plan else ""
        self.room_after_opening = budget - len(self.note) - (self.plan.cost if self.plan else 0)

        pending = Snapshot.objects.of(conversation).pending().with_entries()
        queued = {one.fingerprint: one for one in pending.order_by("-in_opening", "id")}
        self.opening = [queued.pop(one.fingerprint, one) for one in self._opening_snapshots()]
        waiting = [one for one in queued.values() if one.fingerprint not in sent]
        # One text over the budget may go, on top of what fits.
        excess = next((one for one in waiting if one.despite_budget), None)
        left = Budget(self.room_after_opening)
        self.snapshots = self.opening + [
            one for one in waiting if one is excess or left.spend(len(one.message))
        ]
        self.room = left.room

    def takes(self, fingerprint: str) -> bool:
        return any(one.fingerprint == fingerprint for one in self.snapshots)

    def _opening_snapshots(self) -> list[Snapshot]:
        if not self.plan or not self.plan.chosen:
            return []
        current = Version.objects.filter(entry__in=self.plan.chosen, number=F("entry__number"))
        versions = {version.entry_id: version for version in current}
        snapshots = []
        for entry in self.plan.chosen:
            version = versions.get(entry.id)
            # One that has changed since the plan was made may now be private, or too long.
            if version and version.number == entry.number:
                version.entry, portion = entry, Portion.whole(entry, self.project)
                # The same id if it is chosen again before its record has been written.
                uuid = uuid5(UUID(self.conversation.digest), portion.fingerprint)
                snapshots.append(_snapshot_of(portion, version, uuid=uuid))
        return snapshots


class Injection:
    """The ways to give one text of an entry to one conversation."""

    def __init__(self, conversation: Conversation, entry: Entry, number: int | None = None) -> None:
        self.conversation, self.entry = conversation, entry
        self.version = version_find(entry, number or entry.number)
        self.step = NextStep(conversation, current_budget())

    def portion(self, offset: int = 0, limit: int | None = None) -> Portion:
        text, total = self.version, self.version.chars
        if offset >= total:
            raise Invalid(_("The text has only %(totalChars)d characters."), totalChars=total)
        end = min(offset + (limit or total), total)
        sources = sources_cited(text.content[offset:end], text.sources)
        project = self.step.project
        return Portion(self.entry, project, text.number, text.digest, total, offset, end, sources)

    def pointer(self) -> Portion:
        return replace(self.portion(), end=0, sources=())

    def page(self, offset: int, limit: int | None = None, *, most: int = 0) -> Portion | None:
        """The range that was asked for, if it fits, else a page that ends between blocks.

        A page has `most` characters at most. There is none if the wrapper alone is too long.
        """
        budget, page = self.step.budget, self.portion(offset, limit)
        if limit and page.cost <= budget:
            return page
        # The room changes, but a page that the conversation has must stay that page.
        for held in self._held.values():
            if (held.form, held.offset) == (Snapshot.Form.PAGE, offset) and held.end <= page.end:
                return self.portion(offset, held.end - offset)
        # So that a page goes with the first message, unless that would leave a mere scrap.
        room = self.step.room_after_opening
        room = room if room >= budget // 3 else budget
        chars = min(page.chars, most or room, room)
        # A loop, since cutting a text changes its label and its sources.
        while chars > 0:
            end = markdown.page_end(self.version.content, offset, chars)
            page = self.portion(offset, end - offset)
            if page.cost <= room:
                return page
            chars = max(page.chars - (page.cost - room), page.chars // 2)
        return None

    def quote(self, page: Portion | None) -> Quote:
        page_offer: PageOffer | None = None
        if page:
            page_offer = {**self._offer(page), "offset": page.offset, "limit": page.chars}
        return {
            "budget": self.step.budget,
            "totalChars": self.version.chars,
            "whole": self._offer(self.portion()),
            "page": page_offer,
            "pointer": self._offer(self.pointer()) if self.entry.is_public else None,
        }

    def queue(self, portion: Portion, *, over_budget: bool = False) -> tuple[Snapshot, bool]:
        """Tell whether the snapshot is new. The caller is writing."""
        if same := self._held.get(portion.fingerprint):
            # The budget may have shrunk since it was queued.
            if over_budget and portion.form == Snapshot.Form.WHOLE and not same.despite_budget:
                same.despite_budget = portion.cost > self.step.budget
                same.save(update_fields=["despite_budget"])
                announce(self.conversation)
            return same, False
        if portion.form == Snapshot.Form.POINTER and not self.entry.is_public:
            raise PrivatePointer
        is_over = portion.cost > self.step.budget
        if is_over and not (over_budget and portion.form == Snapshot.Form.WHOLE):
            raise OverBudget(cost=portion.cost, **self.quote(self.page(portion.offset)))
        snapshots_withdraw(self.conversation)
        snapshot = _snapshot_of(
            portion,
            self.version,
            conversation=conversation_stored(self.conversation),
            despite_budget=is_over,
            despite_privacy=not self.entry.is_public,
        )
        snapshot.save()
        announce(self.conversation)
        return snapshot, True

    @cached_property
    def _held(self) -> dict[str, Snapshot]:
        """By fingerprint, what the model can see of this text, or soon will."""
        own = Snapshot.objects.of(self.conversation).filter(
            version__entry=self.entry, version__digest=self.version.digest
        )
        return {one.fingerprint: one for one in own.pending() | own.filter(status=Status.ADMITTED)}

    def _offer(self, portion: Portion) -> Offer:
        held = self._held.get(portion.fingerprint)
        fits = portion.cost <= self.step.budget
        is_next = self.step.takes(portion.fingerprint)
        is_late = held.status == Status.PENDING if held else fits and portion.cost > self.step.room
        return {
            "cost": portion.cost,
            "fits": fits,
            "waits": is_late and not is_next,
            "status": held.status if held else None,
            "snapshot": str(held.uuid) if held else None,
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
    over_budget: bool = False,
) -> tuple[Snapshot, bool]:
    """Queue a text for the conversation's next step, and tell whether the snapshot is new.

    An offset without a limit means as much as fits.
    """
    injection = Injection(conversation, entry_at_version(handle, version), number)
    portion = injection.pointer() if pointer else injection.portion(offset or 0, limit)
    if not pointer and offset is not None and limit is None:
        portion = injection.page(offset) or portion
    return injection.queue(portion, over_budget=over_budget)


@recording()
def snapshot_cancel(conversation: Conversation, uuid: UUID) -> None:
    """The record stays, since a step that is under way may admit it after all."""
    snapshot = Snapshot.objects.of(conversation).filter(uuid=uuid).first()
    if snapshot is None:
        raise Missing(_("This conversation has no such snapshot."))
    if snapshot.status in {Status.ADMITTED, Status.COMPACTED}:
        raise AlreadyAdmitted
    snapshot.status = Status.CANCELLED
    snapshot.save(update_fields=["status"])
    announce(conversation)


def snapshots_withdraw(conversation: Conversation) -> None:
    """For good, so that restoring an entry later sends nothing. The caller is writing."""
    if Snapshot.objects.of(conversation).due_for_withdrawal().update(status=Status.WITHDRAWN):
        announce(conversation)


def stranded(conversation: Conversation) -> SnapshotQuerySet:
    """Clicks in other conversations that never began. DSH hides those once they are left."""
    unbegun = Snapshot.objects.pending().filter(conversation__opening=Conversation.Opening.WAITING)
    return unbegun.exclude(conversation__digest=conversation.digest).with_entries().order_by("id")


@recording()
def stranded_settle(conversation: Conversation, uuids: Collection[UUID], *, keep: bool) -> None:
    """Take them from their conversations, and queue them for this one if the user keeps them."""
    for old in stranded(conversation).filter(uuid__in=uuids):
        snapshot_cancel(old.conversation, old.uuid)
        if not keep:
            continue
        injection = Injection(conversation, old.version.entry, old.version.number)
        if old.form == Snapshot.Form.POINTER:
            injection.queue(injection.pointer())
            continue
        portion = injection.portion(old.offset, old.end - old.offset)
        # Its label may be longer in this project, and a page has no room to spare.
        if old.form == Snapshot.Form.PAGE:
            portion = injection.page(portion.offset, portion.chars) or portion
        injection.queue(portion, over_budget=True)


def _snapshot_of(portion: Portion, version: Version, **columns: Any) -> Snapshot:
    return Snapshot(
        version=version,
        form=portion.form,
        offset=portion.offset,
        end=portion.end,
        fingerprint=portion.fingerprint,
        message=portion.message(version.content[portion.offset : portion.end]),
        **columns,
    )
