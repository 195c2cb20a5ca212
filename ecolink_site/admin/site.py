"""The admin site. Modules that register pages need it, so it imports them only once it exists."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import Group, User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver
from django.utils.translation import gettext as _
from unfold.sites import UnfoldAdminSite

from ecolink_site.access.sign_in import how_to_sign_in
from ecolink_site.admin.home import overview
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


class EcolinkAdminSite(UnfoldAdminSite):  # type: ignore[misc]
    def get_urls(self) -> list[URLPattern | URLResolver]:
        from ecolink_site.admin import connections, transfer, trash

        own = [*connections.urlpatterns, *transfer.urlpatterns, *trash.urlpatterns]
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
        context = self.each_context(request) | overview() | {"title": _("Home")}
        return TemplateResponse(request, "ecolink/home/index.html", context)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return how_to_sign_in(request)

    def app_index(
        self, request: HttpRequest, app_label: str, extra_context: Any = None
    ) -> HttpResponse:
        return redirect("admin:index")


def _after_refusal(request: HttpRequest) -> HttpResponse:
    from memories.admin.base import go_back

    return go_back(request) if request.method == "POST" else redirect("admin:index")
