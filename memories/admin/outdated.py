"""Facts that a newer one seems to replace."""

from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from memories.admin.base import BY_OWNER, ServiceAdmin, report, writing_as_seen
from memories.models import Entry
from memories.models.meaning import Replacement, ReplacementQuerySet
from memories.services.outdated import replacements_apply, replacements_keep_both


@admin.register(Replacement)
class ReplacementAdmin(ServiceAdmin):
    list_display = ("older", "newer", "decision")
    list_display_links = None
    list_per_page = list_max_show_all = 25
    actions = ("replace", "keep_both")
    # These are guesses, and more arrive by themselves, so none is acted on unseen.
    list_disable_select_all = True
    introduction = _(
        "The search model guesses that the newer fact replaces the older. Replace moves the older "
        "to the trash, and the newer takes over its project and who gets it. A private fact stays "
        "private."
    )
    when_empty = _("No fact seems out of date")
    icon = "update"

    def get_queryset(self, request: HttpRequest) -> ReplacementQuerySet:
        pairs = Replacement.objects.undecided().select_related("old__pool", "new__pool")
        return pairs.order_by("-likelihood", "id")

    def prepare_rows(self, request: HttpRequest, rows: list[Any]) -> None:
        facts = Entry.objects.filter(id__in=[pk for row in rows for pk in (row.old_id, row.new_id)])
        texts = dict(facts.with_content().values_list("id", "content"))  # type: ignore[misc]
        for row in rows:
            row.old.content, row.new.content = texts.get(row.old_id), texts.get(row.new_id)

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(require_POST(self.decide_view))
        return [
            path("<int:pk>/decide/", view, name="memories_replacement_decide"),
            *super().get_urls(),
        ]

    def change_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        raise Http404

    def decide_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        action = self.replace if "replace" in request.POST else self.keep_both
        return action(request, Replacement.objects.filter(id=pk))

    @admin.display(description=_("Older"))
    def older(self, pair: Replacement) -> str:
        return render_to_string("admin/memories/outdated/fact.html", {"fact": pair.old})

    @admin.display(description=_("Newer"))
    def newer(self, pair: Replacement) -> str:
        return render_to_string("admin/memories/outdated/fact.html", {"fact": pair.new})

    @admin.display(description="")
    def decision(self, pair: Replacement) -> str:
        return render_to_string("admin/memories/outdated/decision.html", {"pair": pair})

    @admin.action(description=_("Replace"))
    def replace(self, request: HttpRequest, pairs: ReplacementQuerySet) -> HttpResponse:
        waiting = pairs.undecided()
        facts = Q(id__in=waiting.values("old")) | Q(id__in=waiting.values("new"))
        with writing_as_seen(request, Entry.objects.filter(facts)):
            count = replacements_apply(pairs, BY_OWNER)
        return report(request, str(_("Older facts moved to the trash: %(count)d.")), count)

    @admin.action(description=_("Keep both"))
    def keep_both(self, request: HttpRequest, pairs: ReplacementQuerySet) -> HttpResponse:
        return report(request, str(_("Pairs kept: %(count)d.")), replacements_keep_both(pairs))
