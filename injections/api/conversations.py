from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from injections.conversations import conversation_seen
from injections.snapshots import Injection, Quote, snapshot_cancel, snapshot_queue
from injections.state import SnapshotRow, State, conversation_state, snapshot_describe
from memories.api.base import ApiView, body_of, query_of, schema_of
from memories.api.fields import Count, Text
from memories.models import Source
from memories.services.entries import entry_at_version


class StateQuery(serializers.Serializer[Any]):
    offset = Count(default=0, help_text="Pages the entries left out of the opening.")


class QuoteQuery(serializers.Serializer[Any]):
    ref = Text()
    version = Text()
    number = Count(required=False, min_value=1, help_text="An earlier text, counted from 1.")
    offset = Count(required=False)
    limit = Count(required=False, min_value=1)


class NewSnapshot(QuoteQuery):
    pointer = serializers.BooleanField(default=False)
    overBudget = serializers.BooleanField(
        default=False, source="over_budget", help_text="Send a whole text whatever it costs."
    )


class StateView(ApiView):
    @extend_schema(parameters=[StateQuery], responses=schema_of(State))
    def get(self, request: Request, conversation: str) -> Response:
        """The opening, the snapshots, and the entries that were left out."""
        asked = query_of(request, StateQuery)
        return Response(conversation_state(conversation_seen(conversation, Source.DSH), **asked))


class QuoteView(ApiView):
    @extend_schema(parameters=[QuoteQuery], responses=schema_of(Quote))
    def get(self, request: Request, conversation: str) -> Response:
        """What the whole text, a page that fits and a pointer would cost, against the budget."""
        asked = query_of(request, QuoteQuery)
        injection = Injection(
            conversation_seen(conversation, Source.DSH),
            entry_at_version(asked["ref"], asked["version"]),
            asked.get("number"),
        )
        return Response(injection.quote(injection.page(asked.get("offset", 0), asked.get("limit"))))


class SnapshotsView(ApiView):
    @extend_schema(
        request=NewSnapshot, responses={200: schema_of(SnapshotRow), 201: schema_of(SnapshotRow)}
    )
    def post(self, request: Request, conversation: str) -> Response:
        """Queue a text for the conversation's next step. A repeat returns the same snapshot."""
        asked = body_of(request, NewSnapshot)
        snapshot, created = snapshot_queue(
            conversation_seen(conversation, Source.DSH), asked.pop("ref"), **asked
        )
        code = status.HTTP_201_CREATED if created else status.HTTP_200_OK
        return Response(snapshot_describe(snapshot), code)


class SnapshotView(ApiView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, conversation: str, id: UUID) -> Response:  # noqa: A002
        """Cancel a pending snapshot."""
        snapshot_cancel(conversation_seen(conversation, Source.DSH), id)
        return Response(status=status.HTTP_204_NO_CONTENT)
