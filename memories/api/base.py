"""What every API view shares."""

from typing import Any, ClassVar, cast

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import OpenApiResponse
from rest_framework.request import Request
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from memories.api.caller import Caller
from memories.services.entries import Provenance


class ApiView(APIView):
    open_to_extension: ClassVar[set[str]] = set()

    @property
    def by(self) -> Provenance:
        caller = cast("Caller", self.request.auth)
        return Provenance(caller.source, restricted=caller.restricted)


def body_of(request: Request, serializer: type[Serializer[Any]]) -> dict[str, Any]:
    return validated(serializer, request.data)


def query_of(request: Request, serializer: type[Serializer[Any]]) -> dict[str, Any]:
    return validated(serializer, request.query_params)


def validated(serializer: type[Serializer[Any]], data: Any) -> dict[str, Any]:
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)


def schema_of(shape: Any) -> OpenApiResponse:
    """Describe a TypedDict for OpenAPI, so that a reply's shape is written once."""
    return OpenApiResponse(resolve_type_hint(shape))  # type: ignore[no-untyped-call]
