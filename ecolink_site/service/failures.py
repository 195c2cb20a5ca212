"""What a browser is shown when a page fails."""

import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from memories.database.faults import storage_refusal
from memories.errors import Refusal


class Unexpected(Refusal):
    status = 500
    template = _("Something went wrong. Run “%(ecolink)s doctor”, and see the service's log.")


def server_error(_request: HttpRequest) -> HttpResponse:
    """Name a damaged database, a full disk or a lost server. Nothing here reads the database."""
    error = sys.exception() or Unexpected()
    refusal = error if isinstance(error, Refusal) else storage_refusal(error) or Unexpected()
    page = render_to_string("ecolink/failure.html", {"reason": refusal.as_json()["message"]})
    return HttpResponse(page, status=refusal.status)
