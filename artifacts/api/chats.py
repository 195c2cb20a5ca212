from typing import Any, ClassVar

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from artifacts.chats import chat_join_pool, chat_pool
from memories.api.base import ApiView, body_of, schema_of
from memories.api.fields import Text
from memories.queries.pools import PoolRow


class PoolChoice(serializers.Serializer[Any]):
    name = Text(help_text="A pool's name or id, or a name for a new pool.")


class ChatPoolView(ApiView):
    open_to_extension: ClassVar = {"GET", "PUT"}

    @extend_schema(responses=schema_of(PoolRow))
    def get(self, request: Request, id: str) -> Response:  # noqa: A002
        """The pool to which a web chat writes."""
        return Response(chat_pool(id))

    @extend_schema(request=PoolChoice, responses=schema_of(PoolRow))
    def put(self, request: Request, id: str) -> Response:  # noqa: A002
        """Put a web chat, with its facts, in a named pool."""
        chat_join_pool(id, body_of(request, PoolChoice)["name"])
        return Response(chat_pool(id))
