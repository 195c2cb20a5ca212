from typing import Any

from rest_framework import serializers
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import query_of
from memories.api.fields import Count, Text
from memories.queries.catalog import DEFAULT_ROWS, MAX_ROWS, Listing


class CatalogQuery(serializers.Serializer[Any]):
    query = Text(default="", allow_blank=True)
    offset = Count(default=0)
    limit = Count(default=DEFAULT_ROWS, min_value=1, help_text=f"Lowered to {MAX_ROWS}.")
    revision = Text(default="", allow_blank=True, help_text="That of the first page.")


class CatalogPagination(LimitOffsetPagination):
    """Pages of a `Listing`. DRF's own would pass over a bad offset or limit without a word."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        self.asked = query_of(request, CatalogQuery)
        self.listing = Listing(queryset, self.asked["query"])
        return super().paginate_queryset(self.listing, request, view) or []  # type: ignore[arg-type]

    def get_offset(self, request: Request) -> int:
        return int(self.asked["offset"])

    def get_limit(self, request: Request) -> int:
        return min(int(self.asked["limit"]), MAX_ROWS)

    def get_paginated_response(self, data: Any) -> Response:
        offset, revision = self.asked["offset"], self.asked["revision"]
        total = self.count or 0
        return Response(self.listing.catalog(data, total=total, offset=offset, revision=revision))

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        """`CatalogQuery` describes them."""
        return []
