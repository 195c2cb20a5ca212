from typing import Any

from django.http import HttpRequest, HttpResponse
from unfold.sites import UnfoldAdminSite

from ecolink_site.access.sign_in import how_to_sign_in


class EcolinkAdminSite(UnfoldAdminSite):  # type: ignore[misc]
    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return how_to_sign_in(request)
