from typing import Any, ClassVar

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, body_of, schema_of
from memories.api.fields import Text
from memories.database.transactions import writing
from memories.models import Pool
from memories.queries.pools import PoolRow, chat_pool_id, pool_heir, pool_row
from memories.services.filing import chat_file
from memories.services.pools import pool_choose


class PoolChoice(serializers.Serializer[Any]):
    name = Text(
        allow_null=True,
        help_text="A project's name or id, or a name for a new one. Null: the chat's own pool.",
    )


class ChatPoolView(ApiView):
    open_to_extension: ClassVar = {"GET", "PUT"}

    @extend_schema(responses=schema_of(PoolRow))
    def get(self, request: Request, id: str) -> Response:  # noqa: A002
        """The pool to which a web chat writes. The name of its own may be empty."""
        own = chat_pool_id(id)
        pool = Pool.objects.filter(id=pool_heir(own)).first() or Pool(id=own, kind=Pool.Kind.CHAT)
        return Response({**pool_row(pool), "name": pool.name if pool.id == own else str(pool)})

    @extend_schema(request=PoolChoice, responses=schema_of(PoolRow))
    def put(self, request: Request, id: str) -> Response:  # noqa: A002
        """File a web chat under a project. Its facts move with it, also from an earlier one."""
        name = body_of(request, PoolChoice)["name"]
        with writing():
            chat_file(id, None if name is None else pool_choose(name, by_title=False))
        return self.get(request, id)
