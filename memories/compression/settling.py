"""Accepting, rejecting and undoing merges."""

from collections.abc import Collection
from datetime import datetime

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.compression.proposals import DECLINED, merges_waiting, unchanged
from memories.database.transactions import writing
from memories.errors import Conflict, Invalid, Missing, NameInUse
from memories.models import Entry, Merge, MergeMember, Source
from memories.queries.lookup import version_find
from memories.services.entries import Provenance, entry_revise
from memories.services.organising import entries_change
from memories.services.trash import entries_restore, entries_trash
from memories.text import digest_of


class Remark(models.TextChoices):
    """What the user should know about an undoing."""

    RESULT_KEPT = "result_kept", _("Results changed after their merge, and left as they are now")
    LATER_UNDONE = "later_undone", _("Later merges built on the merged text, and undone with it")


class NoLongerOpen(Missing):
    template = _("That proposal has been settled or withdrawn in the meantime.")


class Outdated(Conflict):
    code = "outdated"
    template = _("A fact has changed since the merge was proposed. Look for duplicates again.")


@writing()
def merge_accept(
    merge_id: int,
    *,
    content: str | None = None,
    result_id: int | None = None,
    leaving_out: Collection[int] = (),
) -> None:
    """Give one member the merged text and move the others to the trash.

    The user may amend the text, choose the member that stays, and leave members out.
    """
    merge = _find(merge_id, Merge.Status.PROPOSED)
    if merge.members.exclude(unchanged()).exists():
        raise Outdated
    left_out = list(merge.members.filter(entry__in=leaving_out))
    merge.members.filter(entry__in=leaving_out).delete()
    entries = Entry.objects.in_bulk(list(merge.members.values_list("entry_id", flat=True)))
    result = entries.pop(result_id or merge.result_id, None)
    if not result or not entries:
        raise Invalid(_("Include the fact that stays and at least one other."))

    merge.result, merge.content = result, merge.content if content is None else content
    rewritten = digest_of(merge.content) != result.digest
    _restate(result, merge.content, max(one.timestamp for one in [result, *entries.values()]))
    entries_trash(Entry.objects.filter(id__in=entries))
    _settle(merge, Merge.Status.ACCEPTED)
    changed = [*entries, result.id] if rewritten else list(entries)
    overlapping = MergeMember.objects.filter(entry__in=changed).values_list("merge_id", flat=True)
    merges_waiting().filter(id__in=list(overlapping)).delete()
    if left_out:
        _reject_left_out(merge, left_out)


def _restate(fact: Entry, content: str, dated: datetime) -> None:
    """A merge says nothing new, so its text keeps an old date: today's would make it win."""
    entry_revise(fact, Provenance(Source.MERGE, dated=dated), content=content)
    entries_change(Entry.objects.filter(id=fact.id), timestamp=dated)


def _reject_left_out(accepted: Merge, left_out: list[MergeMember]) -> None:
    """Leaving a fact out rejects its merge with the result."""
    result = accepted.result
    rejected = Merge(
        method=accepted.method, cautions=accepted.cautions, content=accepted.content, result=result
    )
    _settle(rejected, Merge.Status.REJECTED)
    rejected.members.create(
        entry=result, version=result.version, number=result.number, pool=result.pool_id
    )
    for member in left_out:
        member.merge = rejected
        member.save()


@writing()
def merge_reject(merge_id: int) -> None:
    _settle(_find(merge_id, Merge.Status.PROPOSED), Merge.Status.REJECTED)


@writing()
def merge_reconsider(merge_id: int) -> None:
    """Put a rejected or undone merge back among those that wait."""
    merge = _find(merge_id, *DECLINED)
    merge.status, merge.settled_at = Merge.Status.PROPOSED, None
    merge.save()


@writing()
def merge_undo(merge_id: int) -> list[Remark]:
    """Bring back the replaced facts, and the earlier text of the one that stayed."""
    merge = _find(merge_id, Merge.Status.ACCEPTED)
    stayed = merge.members.get(entry=merge.result_id)
    remarks = []
    while later := _built_on(merge, stayed):
        remarks += [Remark.LATER_UNDONE, *merge_undo(later.id)]
    replaced = list(merge.members.exclude(id=stayed.id).values_list("entry", flat=True))
    try:
        entries_restore(Entry.objects.filter(id__in=replaced))
    except NameInUse as taken:
        raise NameInUse(
            _("Another fact now has the name “%(key)s”. Rename it, then undo the merge."),
            **taken.details,
        ) from taken
    result = stayed.entry
    if result.digest == digest_of(merge.content) and not result.trashed_at:
        earlier = version_find(result, stayed.number)
        _restate(result, earlier.content, earlier.timestamp)
        # The same text under a new number: without this, the merge would be proposed again.
        stayed.version, stayed.number = result.version, result.number
        stayed.save()
    else:
        remarks.append(Remark.RESULT_KEPT)
    _settle(merge, Merge.Status.UNDONE)
    return remarks


def _built_on(merge: Merge, stayed: MergeMember) -> Merge | None:
    """The last accepted merge that took in the text which `merge` wrote."""
    written = merge.result.versions.filter(
        number__gt=stayed.number, digest=digest_of(merge.content), source=Source.MERGE
    )
    takers = Merge.objects.filter(
        status=Merge.Status.ACCEPTED,
        members__entry=merge.result_id,
        members__number__in=written.values("number"),
    )
    return takers.order_by("settled_at", "id").last()


def _find(merge_id: int, *statuses: str) -> Merge:
    if merge := Merge.objects.filter(id=merge_id, status__in=statuses).first():
        return merge
    raise NoLongerOpen


def _settle(merge: Merge, status: str) -> None:
    merge.status, merge.settled_at = status, timezone.now()
    merge.save()
