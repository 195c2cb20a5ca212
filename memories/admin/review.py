"""The review inbox."""

from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST
from rapidfuzz.distance import Prefix

from memories.admin import cells, filters
from memories.admin.base import ServiceAdmin, go_back, seen_position, whole_number
from memories.admin.comparison import compare, marked
from memories.models import Entry, Suggestion
from memories.queries.suggestions import fact_replaced_by, suggestions_waiting
from memories.services import suggestions as services

# Facts are short, but a model or a file may offer a long one.
SHOWN_CHARS = 1500
_LEAD_CHARS = 100


def _from_first_difference(before: str, after: str) -> tuple[str, ...]:
    """As much of each as a row has room for."""
    same = Prefix.similarity(before, after) if max(len(before), len(after)) > SHOWN_CHARS else 0
    start = max(same - _LEAD_CHARS, 0)
    end = start + SHOWN_CHARS
    return tuple(
        ("…" if start else "") + text[start:end] + ("…" if text[end:] else "")
        for text in (before, after)
    )


@admin.register(Suggestion)
class SuggestionAdmin(ServiceAdmin):
    list_display = ("subject", "before", "after", "decision")
    list_display_links = None
    list_filter = (filters.PoolMenu,)
    list_per_page = list_max_show_all = 25
    search_fields = ("key", "content")
    search_help_text = _("Search names and text")
    actions = ("accept", "reject")
    heading = _("Review inbox")
    introduction = _(
        "A model cannot change a fact that is pinned or opens conversations. What it proposes "
        "waits here for you."
    )
    when_empty = _("Nothing waits for review")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Suggestion]:
        return suggestions_waiting()

    def prepare_rows(self, request: HttpRequest, rows: list[Any]) -> None:
        # Most suggestions name their target or are new, and neither needs a query of its own.
        named = Entry.objects.live().filter(key__in=[row.key for row in rows])
        held = set(named.values_list("pool", "key"))
        for row in rows:
            row.fact = (
                fact_replaced_by(row) if row.target or (row.pool_id, row.key) in held else None
            )
        facts = Entry.objects.filter(id__in=[row.fact.id for row in rows if row.fact])
        texts = dict(facts.with_content().values_list("id", "content"))  # type: ignore[misc]
        for row in rows:
            before = texts.get(row.fact.id, "") if row.fact else ""
            row.texts = marked(*_from_first_difference(before, row.content))
            row.is_cut = max(len(before), len(row.content)) > SHOWN_CHARS

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(require_POST(self.settle_view))
        return [
            path("<uuid:uuid>/settle/", view, name="memories_suggestion_settle"),
            *super().get_urls(),
        ]

    def settle_view(self, request: HttpRequest, uuid: UUID) -> HttpResponse:
        if "accept" in request.POST:
            services.suggestion_accept(uuid, seen_version=request.POST["accept"])
            return go_back(request, _accepted(1))
        if "keep_both" in request.POST:
            services.suggestion_keep_both(uuid)
            return go_back(request, str(_("Both are kept.")))
        services.suggestion_reject(uuid)
        return go_back(request, _rejected(1))

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """Every difference of a suggestion that is too long for the list."""
        suggestion = self.get_object(request, object_id)
        if suggestion is None:
            return redirect("admin:memories_suggestion_changelist")
        fact = fact_replaced_by(suggestion)
        before = fact.current_version().content if fact else ""
        return self.page(
            request,
            "admin/memories/suggestion/whole.html",
            title=_("Suggested"),
            parent={"url": reverse("admin:memories_suggestion_changelist"), "title": self.heading},
            suggestion=suggestion,
            comparison=compare(before, suggestion.content, whole_number(request.GET, "page", 1)),
        )

    @admin.display(description=_("Memory"))
    def subject(self, suggestion: Any) -> str:
        fact = suggestion.fact
        overtaken = fact and fact.version != suggestion.target_version
        context = {"suggestion": suggestion, "fact": fact, "overtaken": overtaken}
        return render_to_string("admin/memories/suggestion/subject.html", context)

    @admin.display(description=_("Now"))
    def before(self, suggestion: Any) -> str:
        if not suggestion.fact:
            return cells.badge(_("New fact"), "success")
        return format_html('<div class="eco-text">{}</div>', suggestion.texts[0])

    @admin.display(description=_("Suggested"))
    def after(self, suggestion: Any) -> str:
        text = format_html('<div class="eco-text">{}</div>', suggestion.texts[1])
        if not suggestion.is_cut:
            return text
        url = reverse("admin:memories_suggestion_change", args=[suggestion.id])
        link = format_html('<a href="{}" class="eco-link">{}</a>', url, _("See every difference"))
        return format_html("<div>{}{}</div>", text, link)

    @admin.display(description="")
    def decision(self, suggestion: Any) -> str:
        context = {"suggestion": suggestion}
        return render_to_string("admin/memories/suggestion/decision.html", context)

    @admin.action(description=_("Accept"))
    def accept(self, request: HttpRequest, suggestions: QuerySet[Suggestion]) -> HttpResponse:
        total, left = services.suggestions_accept(suggestions, seen=seen_position(request))
        return _report(request, _accepted(total) if total else "", left)

    @admin.action(description=_("Reject"))
    def reject(self, request: HttpRequest, suggestions: QuerySet[Suggestion]) -> HttpResponse:
        total, left = services.suggestions_reject(suggestions, seen=seen_position(request))
        return _report(request, _rejected(total) if total else "", left)


def _accepted(count: int) -> str:
    done = ngettext("Accepted %(count)d suggestion.", "Accepted %(count)d suggestions.", count)
    return done % {"count": count}


def _rejected(count: int) -> str:
    done = ngettext("Rejected %(count)d suggestion.", "Rejected %(count)d suggestions.", count)
    return done % {"count": count}


def _report(request: HttpRequest, done: str, left: int) -> HttpResponse:
    response = go_back(request, done)
    if left:
        warning = ngettext(
            "%(count)d suggestion still waits: it has just arrived, or its fact has changed. "
            "Decide on it by itself.",
            "%(count)d suggestions still wait: they have just arrived, or their facts have "
            "changed. Decide on them one by one.",
            left,
        )
        messages.warning(request, warning % {"count": left})
    return response
