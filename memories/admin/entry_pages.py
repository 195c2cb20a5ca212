"""One memory's pages: reading and editing, adding, and its versions."""

from io import BytesIO
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _

from memories import changes, search
from memories.admin.base import BY_OWNER, ServiceAdmin, whole_number
from memories.admin.cells import entry_url
from memories.admin.comparison import compare
from memories.admin.forms import AddForm, EditForm
from memories.admin.reading import Part, text_part
from memories.database.transactions import writing
from memories.errors import Missing, StaleVersion
from memories.models import SHARED, Entry, Suggestion, Version
from memories.queries.lookup import version_find
from memories.reach import ReachChoice, reach_choices
from memories.services.entries import entry_restore_version, entry_update
from memories.services.organising import entry_create

RECENT = 6
VERSIONS_PER_PAGE = 20


class EntryPages(ServiceAdmin):
    entry_template = "admin/memories/entry/entry.html"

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
            with form.showing_refusals(), writing():
                entry = entry_create(by=BY_OWNER, pool_id=form.pool_id(), **form.entry_parts())
        if not form.is_valid():
            return self._add_page(request, form)
        messages.success(request, _("The memory was added."))
        return redirect(entry_url(entry))

    def _add_page(self, request: HttpRequest, form: AddForm) -> HttpResponse:
        template, unsaved = "admin/memories/entry/add.html", request.method == "POST"
        return self.page(request, template, title=_("Add a memory"), form=form, unsaved=unsaved)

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
        if form.is_valid():
            with form.showing_refusals():
                return self._save(request, entry, seen, form)
        return self._entry_page(request, entry, seen, form=form, unsaved=True)

    def _save(self, request: HttpRequest, entry: Entry, seen: int, form: EditForm) -> HttpResponse:
        edits = form.edits(version_find(entry, form.cleaned_data["number"]).content)
        try:
            entry_update(entry.ref, form.cleaned_data["version"], BY_OWNER, **edits)
        except StaleVersion:
            entry = _entry(str(entry.id))
            text = entry.current_version().content
            stored = {"key": entry.key or "", "content": text}
            # A form that is sent twice finds its own edits stored, which is no conflict.
            if stored | edits != stored:
                # The user's edits on top of the entry as it is now, for a second Save to store.
                again = EditForm.of(entry, text, **edits)
                conflict = compare(text, edits.get("content", text))
                return self._entry_page(
                    request, entry, seen, form=again, conflict=conflict, unsaved=True
                )
        messages.success(request, _("Saved.") if edits else _("There was nothing to change."))
        return redirect(request.get_full_path())

    def _offer_as_new(self, request: HttpRequest) -> HttpResponse:
        messages.error(
            request,
            _("That memory was deleted while you edited it. You can save your text as a new one."),
        )
        kept = ("key", "content", "kind", "pool", "reach")
        return self._add_page(request, AddForm(initial={n: request.POST.get(n, "") for n in kept}))

    def _entry_page(
        self, request: HttpRequest, entry: Entry, seen: int, **context: Any
    ) -> HttpResponse:
        shown = self.entry_context(request, entry) | context
        return self.page(request, self.entry_template, seen=seen, **shown)

    def entry_context(self, request: HttpRequest, entry: Entry) -> dict[str, Any]:
        current = entry.current_version()
        versions = entry.versions.defer("content")
        return _heading(entry) | {
            "form": EditForm.of(entry, current.content),
            "version": current,
            "part": _part(request, entry, current),
            "reach_choices": self.reach_choices(entry),
            "first": versions.order_by("number").first(),
            "versions": versions.order_by("-number")[:RECENT],
            "classifications": entry.classifications.order_by("-timestamp", "-id"),
            "suggested": entry.suggestions.filter(status=Suggestion.Status.WAITING).exists(),
        }

    def reach_choices(self, entry: Entry) -> list[ReachChoice]:
        return reach_choices(entry)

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
            part=_part(request, entry, version),
        )


def _entry(object_id: str) -> Entry:
    """Live or in the trash."""
    entry_id = whole_number({"id": object_id}, "id")
    if entry := Entry.objects.select_related("pool").filter(id=entry_id).first():
        return entry
    raise Missing(_("That memory does not exist. It may have been erased."))


def _part(request: HttpRequest, entry: Entry, version: Version) -> Part:
    """The page that is asked for, else the one at an offset, else the one that a search found."""
    asked, at = request.GET, None
    question = asked.get("q", "").strip()
    if "at" in asked:
        at = min(whole_number(asked, "at"), version.chars - 1)
    elif question and "page" not in asked:
        embedded = entry if version.number == entry.number else None
        at = search.locate(question, embedded, version.content).offset
    return text_part(version, whole_number(asked, "page", 1), at=at, question=question)


def _heading(entry: Entry, subpage: str = "") -> dict[str, Any]:
    # The browser's history keeps a page's title, and erasing cannot reach that. So no names there.
    if subpage:
        parent = {"url": entry_url(entry), "title": entry}
        return {"entry": entry, "title": subpage, "parent": parent}
    trash = {"url": reverse("admin:trash"), "title": _("Trash")} if entry.trashed_at else None
    return {"entry": entry, "title": _("Memory"), "heading": str(entry), "parent": trash}
