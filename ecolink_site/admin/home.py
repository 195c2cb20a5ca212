"""The home page."""

from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dsh_bridge import installer
from ecolink_site.models import Device
from injections.admin import opening_context
from injections.conversations import last_host
from memories import changes
from memories.admin.base import site_page
from memories.compression.proposals import merges_waiting
from memories.models import ClassificationChange, Entry, Importance, Kind, Policy, Pool
from memories.queries.suggestions import suggestions_waiting
from memories.search import meaning
from memories.services.preferences import private_since_upgrade, upgrade_notice_dismiss

SHOWN = 8
# Each is a field of one form, and Django takes a thousand.
MAX_PROPOSED = 200
# A connection that has been silent for longer is no longer shown in green.
LATELY = timedelta(days=3)


def home(request: HttpRequest) -> HttpResponse:
    # Read before the rows are, so that a change between the two counts as unseen.
    seen, live = changes.latest(), Entry.objects.live()
    total, artifacts = live.count(), live.filter(kind=Kind.ARTIFACT).count()
    extensions = Device.objects.connected().extensions()
    return site_page(
        request,
        "ecolink/home/index.html",
        title=_("Home"),
        seen=seen,
        total=total,
        facts=total - artifacts,
        artifacts=artifacts,
        projects=Pool.objects.filter(kind=Pool.Kind.PROJECT, merged_into=None).count(),
        newest=live.newest_first()[:SHOWN],
        made_private=private_since_upgrade().count(),
        waiting=suggestions_waiting().count(),
        proposed=merges_waiting().count(),
        lately=timezone.now() - LATELY,
        host=last_host(),
        plugin=installer.status(),
        extension=extensions.order_by(F("last_seen_at").desc(nulls_last=True)).first(),
        search_model=meaning.status(),
        **_profile(),
        **opening_context(request),
    )


def _profile() -> dict[str, Any]:
    """The facts about who the user is, which could open every conversation but do not yet."""
    about = Entry.objects.in_use().facts().filter(importance=Importance.ALWAYS, pool__private=False)
    proposed = about.filter(policy=Policy.MANUAL).order_by("private", "-timestamp", "-id")
    shown = list(proposed[:MAX_PROPOSED])
    public = {fact.id for fact in shown if not fact.private}
    outdated = meaning.replacements([fact.id for fact in shown])
    # These were universal once, and the user took that back.
    demoted = ClassificationChange.objects.filter(entry__in=public).values_list("entry", flat=True)
    return {
        "proposed_profile": shown,
        "outdated_ids": outdated,
        "ticked_ids": public.difference(outdated, demoted, meaning.unjudged(public)),
        "has_profile": about.filter(policy=Policy.UNIVERSAL).exists(),
    }


def search_model(request: HttpRequest) -> HttpResponse:
    return render(request, "admin/memories/search_model.html", {"search_model": meaning.status()})


@require_POST
def dismiss_upgrade(request: HttpRequest) -> HttpResponse:
    upgrade_notice_dismiss()
    return redirect("admin:index")


urlpatterns = [
    path("search-model/", admin.site.admin_view(search_model), name="search_model"),
    path("dismiss-upgrade/", admin.site.admin_view(dismiss_upgrade), name="dismiss_upgrade"),
]
