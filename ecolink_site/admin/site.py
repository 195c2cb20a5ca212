"""The admin site. Modules that register pages need it, so it imports them only once it exists."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import Group, User
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.urls import URLPattern, URLResolver, path
from django.utils.translation import gettext_noop
from unfold.sites import UnfoldAdminSite

from ecolink_site.access.sign_in import how_to_sign_in
from memories.errors import Refusal
from memories.text import check_storable

View = Callable[..., HttpResponse]

# Unfold's Alpine.js evaluates its attributes, and its colours are an inline style.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)
# The owner has no password, and memories have a search of their own.
_UNUSED_PAGES = {"password_change", "password_change_done", "search", "autocomplete"}
# Unfold has no Chinese catalog. Naming its visible strings here puts them into Ecolink's.
SHOWN_BY_UNFOLD = (
    gettext_noop("Filters"),
    gettext_noop("No results found"),
    gettext_noop("Reset filters"),
    gettext_noop("Run"),
    gettext_noop("Select action"),
    gettext_noop("Select action to run"),
    gettext_noop("Select all rows"),
    gettext_noop("Select record"),
    gettext_noop("This page yielded into no results. Create a new item or reset your filters."),
    gettext_noop("Type to search"),
)


class EcolinkAdminSite(UnfoldAdminSite):  # type: ignore[misc]
    def get_urls(self) -> list[URLPattern | URLResolver]:
        from ecolink_site.admin import connections, home, transfer
        from memories.admin import trash

        own = [url for pages in (connections, home, transfer, trash) for url in pages.urlpatterns]
        own.append(path("form-token/", self.admin_view(_form_token), name="form_token"))
        self.unregister([model for model in (User, Group) if self.is_registered(model)])
        inherited = super().get_urls()
        return [*own, *(url for url in inherited if getattr(url, "name", "") not in _UNUSED_PAGES)]

    def admin_view(self, view: View, cacheable: bool = False) -> View:
        """Show any refusal as a message, and let no page load anything remote."""

        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            try:
                check_storable(request.path + "".join(request.GET.dict().values()))
                response = view(request, *args, **kwargs)
            except Refusal as refusal:
                messages.error(request, str(refusal))
                response = _after_refusal(request)
            response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
            return response

        protected: View = super().admin_view(guarded, cacheable)
        return protected

    def index(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        from ecolink_site.admin.home import home

        return home(request)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return how_to_sign_in(request)

    def app_index(
        self, request: HttpRequest, app_label: str, extra_context: Any = None
    ) -> HttpResponse:
        return redirect("admin:index")


def _form_token(request: HttpRequest) -> HttpResponse:
    """Tells a form that the user is still signed in, and gives it the current token."""
    return HttpResponse(get_token(request), content_type="text/plain")


def _after_refusal(request: HttpRequest) -> HttpResponse:
    from memories.admin.base import go_back

    if request.method == "POST":
        return go_back(request)
    return redirect(request.get_full_path().partition("?")[0] if request.GET else "admin:index")
