"""Compression's place in the admin. Merges are proposed and settled, never edited as rows."""

from collections.abc import Callable

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from unfold.admin import ModelAdmin

from memories.admin.compression import asking, review
from memories.models import Merge

_PAGES: list[tuple[str, Callable[..., HttpResponse], str]] = [
    ("", review.merge_list, "changelist"),
    ("search/", review.search, "search"),
    ("settle/", review.settle, "settle"),
    ("progress/", asking.progress, "progress"),
    ("stop/", asking.stop, "stop"),
    ("ask/", asking.ask, "ask"),
    ("api/", asking.set_up_api, "api"),
    ("send/", asking.send, "send"),
    ("<int:object_id>/", review.merge_detail, "change"),
]


@admin.register(Merge)
class MergeAdmin(ModelAdmin):  # type: ignore[misc]
    def get_urls(self) -> list[URLPattern]:
        return [
            path(route, self.admin_site.admin_view(view), name=f"memories_merge_{name}")
            for route, view, name in _PAGES
        ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
