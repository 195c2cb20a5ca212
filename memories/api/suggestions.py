from typing import Any, TypedDict
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, body_of, query_of, schema_of
from memories.api.fields import Count, Text
from memories.queries.catalog import MAX_ROWS
from memories.queries.rows import Row, row_of
from memories.queries.suggestions import SuggestionRow, suggestion_row, suggestions_waiting
from memories.services.suggestions import suggestion_accept, suggestion_keep_both, suggestion_reject


class InboxQuery(serializers.Serializer[Any]):
    offset = Count(default=0)


class Acceptance(serializers.Serializer[Any]):
    version = Text(default="", allow_blank=True, help_text="Of the fact that the user was shown.")


class Inbox(TypedDict):
    total: int
    nextOffset: int | None
    items: list[SuggestionRow]


class SuggestionsView(ApiView):
    @extend_schema(parameters=[InboxQuery], responses=schema_of(Inbox))
    def get(self, request: Request) -> Response:
        """List waiting suggestions, newest first, each with the fact that it would replace."""
        offset = query_of(request, InboxQuery)["offset"]
        waiting, end = suggestions_waiting(), offset + MAX_ROWS
        total = waiting.count()
        items = [suggestion_row(suggestion) for suggestion in waiting[offset:end]]
        return Response(Inbox(total=total, nextOffset=end if end < total else None, items=items))


class AcceptView(ApiView):
    @extend_schema(request=Acceptance, responses=schema_of(Row))
    def post(self, request: Request, id: UUID) -> Response:  # noqa: A002
        """Accept a suggestion."""
        seen = body_of(request, Acceptance)["version"]
        return Response(row_of(suggestion_accept(id, seen_version=seen)))


class KeepBothView(ApiView):
    @extend_schema(request=None, responses=schema_of(Row))
    def post(self, request: Request, id: UUID) -> Response:  # noqa: A002
        """Store a suggestion beside the fact that it would replace."""
        return Response(row_of(suggestion_keep_both(id)))


class RejectView(ApiView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, id: UUID) -> Response:  # noqa: A002
        """Reject a suggestion."""
        suggestion_reject(id)
        return Response(status=status.HTTP_204_NO_CONTENT)
