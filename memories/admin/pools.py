"""Naming and merging pools."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.db.models import Case, Count, Max, OuterRef, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from memories.admin import cells
from memories.admin.actions import NAME_CLASH_RULE, report_renamed
from memories.admin.base import ServiceAdmin, answers, go_back
from memories.admin.forms import PoolMergeForm, PoolNameForm
from memories.errors import Missing, Refusal
from memories.models import SHARED, UNDATED, Entry, Pool
from memories.services.organising import pools_merge
from memories.services.pools import pool_rename


def _of_its_entries(aggregate: Any, when_none: Any) -> Coalesce:
    entries = Entry.objects.live().filter(pool=OuterRef("pk")).values("pool")
    return Coalesce(Subquery(entries.annotate(value=aggregate).values("value")), when_none)


@admin.register(Pool)
class PoolAdmin(ServiceAdmin):
    list_display = ("summary", "size", "updated", "rename")
    list_display_links = None
    search_fields = ("name", "id")
    search_help_text = _("Search pools")
    actions = ("merge",)
    introduction = _(
        "Each web chat and DSH workspace writes to a pool of its own, so that projects do not "
        "overwrite each other. Merge the pools that belong to one project."
    )
    icon = "folder"
    when_empty = _("The first memory creates the first pool")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Pool]:
        pools = Pool.objects.filter(merged_into=None).annotate(
            size=_of_its_entries(Count("*"), 0), updated=_of_its_entries(Max("timestamp"), UNDATED)
        )
        return pools.order_by(Case(When(id=SHARED, then=0), default=1), "-updated")

    @admin.display(description=_("Pool"), ordering="name")
    def summary(self, pool: Pool) -> str:
        return format_html(
            '<div class="eco-summary"><span class="eco-strong">{}</span>'
            '<span class="eco-clip eco-muted eco-small">{}</span></div>',
            cells.pool_link(pool),
            pool.id if pool.id != str(pool) and pool.id != SHARED else "",
        )

    @admin.display(description=_("Memories"), ordering="size")
    def size(self, pool: Any) -> str:
        return cells.number(pool.size)

    @admin.display(description=_("Updated"), ordering="updated")
    def updated(self, pool: Any) -> str:
        return cells.moment(pool.updated)

    @admin.display(description="")
    def rename(self, pool: Pool) -> str:
        url = cells.pool_url(pool)
        return format_html('<a href="{}" class="eco-button small">{}</a>', url, _("Rename"))

    @admin.action(description=_("Merge pools"))
    def merge(self, request: HttpRequest, pools: QuerySet[Any]) -> HttpResponse:
        pool_ids = list(pools.order_by("-size").values_list("id", flat=True))
        likely = SHARED if SHARED in pool_ids or len(pool_ids) <= 1 else pool_ids[0]
        form = PoolMergeForm(answers(request), initial={"into": likely})
        if not form.is_valid():
            consequence = _(
                "Their memories move there, and their chats write there from now on. "
                "This cannot be undone."
            )
            return self.confirmation(
                request,
                pools,
                title=_("Merge pools"),
                question=_("Which pool should these be merged into?"),
                explanation=[consequence, NAME_CLASH_RULE],
                form=form,
            )
        count, renamed = pools_merge(pool_ids, form.cleaned_data["into"])
        report_renamed(request, renamed)
        done = ngettext(
            "The pools are merged: %(count)d memory moved.",
            "The pools are merged: %(count)d memories moved.",
            count,
        )
        return go_back(request, done % {"count": count})

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        pool = Pool.objects.filter(id=unquote(object_id)).first()
        if pool is None:
            raise Missing(_("That pool does not exist."))
        form = PoolNameForm(request.POST or None, initial={"name": pool.name})
        try:
            if form.is_valid():
                pool_rename(pool.id, form.cleaned_data["name"])
                messages.success(request, _("Saved."))
                return redirect("admin:memories_pool_changelist")
        except Refusal as refusal:
            form.add_error("name", str(refusal))
        template = "admin/memories/pool.html"
        return self.page(request, template, title=_("Pool"), heading=pool, pool=pool, form=form)
