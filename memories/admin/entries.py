"""The list of memories."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import admin, messages
from django.contrib.admin.views.main import ORDER_VAR, SEARCH_VAR
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from memories import search
from memories.admin import actions, cells, filters
from memories.admin.base import BY_OWNER, ServiceAdmin, go_back
from memories.admin.entry_pages import EntryPages
from memories.errors import Invalid
from memories.models import Entry, Reach
from memories.models.entries import EntryQuerySet
from memories.reach import describe_reach
from memories.services.entries import entry_update

# A page may hold fifty texts, and reading all of fifty long ones would take seconds.
MAX_PREVIEWED_CHARS = 100_000


def _show_matches(rows: list[Entry], question: str) -> None:
    """Have each summary show where the search matched, rather than the start of the text."""
    longer = {row.id: row for row in rows if len(row.preview) < row.chars <= MAX_PREVIEWED_CHARS}
    texts = Entry.objects.filter(id__in=longer).with_content()
    for entry_id, text in texts.values_list("id", "content"):  # type: ignore[misc]
        found = search.locate(question, longer[entry_id], text).preview
        longer[entry_id].preview = found if text.startswith(found) else f"…{found}"


class EntryList(ServiceAdmin):
    """What the list of memories shares with the trash."""

    list_display_links = None
    search_fields = ("key",)
    search_help_text = _("Search names and text")

    def get_search_results(
        self, request: HttpRequest, queryset: EntryQuerySet, search_term: str
    ) -> tuple[EntryQuerySet, bool]:
        if not search_term.strip():
            return queryset, False
        found = search.ranked(queryset, search_term)
        if request.GET.get(ORDER_VAR):
            found = found.order_by(*queryset.query.order_by)
        return found, False

    def prepare_rows(self, request: HttpRequest, rows: list[Any]) -> None:
        # Not a join, which would have SQLite sort every row to show fifty.
        prefetch_related_objects(rows, "pool")
        question = request.GET.get(SEARCH_VAR, "").strip()
        # An entry's page opens at the match, and links back to the list as it is now filtered.
        parts = self.get_preserved_filters(request), question and urlencode({"q": question})
        for row in rows:
            row.link_query, row.question = "&".join(filter(None, parts)), question
        if question:
            _show_matches(rows, question)

    @admin.display(description=_("Memory"))
    def summary(self, entry: Any) -> str:
        return cells.summary(entry, entry.link_query, entry.question)

    @admin.display(description=_("Pool"))
    def pool_link(self, entry: Entry) -> str:
        return cells.pool_link(entry.pool)


@admin.register(Entry)
class EntryAdmin(EntryPages, EntryList):
    change_list_template = "admin/memories/entry/change_list.html"
    list_display = ("summary", "pool_link", "who_gets_it", "length", "updated", "used")
    list_filter = (filters.PoolMenu, filters.KindMenu, filters.ReachMenu, filters.StateMenu)
    ordering = ("-timestamp", "-id")
    actions = (
        actions.make_private,
        actions.make_manual,
        actions.make_project,
        actions.make_universal,
        actions.pin,
        actions.unpin,
        actions.archive,
        actions.unarchive,
        actions.move,
        actions.trash,
    )
    icon = "notes"
    when_empty = _("No memories yet")

    def get_queryset(self, request: HttpRequest) -> EntryQuerySet:
        return Entry.objects.live()

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(require_POST(self.reach_view))
        own = path("<slug:ref>/reach/<slug:version>/", view, name="memories_entry_reach")
        return [own, *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        reaches = [(reach.label, describe_reach(reach)) for reach in Reach]
        return super().changelist_view(request, {"reaches": reaches})

    def reach_view(self, request: HttpRequest, ref: str, version: str) -> HttpResponse:
        if (reach := request.POST.get("reach", "")) not in Reach.values:
            raise Invalid
        entry = entry_update(ref, version, BY_OWNER, **Reach(reach).as_change())
        now = next(choice for choice in self.reach_choices(entry) if choice["chosen"])
        messages.success(request, f"{now['label']} · {now['line']}", extra_tags="toast")
        return go_back(request)

    @admin.display(description=_("Who gets it"), ordering="policy")
    def who_gets_it(self, entry: Entry) -> str:
        return cells.reach_control(entry)

    @admin.display(description=_("Length"), ordering="chars")
    def length(self, entry: Entry) -> str:
        return cells.number(entry.chars)

    @admin.display(description=_("Updated"), ordering="timestamp")
    def updated(self, entry: Entry) -> str:
        return cells.moment(entry.timestamp)

    @admin.display(description=_("Last used"), ordering="last_used_at")
    def used(self, entry: Entry) -> str:
        return cells.moment(entry.last_used_at)
