"""The filters that narrow a list or a search."""

from dataclasses import asdict, dataclass

import django_filters

from memories.models import Entry, Kind, Policy
from memories.models.entries import EntryQuerySet
from memories.queries.pools import pool_ids_named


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


EVERYTHING = Scope()
