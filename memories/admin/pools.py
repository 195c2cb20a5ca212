"""Projects and the other pools: their pages, and naming, merging and deleting them."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.db.models import Case, Count, Max, OuterRef, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from memories.admin import cells, filters
from memories.admin.actions import NAME_CLASH_RULE, report_renamed
from memories.admin.base import ServiceAdmin, answers, go_back, writing_as_seen
from memories.admin.forms import PoolSelect, ServiceForm
from memories.database.transactions import writing
from memories.models import SHARED, UNDATED, Change, Entry, Kind, Pool
from memories.queries.pools import pool_find
from memories.services import pools as services
from memories.services.organising import pools_merge
from memories.text import MAX_NAME_CHARS

RECENT = 10
_ACTIONS = {
    Change.Action.ADDED.value: _("New memory"),
    Change.Action.CHANGED.value: _("Changed"),
    Change.Action.DELETED.value: _("Put in the trash"),
}


class ProjectForm(ServiceForm):
    name = forms.CharField(label=_("name"), max_length=MAX_NAME_CHARS)


class PoolForm(ServiceForm):
    name = forms.CharField(label=_("name"), max_length=MAX_NAME_CHARS, required=False)
    private = forms.BooleanField(
        label=_("private pool"),
        required=False,
        # So that renaming from an old page does not undo what another page has set.
        show_hidden_initial=True,
        help_text=_(
            "No model gets its name or any memory in it, unless you inject or pick one yourself."
        ),
    )


class MergeForm(forms.Form):
    into = forms.CharField(label=_("the pool that stays"), widget=PoolSelect)


class PoolKindMenu(filters.Menu):
    title = _("All kinds")
    parameter_name = "kind"
    values = ((Pool.Kind.PROJECT.value, _("Projects")), (Pool.Kind.CHAT.value, _("Web chats")))


@admin.register(Pool)
class PoolAdmin(ServiceAdmin):
    change_list_template = "admin/memories/pool/list.html"
    pool_template = "admin/memories/pool/pool.html"
    list_display = ("summary", "kind", "size", "updated")
    list_display_links = None
    list_filter = (PoolKindMenu,)
    search_fields = ("name", "id")
    search_help_text = _("Search pools")
    actions = ("merge",)
    introduction = _(
        "A project holds what a DSH workspace notes, and what you file under it. Any other web "
        "chat writes to a pool of its own. Merge the pools that belong together."
    )
    icon = "folder"
    when_empty = _("The first memory creates the first pool")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Pool]:
        pools = Pool.objects.filter(merged_into=None).annotate(
            size=_of_its_entries(Count("*"), 0), updated=_of_its_entries(Max("timestamp"), UNDATED)
        )
        rank = Case(When(id=SHARED, then=0), When(kind=Pool.Kind.PROJECT, then=1), default=2)
        return pools.order_by(rank, "-updated")

    @admin.display(description=_("Pool"), ordering="name")
    def summary(self, pool: Pool) -> str:
        return format_html(
            '<a href="{}" class="eco-summary"><span class="eco-clip">{} '
            '<span class="eco-strong">{}</span></span>'
            '<span class="eco-clip eco-muted eco-small">{}</span></a>',
            cells.pool_url(pool),
            cells.badge(_("Private"), "danger") if pool.private else "",
            pool,
            pool.code if pool.id != SHARED else "",
        )

    @admin.display(description=_("Memories"), ordering="size")
    def size(self, pool: Any) -> str:
        return cells.number(pool.size)

    @admin.display(description=_("Updated"), ordering="updated")
    def updated(self, pool: Any) -> str:
        return cells.moment(pool.updated)

    @admin.action(description=_("Merge pools"))
    def merge(self, request: HttpRequest, pools: QuerySet[Any]) -> HttpResponse:
        # The likeliest to stay comes first: shared, then a project, then the largest.
        pool_ids = list(pools.order_by("-kind", "-size").values_list("id", flat=True))
        form = MergeForm(
            answers(request), initial={"into": pool_ids[0] if pool_ids[1:] else SHARED}
        )
        form.fields["into"].widget.also = pool_ids
        if not form.is_valid():
            consequence = _(
                "Their memories move there, and their chats write there from now on. "
                "A chat that takes in a project becomes one, and models see its title. "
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
        with writing_as_seen(request, Entry.objects.filter(pool__in=pools.values("id"))):
            count, renamed = pools_merge(pool_ids, form.cleaned_data["into"])
        report_renamed(request, renamed)
        done = ngettext(
            "The pools are merged: %(count)d memory moved.",
            "The pools are merged: %(count)d memories moved.",
            count,
        )
        return go_back(request, done % {"count": count})

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        form = ProjectForm(request.POST or None)
        if form.is_valid():
            with form.showing_refusals():
                project = Pool(id=services.project_create(form.cleaned_data["name"]))
                return redirect(cells.pool_url(project))
        return self.page(request, "admin/memories/pool/add.html", title=_("New project"), form=form)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        pool = pool_find(unquote(object_id))
        promoting = "make_project" in request.POST
        form = PoolForm(request.POST or None, initial={"name": pool.name, "private": pool.private})
        if form.is_valid():
            with form.showing_refusals():
                _save(pool, form, promoting=promoting)
                done = _("This pool is now a project.") if promoting else _("Saved.")
                messages.success(request, done)
                return redirect(request.path)
        return self.page(request, self.pool_template, form=form, **self.pool_context(request, pool))

    def pool_context(self, request: HttpRequest, pool: Pool) -> dict[str, Any]:
        live = pool.entries.live().select_related("pool").newest_first()
        kinds = {Kind.FACT: _("Facts"), Kind.ARTIFACT: _("Artifacts")}
        return {
            # The browser's history keeps a page's title, so it has no name in it.
            "title": _("Pool"),
            "heading": pool,
            "pool": pool,
            "shelves": [
                (kind, title, live.filter(kind=kind).count(), live.filter(kind=kind)[:RECENT])
                for kind, title in kinds.items()
            ],
            "changes": _latest_changes(pool),
            "is_empty": not pool.entries.exists(),
        }

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        pool = pool_find(unquote(object_id))
        if request.method != "POST":
            return redirect(cells.pool_url(pool))
        services.pool_delete(pool.id)
        messages.success(request, _("The pool is deleted."))
        return redirect("admin:memories_pool_changelist")


def _of_its_entries(aggregate: Any, when_none: Any) -> Coalesce:
    entries = Entry.objects.live().filter(pool=OuterRef("pk")).values("pool")
    return Coalesce(Subquery(entries.annotate(value=aggregate).values("value")), when_none)


@writing()
def _save(pool: Pool, form: PoolForm, *, promoting: bool) -> None:
    if "name" in form.changed_data:
        services.pool_rename(pool.id, form.cleaned_data["name"])
    if "private" in form.changed_data:
        services.pool_set_private(pool.id, private=form.cleaned_data["private"])
    if promoting:
        services.pool_make_project(pool.id)


def _latest_changes(pool: Pool) -> list[tuple[Entry, Any, Change]]:
    """The last change of each of the entries that changed last."""
    feed = Change.objects.filter(topic=Change.Topic.ENTRY, action__in=_ACTIONS)
    by_entry = feed.filter(subject__in=pool.entries.values("ref")).values("subject")
    last = by_entry.annotate(last=Max("id")).order_by("-last").values_list("last", flat=True)
    latest = list(feed.filter(id__in=list(last[:RECENT])).order_by("-id"))
    entries = Entry.objects.in_bulk([change.subject for change in latest], field_name="ref")
    return [(entries[change.subject], _ACTIONS[change.action], change) for change in latest]
