"""The filters that narrow a list or a search."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from django_filters import rest_framework as filters

from memories.errors import Invalid
from memories.models import UNDATED, Kind, Policy
from memories.models.entries import PRIVATE, EntryQuerySet
from memories.queries.audience import OWNER, Audience

# A later or an earlier time may not survive the change to UTC.
_LATEST = datetime(9999, 1, 1, tzinfo=UTC)


class EntryFilter(filters.FilterSet):  # type: ignore[misc]
    key = filters.CharFilter()
    pool = filters.CharFilter(method="in_pool", help_text="A pool's id or name.")
    kind = filters.ChoiceFilter(choices=Kind.choices)
    injectionPolicy = filters.ChoiceFilter(field_name="policy", choices=Policy.choices)
    # A BooleanFilter would take a word that it does not know for no filter at all.
    private = filters.ChoiceFilter(
        choices=[("true", "true"), ("false", "false")],
        method="by_privacy",
        help_text="Itself, or through its pool.",
    )
    since = filters.IsoDateTimeFilter(method="written_since", help_text="An ISO date or time.")

    def __init__(self, data: Mapping[str, Any], audience: Audience = OWNER, **options: Any) -> None:
        # Copying the filters and building their form costs a quarter of a list.
        declared: dict[str, filters.Filter] = self.base_filters
        self.base_filters: dict[str, filters.Filter] = {
            name: declared[name] for name in declared if data.get(name)
        }
        super().__init__(data, **options)
        self.audience = audience

    def in_pool(self, entries: EntryQuerySet, _field: str, id_or_name: str) -> EntryQuerySet:
        return entries.filter(pool__in=self.audience.pool_ids(id_or_name))

    def by_privacy(self, entries: EntryQuerySet, _field: str, private: str) -> EntryQuerySet:
        if private == "false":
            return entries.public()
        return entries.filter(PRIVATE)

    def written_since(self, entries: EntryQuerySet, _field: str, start: datetime) -> EntryQuerySet:
        return entries.filter(timestamp__gte=min(max(start, UNDATED), _LATEST))


@dataclass(frozen=True)
class Scope:
    """The same filters, for callers that have no request. A blank one narrows nothing."""

    key: str = ""
    pool: str = ""
    kind: str = ""
    policy: str = ""
    since: str | date | None = None

    def entries(self, audience: Audience = OWNER, *, searching: bool = False) -> EntryQuerySet:
        if self.pool.strip() or self.key.strip():
            entries = audience.entries()
        else:
            entries = audience.searched() if searching else audience.listed()
        asked = vars(self) | {"injectionPolicy": self.policy, "since": str(self.since or "")}
        narrowing = EntryFilter(asked, audience, queryset=entries)
        for name, (problem, *_others) in narrowing.errors.items():
            raise Invalid("%(name)s: %(problem)s", name=name, problem=problem[:300])
        narrowed: EntryQuerySet = narrowing.qs
        return narrowed


EVERYTHING = Scope()
