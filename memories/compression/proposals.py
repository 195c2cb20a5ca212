"""Storing proposals, whoever made them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet

from memories.compression.cautions import cautions_of
from memories.compression.facts import Fact, mergeable
from memories.models import Merge, MergeMember
from memories.services.bulk import in_batches
from memories.transactions import writing

MAX_MEMBERS = 50
DECLINED = (Merge.Status.REJECTED, Merge.Status.UNDONE)


class Draft(NamedTuple):
    """A proposal that is not stored yet."""

    merge: Merge
    facts: Sequence[Fact]

    @classmethod
    def of(cls, facts: Sequence[Fact], content: str, method: str) -> "Draft":
        """The first of `facts` is the one that stays."""
        cautions = " ".join(cautions_of(facts, content))
        merge = Merge(method=method, content=content, result_id=facts[0].id, cautions=cautions)
        return cls(merge, facts)

    def entry_ids(self) -> frozenset[int]:
        return frozenset(fact.id for fact in self.facts)


def merges_waiting() -> QuerySet[Merge]:
    return Merge.objects.filter(status=Merge.Status.PROPOSED)


def unchanged() -> Exists:
    """Whether a member's fact is as it was when proposed, and may still be merged."""
    as_proposed = {name: OuterRef(name) for name in ("version", "pool")}
    return Exists(mergeable().filter(id=OuterRef("entry"), **as_proposed))


def declined_groups(merges: QuerySet[Merge]) -> Iterable[frozenset[int]]:
    """The facts that the user chose to keep apart. A new text makes a fact a new case."""
    members = MergeMember.objects.filter(merge__in=merges.filter(status__in=DECLINED))
    return _groups(members.filter(number=F("entry__number"))).values()


@writing()
def merges_propose(drafts: Iterable[Draft], *, superseding: QuerySet[Merge] | None = None) -> int:
    """Store the drafts that are news to the user, and count them.

    Proposals among `superseding` are withdrawn, unless a draft repeats them.
    """
    # The drafts were made outside this transaction: a fact may even have been erased since.
    now = set(mergeable().values_list("id", "version", "pool_id"))
    current = {
        draft.entry_ids(): draft
        for draft in drafts
        if all((fact.id, fact.version, fact.pool_id) in now for fact in draft.facts)
    }
    members = MergeMember.objects.filter(merge__status=Merge.Status.PROPOSED)
    outdated = set(members.exclude(unchanged()).values_list("merge_id", flat=True))
    replaceable = set() if superseding is None else set(superseding.values_list("id", flat=True))
    known, withdrawn = set(declined_groups(Merge.objects.all())), []
    for merge_id, entry_ids in _groups(members).items():
        if merge_id in outdated or (merge_id in replaceable and entry_ids not in current):
            withdrawn.append(merge_id)
        else:
            known.add(entry_ids)
    for ids in in_batches(withdrawn):
        Merge.objects.filter(id__in=ids).delete()

    new = [draft for entry_ids, draft in current.items() if entry_ids not in known]
    Merge.objects.bulk_create(draft.merge for draft in new)
    MergeMember.objects.bulk_create(
        MergeMember(
            merge=draft.merge,
            entry_id=fact.id,
            version=fact.version,
            number=fact.number,
            pool=fact.pool_id,
        )
        for draft in new
        for fact in draft.facts
    )
    return len(new)


def _groups(members: QuerySet[MergeMember]) -> dict[int, frozenset[int]]:
    groups = defaultdict(list)
    for merge_id, entry_id in members.values_list("merge_id", "entry_id"):
        groups[merge_id].append(entry_id)
    return {merge_id: frozenset(entry_ids) for merge_id, entry_ids in groups.items()}
