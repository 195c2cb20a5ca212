"""The one place where a refusal becomes an HTTP reply."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import APIException, ValidationError
from rest_framework.response import Response

from memories.api.fields import describe_invalid
from memories.database.faults import storage_refusal
from memories.errors import Refusal

_CODES = {400: "invalid", 401: "unauthorized", 403: "forbidden", 405: "method_not_allowed"}


def handle(error: Exception, _context: dict[str, Any]) -> Response | None:
    error = storage_refusal(error) or error
    if isinstance(error, Refusal):
        return Response({"error": error.as_json()}, error.status)
    if not isinstance(error, APIException):
        return None
    message = describe_invalid(error) if isinstance(error, ValidationError) else str(error.detail)
    body = {"code": _CODES.get(error.status_code, error.default_code), "message": message}
    headers = {"WWW-Authenticate": "Bearer"} if hasattr(error, "auth_header") else None
    return Response({"error": body}, error.status_code, headers=headers)


@csrf_exempt
def no_such_call(_request: HttpRequest) -> HttpResponse:
    body = {"code": "missing", "message": _("The API has no such call.")}
    return JsonResponse({"error": body}, status=404)
