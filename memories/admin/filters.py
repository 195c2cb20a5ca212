"""The menus above a list."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from memories.admin.cells import pool_label
from memories.models import SHARED, Kind, Pool, Reach
from memories.models.entries import PRIVATE
from memories.queries.audience import OWNER
from memories.services.preferences import private_since_upgrade

UNUSED_AFTER = timedelta(days=30)


def options(choices: Iterable[tuple[str, Any]], chosen: str | None) -> SafeString:
    # Not a template: that takes a tenth of a second for a thousand pools.
    return format_html_join(
        "",
        '<option value="{}"{}>{}</option>',
        ((value, " selected" if value == chosen else "", label) for value, label in choices),
    )


def pool_choices(also: Iterable[str] = ()) -> list[tuple[str, str]]:
    """`shared`, then the projects. A chat's pool is listed only if it is in `also`."""
    listed = Q(kind=Pool.Kind.PROJECT) | Q(id__in=also)
    pools = Pool.objects.filter(listed, merged_into=None).exclude(id=SHARED)
    shared = Pool.objects.filter(id=SHARED).first() or Pool(id=SHARED, kind=Pool.Kind.SHARED)
    ordered = [shared, *pools.order_by("-kind", Lower("name"))]
    return [(pool.id, pool_label(pool)) for pool in ordered]


class Menu(admin.SimpleListFilter):
    """A filter on the column `parameter_name`, drawn as a drop-down. `title` is its "all" line."""

    values: Iterable[tuple[str, Any]] = ()

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(self.values)

    def has_output(self) -> bool:
        return True

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        value = self.value()
        return queryset.filter(self.condition(value)) if value else queryset

    def condition(self, value: str) -> Q:
        return Q((str(self.parameter_name), value))

    def as_select(self) -> SafeString:
        return format_html(
            '<select name="{}" aria-label="{}" class="{}">{}</select>',
            self.parameter_name,
            self.title,
            "chosen" if self.value() else "",
            options([("", self.title), *self.lookup_choices], self.value()),
        )


class PoolMenu(Menu):
    title = _("All pools")
    parameter_name = "pool"

    def __init__(self, request: HttpRequest, *others: Any) -> None:
        asked = request.GET.get("pool")
        self.pool_ids = OWNER.pool_ids(asked) if asked else []
        super().__init__(request, *others)

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return pool_choices(also=self.pool_ids)

    def value(self) -> str | None:
        return next(iter(self.pool_ids), None)

    def condition(self, value: str) -> Q:
        return Q(pool__in=self.pool_ids)


class KindMenu(Menu):
    title = _("All kinds")
    parameter_name = "kind"
    values = Kind.choices


class ReachMenu(Menu):
    title = _("All classifications")
    parameter_name = "policy"
    values = Reach.choices

    def condition(self, value: str) -> Q:
        return PRIVATE if value == Reach.PRIVATE else Q(policy=value) & ~PRIVATE


class StateMenu(Menu):
    title = _("Any state")
    parameter_name = "state"
    values = (
        ("pinned", _("Pinned")),
        ("archived", _("Archived")),
        ("active", _("Not archived")),
        ("unused", _("Not used for 30 days")),
        ("upgrade", _("Made private by the upgrade")),
    )

    def condition(self, value: str) -> Q:
        if value == "upgrade":
            return Q(id__in=private_since_upgrade().values("id"))
        cutoff = timezone.now() - UNUSED_AFTER
        # A memory written last week has not had its 30 days yet.
        unused = Q(timestamp__lt=cutoff) & ~Q(last_used_at__gte=cutoff)
        conditions = {
            "pinned": Q(pinned=True),
            "archived": Q(archived=True),
            "active": Q(archived=False),
            "unused": unused,
        }
        return conditions.get(value, Q(pk=None))
