"""Who is asking. Every read starts here, so that no interface decides for itself who sees what."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from memories.models import SHARED, Entry, Kind, Pool
from memories.models.entries import EntryQuerySet
from memories.queries.pools import (
    UnknownPool,
    near_names,
    pool_heir,
    pool_ids_coded,
    pool_ids_named,
    projects,
)

# The pools whose `public_name` is their name.
_OPENLY_NAMED = Q(kind=Pool.Kind.PROJECT, private=False) & ~Q(name="")


@dataclass(frozen=True)
class Audience:
    """The owner, or a model, which may be working in a project."""

    is_model: bool
    project: str = ""

    @classmethod
    def model(cls, project: str = "") -> "Audience":
        """`project` is a pool's id. The pool need not exist yet, and may have been merged."""
        return cls(is_model=True, project=project and pool_heir(project))

    def entries(self) -> EntryQuerySet:
        """All that it may read, if it names the entry or the pool."""
        return Entry.objects.live().public() if self.is_model else Entry.objects.live()

    def listed(self) -> EntryQuerySet:
        """What it gets when it names nothing."""
        return self.entries().filter(self._at_home()) if self.project else self.entries()

    def searched(self) -> EntryQuerySet:
        """What its searches cover when it names no pool."""
        of_chats = Q(pool__kind=Pool.Kind.CHAT, kind=Kind.FACT)
        return self.entries().filter(self._at_home() | of_chats) if self.project else self.entries()

    def in_order(self, entries: EntryQuerySet) -> EntryQuerySet:
        """Newest first, and its own project before the rest."""
        if not self.project:
            return entries.newest_first()
        return entries.alias(own=Q(pool=self.project)).order_by("-own", "-timestamp", "-id")

    def pool_label(self, pool: Pool) -> str:
        return pool.public_name if self.is_model else str(pool)

    def pool_ids(self, id_or_name: str) -> list[str]:
        """The pools that it means. To a model, a private pool is as unknown as one never made."""
        found = self._pools_for_model(id_or_name) if self.is_model else pool_ids_named(id_or_name)
        if not found:
            raise UnknownPool.among(near_names(id_or_name, self._named_pools()))
        return found

    def other_projects(self) -> list[str]:
        """Names, of those with something that it may read."""
        holding = projects().filter(id__in=self.entries().values("pool")).exclude(id=self.project)
        return [self.pool_label(pool) for pool in holding]

    def searchable_pools(self, query: str) -> dict[str, str]:
        """By id, the names that a search for `query` may match."""
        # A chat's title counts only if it holds the whole query, since there may be thousands.
        wanted = Q(kind=Pool.Kind.PROJECT) | Q(name__icontains=query)
        pools = self._named_pools() if self.is_model else self._named_pools().filter(wanted)
        names = pools.values_list("id", "name")
        return {pool_id: name or pool_id for pool_id, name in names if pool_id != SHARED}

    def _at_home(self) -> Q:
        return Q(pool__in=[self.project, SHARED])

    def _named_pools(self) -> QuerySet[Pool]:
        """The pools whose names it may be told."""
        pools = Pool.objects.filter(merged_into=None)
        return pools.filter(_OPENLY_NAMED) if self.is_model else pools

    def _pools_for_model(self, text: str) -> list[str]:
        public = Pool.objects.filter(private=False).exclude(merged_into__private=True)
        if found := pool_ids_named(text, public.filter(_OPENLY_NAMED)):
            return found
        return (
            [pool_heir(text)] if public.filter(id=text).exists() else pool_ids_coded(text, public)
        )


OWNER = Audience(is_model=False)
ANY_MODEL = Audience(is_model=True)
