"""One memory's pages: reading and editing, adding, and its versions."""

from collections.abc import Callable
from io import BytesIO
from typing import Any, ClassVar

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _

from memories import changes
from memories.admin.base import BY_OWNER, ServiceAdmin, whole_number
from memories.admin.cells import entry_url
from memories.admin.comparison import compare
from memories.admin.forms import AddForm, EditForm
from memories.admin.line_ends import unified
from memories.admin.reading import text_part
from memories.errors import Missing, Refusal, StaleVersion
from memories.models import SHARED, Entry, Suggestion
from memories.queries.lookup import version_find
from memories.services.entries import entry_restore_version, entry_update
from memories.services.organising import entry_create
from memories.transactions import writing

RECENT = 6
VERSIONS_PER_PAGE = 20


class EntryPages(ServiceAdmin):
    # Cards that apps above this one add to an entry's page, each as HTML.
    panels: ClassVar[list[Callable[[Entry], str]]] = []

    def get_urls(self) -> list[Any]:
        version = self.admin_site.admin_view(self.version_view)
        return [
            path("<str:object_id>/versions/<int:number>/", version, name="memories_entry_version"),
            *super().get_urls(),
        ]

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        form = AddForm(request.POST or None, initial={"pool": request.GET.get("pool", SHARED)})
        if form.is_valid():
            typed = {name: form.cleaned_data[name] for name in ("kind", "key", "policy")}
            try:
                with writing():
                    content = unified(form.cleaned_data["content"])
                    entry = entry_create(content, BY_OWNER, pool_id=form.pool_id(), **typed)
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("The memory was added."))
                return redirect(entry_url(entry))
        return self._add_page(request, form)

    def _add_page(self, request: HttpRequest, form: AddForm) -> HttpResponse:
        return self.page(
            request, "admin/memories/entry/add.html", title=_("Add a memory"), form=form
        )

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        seen = changes.latest()
        if request.method != "POST":
            return self._entry_page(request, _entry(object_id), seen)
        try:
            entry = _entry(object_id)
        except Missing:
            return self._offer_as_new(request)
        if entry.trashed_at:
            return self._offer_as_new(request)

        form = EditForm(request.POST)
        try:
            if form.is_valid():
                edits = form.edits(version_find(entry, form.cleaned_data["number"]).content)
                saved = entry_update(entry.ref, form.cleaned_data["version"], BY_OWNER, **edits)
                changed = saved.version != form.cleaned_data["version"]
                messages.success(
                    request, _("Saved.") if changed else _("There was nothing to change.")
                )
                return redirect(request.get_full_path())
        except StaleVersion:
            return self._conflict_page(request, _entry(object_id), seen, edits)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        return self._entry_page(request, entry, seen, form=form, editing=True)

    def _conflict_page(
        self, request: HttpRequest, entry: Entry, seen: int, edits: dict[str, str]
    ) -> HttpResponse:
        """The user's edits on top of the entry as it is now, which a second Save will store."""
        text = entry.current_version().content
        return self._entry_page(
            request,
            entry,
            seen,
            form=EditForm.of(entry, text, **edits),
            editing=True,
            conflict=compare(text, edits.get("content", text)),
        )

    def _offer_as_new(self, request: HttpRequest) -> HttpResponse:
        messages.error(
            request,
            _("That memory was deleted while you edited it. You can save your text as a new one."),
        )
        typed = {name: request.POST.get(name, "") for name in ("key", "content", "kind", "pool")}
        return self._add_page(request, AddForm(initial=typed))

    def _entry_page(
        self, request: HttpRequest, entry: Entry, seen: int, **context: Any
    ) -> HttpResponse:
        current = entry.current_version()
        versions = entry.versions.defer("content")
        return self.page(
            request,
            "admin/memories/entry/entry.html",
            **_heading(entry),
            **{"form": EditForm.of(entry, current.content)} | context,
            seen=seen,
            version=current,
            part=text_part(current.content, whole_number(request.GET, "page", 1)),
            first=versions.order_by("number").first(),
            versions=versions.order_by("-number")[:RECENT],
            classifications=entry.classifications.order_by("-timestamp", "-id"),
            suggested=entry.suggestions.filter(status=Suggestion.Status.WAITING).exists(),
            panels=[panel(entry) for panel in self.panels],
        )

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        """Every version, and two of them side by side: by default the latest change."""
        entry = _entry(object_id)
        new = version_find(entry, whole_number(request.GET, "new", entry.number))
        old = version_find(entry, whole_number(request.GET, "old", max(new.number - 1, 1)))
        versions = Paginator(entry.versions.defer("content").order_by("-number"), VERSIONS_PER_PAGE)
        return self.page(
            request,
            "admin/memories/entry/history.html",
            **_heading(entry, _("Versions")),
            old=old,
            new=new,
            versions=versions.get_page(request.GET.get("list")),
            comparison=compare(old.content, new.content, whole_number(request.GET, "page", 1)),
        )

    def version_view(self, request: HttpRequest, object_id: str, number: int) -> HttpResponseBase:
        """Read or download one version, or with a POST make its text the current one."""
        entry = _entry(object_id)
        if request.method == "POST":
            entry_restore_version(entry.ref, request.POST.get("version", ""), number, BY_OWNER)
            messages.success(
                request, _("Restored the text of version %(number)d.") % {"number": number}
            )
            return redirect(entry_url(entry))
        version = version_find(entry, number)
        if "download" in request.GET:
            exact = BytesIO(version.content.encode())
            return FileResponse(exact, as_attachment=True, filename=f"{entry.ref}-{version}.md")
        return self.page(
            request,
            "admin/memories/entry/version.html",
            **_heading(entry, _("Version %(number)d") % {"number": number}),
            version=version,
            part=text_part(version.content, whole_number(request.GET, "page", 1)),
        )


def _entry(object_id: str) -> Entry:
    """Live or in the trash."""
    entry_id = whole_number({"id": object_id}, "id")
    if entry := Entry.objects.select_related("pool").filter(id=entry_id).first():
        return entry
    raise Missing(_("That memory does not exist. It may have been erased."))


def _heading(entry: Entry, subpage: str = "") -> dict[str, Any]:
    # The browser's history keeps a page's title, and erasing cannot reach that. So no names there.
    if subpage:
        parent = {"url": entry_url(entry), "title": entry}
        return {"entry": entry, "title": subpage, "parent": parent}
    trash = {"url": reverse("admin:trash"), "title": _("Trash")} if entry.trashed_at else None
    return {"entry": entry, "title": _("Memory"), "heading": str(entry), "parent": trash}
