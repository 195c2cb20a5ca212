"""Conversations and what they were given, and what the next one would be."""

from datetime import timedelta
from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from injections.models import Conversation, Recall, Snapshot
from injections.opening import plan_opening
from injections.reach import reach_choices
from injections.snapshots import OverBudget, snapshot_queue
from memories.admin import cells, filters
from memories.admin.base import ServiceAdmin, back_url, go_back, whole_number
from memories.admin.entries import EntryAdmin
from memories.admin.pools import PoolAdmin
from memories.errors import Missing
from memories.models import Entry, Pool, Source
from memories.queries.pools import chat_pool_id
from memories.reach import ReachChoice

PER_PAGE = 30
RECENT = 10
# DSH does not say when a conversation closes.
STILL_OPEN = timedelta(days=1)


def _given_snapshots() -> QuerySet[Snapshot]:
    never_sent = [Snapshot.Status.CANCELLED, Snapshot.Status.WITHDRAWN]
    return Snapshot.objects.exclude(status__in=never_sent)


def _sent_facts() -> QuerySet[Any]:
    """One row for each fact that went with a message to the web chat."""
    return Recall.texts.through.objects.order_by("-recall__timestamp", "-id")


def _count_of(rows: QuerySet[Any], conversation: str) -> Subquery:
    own = rows.filter(**{conversation: OuterRef("pk")}).order_by().values(conversation)
    return Subquery(own.annotate(total=Count("*")).values("total"))


def _name(conversations: list[Any]) -> None:
    """Give each a `name`: its workspace in DSH, and on the web the name of the chat's pool."""
    pool_ids = {
        one.id: chat_pool_id(one.handle) for one in conversations if one.source == Source.WEB
    }
    names = dict(Pool.objects.filter(id__in=pool_ids.values()).values_list("id", "name"))
    for one in conversations:
        one.name = one.workspace or names.get(pool_ids.get(one.id, "")) or one.get_source_display()


class SourceMenu(filters.Menu):
    title = _("DSH and web")
    parameter_name = "source"
    values = tuple((source.value, source.label) for source in (Source.DSH, Source.WEB))


@admin.register(Conversation)
class ConversationAdmin(ServiceAdmin):
    list_display = ("summary", "source", "given", "first_seen", "last_seen")
    list_display_links = None
    list_filter = (SourceMenu,)
    search_fields = ("handle", "workspace")
    search_help_text = _("Search ids and workspaces")
    ordering = ("-last_seen_at",)
    introduction = _("What each conversation was given. Ecolink does not keep what was said in it.")
    icon = "forum"
    when_empty = _("Conversations appear here once DSH or the extension is connected")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Conversation]:
        return Conversation.objects.defer("diff_ahead").annotate(
            snapshot_count=_count_of(_given_snapshots(), "conversation"),
            recall_count=_count_of(_sent_facts(), "recall__conversation"),
        )

    def prepare_rows(self, request: HttpRequest, rows: list[Any]) -> None:
        _name(rows)

    @admin.display(description=_("Conversation"))
    def summary(self, conversation: Any) -> str:
        return format_html(
            '<a href="{}" class="eco-summary"><span class="eco-clip eco-strong">{}</span>'
            '<span class="eco-clip eco-muted eco-small">{}</span></a>',
            reverse("admin:injections_conversation_change", args=[conversation.id]),
            conversation.name,
            conversation,
        )

    @admin.display(description=_("Memories given"))
    def given(self, conversation: Any) -> int:
        return int(conversation.snapshot_count or 0) + int(conversation.recall_count or 0)

    @admin.display(description=_("First seen"), ordering="first_seen_at")
    def first_seen(self, conversation: Conversation) -> str:
        return cells.moment(conversation.first_seen_at)

    @admin.display(description=_("Last contact"), ordering="last_seen_at")
    def last_seen(self, conversation: Conversation) -> str:
        return cells.moment(conversation.last_seen_at)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        conversation = self.get_object(request, object_id)
        if conversation is None:
            raise Missing(_("That conversation does not exist."))
        _name([conversation])
        snapshots = conversation.snapshots.select_related("version__entry").defer(
            "version__content"
        )
        sent = _sent_facts().filter(recall__conversation=conversation)
        sent = sent.select_related("recall", "version__entry").defer("version__content")
        left_out = conversation.left_out.select_related("entry").order_by("id")
        return self.page(
            request,
            "admin/injections/conversation.html",
            title=_("Conversation"),
            heading=conversation.name,
            conversation=conversation,
            snapshots=Paginator(snapshots.order_by("-id"), PER_PAGE).get_page(
                request.GET.get("snapshots")
            ),
            sent=Paginator(sent, PER_PAGE).get_page(request.GET.get("sent")),
            left_out=Paginator(left_out, RECENT).get_page(request.GET.get("left_out")),
        )


def opening_context(request: HttpRequest, project: str = "") -> dict[str, Any]:
    """What `admin/injections/opening.html` shows."""
    plan = plan_opening(project=project)
    left_out = Paginator(plan.left_out, PER_PAGE).get_page(request.GET.get("left_out"))
    return {"plan": plan, "left_out": left_out}


# The pages of memories and pools are registered anew, with what conversations add to them.
admin.site.unregister([Entry, Pool])


@admin.register(Pool)
class PoolWithOpeningAdmin(PoolAdmin):
    pool_template = "admin/injections/pool.html"

    def pool_context(self, request: HttpRequest, pool: Pool) -> dict[str, Any]:
        opens = pool.kind == Pool.Kind.PROJECT and not pool.merged_into_id
        opening = opening_context(request, pool.id) if opens else {}
        return super().pool_context(request, pool) | opening


@admin.register(Entry)
class InjectableEntryAdmin(EntryAdmin):
    entry_template = "admin/injections/entry.html"

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(require_POST(self.inject_view))
        own = path("<slug:ref>/inject/<slug:version>/", view, name="memories_entry_inject")
        return [own, *super().get_urls()]

    def reach_choices(self, entry: Entry) -> list[ReachChoice]:
        return reach_choices(entry)

    def entry_context(self, request: HttpRequest, entry: Entry) -> dict[str, Any]:
        lately = Conversation.objects.filter(
            source=Source.DSH, last_seen_at__gte=timezone.now() - STILL_OPEN
        )
        conversations = list(lately.order_by("-last_seen_at")[:RECENT])
        _name(conversations)
        own = {"open_conversations": conversations, **_visits(entry)}
        return super().entry_context(request, entry) | own

    def inject_view(self, request: HttpRequest, ref: str, version: str) -> HttpResponse:
        chosen = whole_number(request.POST, "conversation")
        in_dsh = Conversation.objects.filter(id=chosen, source=Source.DSH).first()
        if in_dsh is None:
            raise Missing(_("That conversation does not exist."))
        try:
            _queued, is_new = snapshot_queue(in_dsh, ref, version, **_portion_asked(request))
        except OverBudget as refusal:
            return self.page(
                request,
                "admin/injections/over_budget.html",
                title=_("Over the budget"),
                back=back_url(request),
                quote=refusal.details,
            )
        queued = _("It will enter that conversation with your next message there.")
        done = queued if is_new else _("That conversation has it already.")
        messages.success(request, done, extra_tags="toast")
        return go_back(request)


def _portion_asked(request: HttpRequest) -> dict[str, Any]:
    if "whole" in request.POST:
        return {"over_budget": True}
    if "pointer" in request.POST:
        return {"pointer": True}
    return {name: whole_number(request.POST, name) for name in ("offset", "limit")}


def _visits(entry: Entry) -> dict[str, Any]:
    """The latest conversations that an entry has entered, and how many more there are."""
    snapshots = _given_snapshots().filter(version__entry=entry)
    sent = _sent_facts().filter(version__entry=entry)
    labels = dict(Snapshot.Status.choices)
    latest = snapshots.order_by("-id").values_list(
        "queued_at", "conversation", "version__number", "status"
    )
    recalled = sent.values_list("recall__timestamp", "recall__conversation", "version__number")
    visits: list[tuple[Any, ...]] = [(*row[:3], labels[row[3]]) for row in latest[:RECENT]]
    visits += [(*row, _("Recalled")) for row in recalled[:RECENT]]
    visits = sorted(visits, key=lambda visit: visit[0], reverse=True)[:RECENT]
    conversations = Conversation.objects.in_bulk([visit[1] for visit in visits])
    _name(list(conversations.values()))
    return {
        "visits": [(time, conversations[one], *rest) for time, one, *rest in visits],
        "more": snapshots.count() + sent.count() - len(visits),
    }
