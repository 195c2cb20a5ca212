"""Which facts may merge, and storing proposals, whoever made them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Concat
from django.db.models.lookups import Exact

from memories.compression.comparing import Caution, wording_cautions
from memories.database.transactions import writing
from memories.models import SHARED, Entry, Importance, Merge, MergeMember, Policy, Pool
from memories.models.entries import EntryQuerySet
from memories.services.bulk import in_batches

MAX_MEMBERS = 50
DECLINED = (Merge.Status.REJECTED, Merge.Status.UNDONE)


class Fact(NamedTuple):
    """An entry as it stood when it was read."""

    id: int
    ref: str
    version: str
    number: int
    pool_id: str
    key: str | None
    importance: str
    timestamp: datetime
    content: str
    readers: str


class Draft(NamedTuple):
    """A proposal that is not stored yet."""

    merge: Merge
    facts: Sequence[Fact]

    @classmethod
    def of(cls, facts: Sequence[Fact], content: str, method: str) -> "Draft":
        """The first of `facts` is the one that stays."""
        cautions = wording_cautions({fact.content for fact in facts}, content)
        if len({fact.key.lower() for fact in facts if fact.key}) > 1:
            cautions.append(Caution.KEYS)
        if len({fact.pool_id for fact in facts}) > 1:
            cautions.append(Caution.POOLS)
        merge = Merge(
            method=method, content=content, result_id=facts[0].id, cautions=" ".join(cautions)
        )
        return cls(merge, facts)

    def entry_ids(self) -> frozenset[int]:
        return frozenset(fact.id for fact in self.facts)


def mergeable() -> EntryQuerySet:
    return Entry.objects.in_use().facts().filter(policy=Policy.MANUAL, pinned=False)


def readers(path: str = "") -> Concat:
    """A label for who gets the entry at `path`. Only facts with equal labels may merge.

    So no merge makes a private text public, or takes a fact into or out of a project.
    """
    private = When(Q((f"{path}private", True)), then=Value("private "))
    walled = Q((f"{path}pool__kind", Pool.Kind.PROJECT)) | Q((f"{path}pool__private", True))
    return Concat(
        Case(private, default=Value("public ")),
        Case(When(walled, then=f"{path}pool_id"), default=Value("")),
    )


def facts_of(entries: EntryQuerySet) -> list[Fact]:
    rows = entries.with_content().annotate(readers=readers()).values_list(*Fact._fields)
    return list(map(Fact._make, rows))


def best_home_first(facts: Iterable[Fact]) -> list[Fact]:
    """Order facts by which should stay: `shared` serves everyone, a name lets models update it."""
    return sorted(
        facts,
        key=lambda fact: (
            fact.pool_id == SHARED,
            bool(fact.key),
            fact.importance == Importance.ALWAYS,
            fact.timestamp,
            fact.id,
        ),
        reverse=True,
    )


def merges_waiting() -> QuerySet[Merge]:
    return Merge.objects.filter(status=Merge.Status.PROPOSED)


def unchanged() -> Q:
    """Whether a member's fact is as it was when proposed, and may still be merged."""
    as_proposed = {name: OuterRef(name) for name in ("version", "pool")}
    return Q(
        Exists(mergeable().filter(id=OuterRef("entry"), **as_proposed)),
        # Making a fact private leaves its version as it is.
        Exact(readers("entry__"), readers("merge__result__")),
    )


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
