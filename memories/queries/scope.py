"""The filters that narrow a list or a search."""

from dataclasses import asdict, dataclass
from functools import lru_cache

import django_filters

from memories.models import Entry, Kind, Policy
from memories.models.entries import EntryQuerySet
from memories.queries.pools import pool_ids_named
from memories.selections import Selection


class EntryFilter(django_filters.FilterSet):  # type: ignore[misc]
    key = django_filters.CharFilter()
    pool = django_filters.CharFilter(method="in_pool")
    kind = django_filters.ChoiceFilter(choices=Kind.choices)
    policy = django_filters.ChoiceFilter(choices=Policy.choices)

    def in_pool(self, entries: EntryQuerySet, _field: str, id_or_name: str) -> EntryQuerySet:
        return entries.filter(pool__in=pool_ids_named(id_or_name))


@dataclass(frozen=True)
class Scope:
    """Live entries, narrowed by each part that is not empty."""

    key: str = ""
    pool: str = ""
    kind: str = ""
    policy: str = ""

    def entries(self) -> EntryQuerySet:
        narrowed: EntryQuerySet = EntryFilter(asdict(self), Entry.objects.live()).qs
        return narrowed

    def selection(self) -> Selection:
        return _selection(self, *(pool_ids_named(self.pool) if self.pool else ()))


@lru_cache(maxsize=32)
def _selection(scope: Scope, *_pool_ids: str) -> Selection:
    """The ids are part of the cache's key, since a name may come to mean other pools."""
    return Selection(scope.entries())


EVERYTHING = Scope()
