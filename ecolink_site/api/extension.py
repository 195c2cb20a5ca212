"""The one call that the extension's secret is good for."""

from typing import Any, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.response import Response

from ecolink_site.access import tokens
from ecolink_site.access.authentication import bearer_token
from ecolink_site.models import Device
from memories.api.base import ApiView, schema_of


class ShortToken(TypedDict):
    token: str
    expiresIn: int


class TokenView(ApiView):
    # The secret is no token, and the check that every other call makes would refuse it.
    permission_classes: Any = ()

    @extend_schema(request=None, responses=schema_of(ShortToken))
    def post(self, request: Request) -> Response:
        """Trade an approved extension's secret, sent as the bearer, for a short-lived token."""
        secret = bearer_token(request.META.get("HTTP_AUTHORIZATION", ""))
        extension = tokens.device_with_secret(secret, Device.Kind.EXTENSION)
        if not (secret and extension):
            raise AuthenticationFailed
        return Response(
            ShortToken(
                token=tokens.short_token_for(extension),
                expiresIn=int(tokens.SHORT_TOKEN_LIFE.total_seconds()),
            )
        )
