"""The trash. Memories stay in it until the user restores or erases them."""

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.html import format_html
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from memories.admin import cells, filters
from memories.admin.actions import report_renamed
from memories.admin.base import answers, report, writing_as_seen
from memories.admin.entries import EntryList
from memories.models import Entry, Merge, Pool, Version
from memories.models.entries import EntryQuerySet
from memories.queries.pools import chat_pool_id
from memories.services.trash import entries_erase, entries_restore


class TrashAdmin(EntryList):
    """A second list of the same model, so it is given a URL instead of being registered."""

    change_list_template = "admin/memories/entry/trash.html"
    list_display = ("summary", "pool_link", "deleted", "way_back")
    list_filter = (filters.PoolMenu, filters.KindMenu)
    ordering = ("-trashed_at", "-id")
    actions = ("restore", "erase")
    heading = _("Trash")
    introduction = _(
        "No model sees these memories. They stay here until you restore or erase them."
    )
    icon = "delete"
    when_empty = _("The trash is empty")

    def get_queryset(self, request: HttpRequest) -> EntryQuerySet:
        return Entry.objects.trashed()

    @admin.display(description=_("Moved to the trash"), ordering="trashed_at")
    def deleted(self, entry: Entry) -> str:
        return cells.moment(entry.trashed_at)

    @admin.display(description="")
    def way_back(self, entry: Entry) -> str:
        url = reverse("admin:trash_restore", args=[entry.ref])
        return format_html(
            '<button formaction="{}" class="eco-button small">{}</button>', url, _("Restore")
        )

    def restore_view(self, request: HttpRequest, ref: str) -> HttpResponse:
        return self.restore(request, Entry.objects.trashed().filter(ref=ref))

    @admin.action(description=_("Restore"))
    def restore(self, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
        with writing_as_seen(request, entries):
            count, renamed = entries_restore(entries, renaming=True)
        report_renamed(request, renamed)
        done = ngettext("Restored %(count)d memory.", "Restored %(count)d memories.", count)
        return report(request, done, count)

    @admin.action(description=_("Erase for good"))
    def erase(self, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
        if answers(request) is None:
            return self._ask_before_erasing(request, entries)
        with writing_as_seen(request, entries):
            count = entries_erase(entries)
        done = ngettext(
            "Erased %(count)d memory for good.", "Erased %(count)d memories for good.", count
        )
        report(request, done, count)
        # Not back, since the page of an erased memory is gone.
        return redirect("admin:trash")

    def _ask_before_erasing(self, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
        uuids = list(entries.values_list("uuid", flat=True))
        question = ngettext(
            "Erase %(count)d memory for good?", "Erase %(count)d memories for good?", len(uuids)
        )
        merges = Merge.objects.filter(status=Merge.Status.ACCEPTED)
        return self.confirmation(
            request,
            entries,
            "admin/memories/entry/erase.html",
            title=_("Erase for good"),
            parent={"url": request.path, "title": self.heading},
            question=question % {"count": len(uuids)},
            backups=import_string(settings.ECOLINK_BACKUPS_HOLDING)(uuids),
            pools=[(pool, cells.pool_url(pool)) for pool in _named_pools_of(entries)],
            merged=merges.filter(members__entry__in=entries.values("id")).exists(),
        )


def _named_pools_of(entries: EntryQuerySet) -> list[Pool]:
    """Their pools, and those of the chats that wrote them. A chat's title may repeat a memory."""
    texts = Version.objects.filter(entry__in=entries.values("id")).exclude(origin="")
    pool_ids = {chat_pool_id(chat) for chat in texts.values_list("origin", flat=True).distinct()}
    pool_ids.update(entries.order_by().values_list("pool", flat=True).distinct())
    return [pool for pool in Pool.objects.exclude(name="").order_by("name") if pool.id in pool_ids]


_trash = TrashAdmin(Entry, admin.site)
urlpatterns = [
    path("trash/", admin.site.admin_view(_trash.changelist_view), name="trash"),
    path(
        "trash/<slug:ref>/restore/",
        admin.site.admin_view(require_POST(_trash.restore_view)),
        name="trash_restore",
    ),
]
