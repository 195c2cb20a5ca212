"""Calls about the service itself."""

from typing import ClassVar, TypedDict

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories import transactions
from memories.api.base import ApiView, schema_of
from memories.queries.catalog import catalog_page


class Status(TypedDict):
    version: str
    entries: int
    readOnly: bool


class StatusView(ApiView):
    open_to_extension: ClassVar = {"GET"}

    @extend_schema(responses=schema_of(Status))
    def get(self, request: Request) -> Response:
        """Ecolink's version, and the number of entries outside the trash."""
        return Response(
            Status(
                version=settings.ECOLINK_VERSION,
                entries=catalog_page(limit=1)["total"],
                readOnly=transactions.read_only.is_set(),
            )
        )


class OpenAPIView(ApiView):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        from drf_spectacular.generators import SchemaGenerator

        return Response(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]
