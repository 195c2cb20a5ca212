"""What the admin's lists and pages have in common."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin

from memories import changes
from memories.database.transactions import writing
from memories.models import Source
from memories.models.entries import EntryQuerySet
from memories.services.bulk import require_unchanged
from memories.services.entries import Provenance

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

BY_OWNER = Provenance(Source.ADMIN)
SAMPLE_SIZE = 8
_SELECTION_FIELDS = (ACTION_CHECKBOX_NAME, "action", "select_across", "index", "seen")


def site_page(request: HttpRequest, template: str, **context: Any) -> TemplateResponse:
    """A page in the admin's frame."""
    return TemplateResponse(request, template, admin.site.each_context(request) | context)


def back_url(request: HttpRequest) -> str:
    """The page on which the user began what this request finishes."""
    for url in (request.POST.get("next"), request.headers.get("Referer")):
        if url and url_has_allowed_host_and_scheme(url, request.get_host()):
            return url
    return reverse("admin:index")


def go_back(request: HttpRequest, success: str = "") -> HttpResponse:
    if success:
        messages.success(request, success)
    return HttpResponseRedirect(back_url(request))


def report(request: HttpRequest, done: str, count: int, **details: Any) -> HttpResponse:
    """Go back, and say `done` if an action has changed anything."""
    if count:
        return go_back(request, done % {"count": count, **details})
    messages.info(request, _("There was nothing to change."))
    return go_back(request)


def whole_number(values: Mapping[str, Any], name: str, default: int = 0) -> int:
    value = str(values.get(name, ""))
    return int(value) if value.isdecimal() and len(value) < 10 else default


def seen_position(request: HttpRequest) -> int:
    """Where the change feed stood when the user's page was drawn."""
    return whole_number(request.POST, "seen")


@contextmanager
def writing_as_seen(request: HttpRequest, entries: EntryQuerySet) -> Iterator[None]:
    """Refuse to act on an entry that has changed, or joined a "select all", since then."""
    with writing():
        require_unchanged(entries, seen_position(request))
        yield


class _ForgivingPaginator(Paginator):  # type: ignore[type-arg]
    """An action may empty the last page. Django would then drop the user's search and filters."""

    def validate_number(self, number: Any) -> int:
        return min(max(int(number), 1), self.num_pages)


class ServiceAdmin(ModelAdmin):  # type: ignore[misc]
    """A list whose actions call services. Django's own saving and deleting are switched off.

    That also keeps names and text out of Django's admin log.
    """

    change_list_template = "admin/ecolink/list.html"
    list_per_page = list_max_show_all = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    heading: "StrOrPromise" = ""
    introduction: "StrOrPromise" = ""
    when_empty: "StrOrPromise" = ""
    icon = "inbox"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return any(lookup == menu.parameter_name for menu in self.list_filter)

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        raise Http404

    def get_paginator(
        self, request: HttpRequest, queryset: QuerySet[Any], per_page: int, *args: Any
    ) -> "Paginator[Any]":
        return _ForgivingPaginator(queryset, per_page)

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        heading = self.heading or capfirst(self.opts.verbose_name_plural)
        # Read before the rows are, so that a change between the two counts as unseen.
        context = {"title": heading, "heading": heading, "seen": changes.latest()}
        response: HttpResponse = super().changelist_view(request, context | (extra_context or {}))
        if isinstance(response, TemplateResponse) and (shown := response.context_data or {}).get(
            "cl"
        ):
            self.prepare_rows(request, list(shown["cl"].result_list))
        return response

    def prepare_rows(self, request: HttpRequest, rows: list[Any]) -> None:
        """Add to a page's rows whatever its columns need, in a few queries for all of them."""

    def page(self, request: HttpRequest, template: str, **context: Any) -> TemplateResponse:
        request.current_app = self.admin_site.name
        shared = {"opts": self.opts, "preserved_filters": self.get_preserved_filters(request)}
        return site_page(request, template, **shared | context)

    def confirmation(
        self,
        request: HttpRequest,
        selected: QuerySet[Any],
        template: str = "admin/ecolink/confirm.html",
        **context: Any,
    ) -> TemplateResponse:
        """Ask before an action runs. The page needs a `title` and a `question`."""
        back = back_url(request)
        posted = [
            (name, value) for name in _SELECTION_FIELDS for value in request.POST.getlist(name)
        ]
        return self.page(
            request,
            template,
            selection=[*posted, ("next", back)],
            back=back,
            sample=selected[:SAMPLE_SIZE],
            more=max(selected.count() - SAMPLE_SIZE, 0),
            **context,
        )


def answers(request: HttpRequest) -> Any:
    """The data for a confirmation's form, or None until the user has confirmed."""
    return request.POST if "confirmed" in request.POST else None
