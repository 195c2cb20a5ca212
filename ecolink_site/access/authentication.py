"""Who is calling, and whether they may."""

from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from ecolink_site.access import tokens
from ecolink_site.models import Device
from memories.api.caller import Caller
from memories.models import Source


def bearer_token(authorization: str) -> str:
    scheme, _space, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def caller_for(authorization: str, client: str = "") -> Caller | None:
    """`client` only labels where changes come from; it grants nothing."""
    token = bearer_token(authorization)
    if not token:
        return None
    owner = Caller(Source.DSH if client == Source.DSH else Source.API)
    if tokens.is_local_token(token):
        return owner
    if tokens.extension_with_token(token):
        return Caller(Source.WEB, restricted=True)
    return owner if tokens.device_with_secret(token, Device.Kind.MACHINE) else None


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller] | None:
        caller = caller_for(
            request.META.get("HTTP_AUTHORIZATION", ""),
            request.META.get("HTTP_X_ECOLINK_CLIENT", ""),
        )
        return (None, caller) if caller else None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class CallerMayCall(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        caller: Any = request.auth
        return caller is not None and (
            not caller.restricted or request.method in getattr(view, "open_to_extension", ())
        )
