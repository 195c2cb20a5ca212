from typing import Any, ClassVar, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, query_of, schema_of
from memories.models import Pool
from memories.queries.pools import PoolRow, pool_rows


class PoolsQuery(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(Pool.Kind.values, default="", allow_blank=True)


class Pools(TypedDict):
    items: list[PoolRow]


class PoolsView(ApiView):
    open_to_extension: ClassVar = {"GET"}

    @extend_schema(parameters=[PoolsQuery], responses=schema_of(Pools))
    def get(self, request: Request) -> Response:
        """List the pools: `shared`, then projects, then chats."""
        return Response(Pools(items=pool_rows(**query_of(request, PoolsQuery))))
