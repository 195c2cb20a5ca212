from typing import ClassVar, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, schema_of
from memories.queries.pools import PoolRow, pool_rows


class Pools(TypedDict):
    items: list[PoolRow]


class PoolsView(ApiView):
    open_to_extension: ClassVar = {"GET"}

    @extend_schema(responses=schema_of(Pools))
    def get(self, request: Request) -> Response:
        """List the pools."""
        return Response(Pools(items=pool_rows()))
