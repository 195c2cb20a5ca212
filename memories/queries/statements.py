"""What the pool already knows about one thing that a model says."""

from datetime import datetime
from functools import cached_property

from django.db.models import QuerySet

from memories.models import (
    SHARED,
    Entry,
    Importance,
    Kind,
    Policy,
    Pool,
    Suggestion,
    Tombstone,
    Version,
)
from memories.queries.pools import pool_heir
from memories.tags import Tag
from memories.text import digest_of


class Statement:
    """A tag, as said in the conversation `origin`, whose pool is `pool_id`."""

    def __init__(self, tag: Tag, pool_id: str, origin: str) -> None:
        self.tag = tag
        self.origin = origin
        self.own_pool = pool_heir(pool_id)
        self.home = SHARED if tag.importance == Importance.ALWAYS else self.own_pool
        self.text_digest = digest_of(tag.content)
        self.digest = Tombstone.statement(tag.key, self.text_digest)

    @cached_property
    def pools(self) -> set[str]:
        """Where this fact may have lived: an import leaves `always` facts in the chat's pool."""
        heirs = {self.own_pool, self.home}
        return heirs | set(Pool.objects.filter(merged_into__in=heirs).values_list("id", flat=True))

    @cached_property
    def namesakes(self) -> list[Entry]:
        """Facts in any pool and in the trash with this key, or if none, that ever had this text."""
        entries = Entry.objects.select_related("pool")
        if self.tag.key:
            found = entries.keyed_like(self.tag.key)
        else:
            found = entries.filter(id__in=self._equal_versions().values("entry"))
        # Sifted here: as SQL conditions they lure SQLite away from the narrow index.
        facts = [entry for entry in found if entry.kind == Kind.FACT]
        return sorted(facts, key=lambda fact: (fact.key == self.tag.key, fact.timestamp))[::-1]

    @cached_property
    def earlier(self) -> list[Entry]:
        """The namesakes that are, or once were, this very fact."""
        moved = set()
        if not self.tag.key:
            # A nameless fact leaves no tombstone when it moves to another pool.
            said_here = self._equal_versions().filter(origin=self.origin).exclude(origin="")
            moved = set(said_here.values_list("entry", flat=True))
        return [fact for fact in self.namesakes if fact.pool_id in self.pools or fact.id in moved]

    def fact_in(self, pool_id: str) -> Entry | None:
        return next((fact for fact in self._live() if fact.pool_id == pool_id), None)

    def protected_fact(self) -> Entry | None:
        """The universal or pinned fact with this key, in any pool: the nearest, else the newest."""
        protected = [fact for fact in self._live() if self.tag.key and is_protected(fact)]
        return min(protected, key=lambda fact: fact.pool_id not in self.pools, default=None)

    def suggestions(self) -> QuerySet[Suggestion]:
        return Suggestion.objects.filter(digest=self.digest).order_by("-id")

    def waiting_suggestion(self) -> Suggestion | None:
        targets = {fact.id for fact in self.namesakes if is_protected(fact)}
        for suggestion in self.suggestions():
            nearby = suggestion.pool_id in self.pools or suggestion.target_id in targets
            if nearby and suggestion.status == Suggestion.Status.WAITING:
                return suggestion
        return None

    def rejected_at(self) -> datetime | None:
        rejected = Suggestion.Status.REJECTED
        return next((one.settled_at for one in self.suggestions() if one.status == rejected), None)

    def was_erased(self) -> bool:
        return Tombstone.objects.filter(digest=self.digest).exists()

    def last_change(self) -> datetime | None:
        """When this fact last changed, or its key left the pool. None if it never existed."""
        times = [fact.changed_at for fact in self.earlier]
        # Several chats often state one fact, so deleting it must hold against all of them.
        trashed = [fact for fact in self.namesakes if fact.trashed_at]
        times += [fact.changed_at for fact in trashed if fact.digest == self.text_digest]
        if protected := self.protected_fact():
            times.append(protected.changed_at)
        if self.tag.key:
            marks = Tombstone.objects.filter(digest=Tombstone.key(self.tag.key))
            times += [mark.timestamp for mark in marks if mark.pool_id in self.pools]
        return max(times, default=None)

    def _live(self) -> list[Entry]:
        live = [fact for fact in self.namesakes if not fact.trashed_at]
        if self.tag.key:
            return live
        return [fact for fact in live if not fact.key and fact.digest == self.text_digest]

    def _equal_versions(self) -> QuerySet[Version]:
        return Version.objects.filter(digest=self.text_digest)


def is_protected(fact: Entry) -> bool:
    return fact.pinned or fact.policy == Policy.UNIVERSAL
