"""The calls that only the sidebar makes."""

from typing import Any, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from dsh_bridge.reader import ReaderPage, reader_page
from dsh_bridge.workspaces import conversation_at
from injections.reach import reach_choices
from injections.snapshots import stranded_settle
from injections.state import SnapshotRow, stranded_rows
from memories.api.base import ApiView, body_of, query_of, schema_of
from memories.api.fields import Count, Text
from memories.database.transactions import writing
from memories.models import Reach
from memories.queries.lookup import entry_find
from memories.reach import ReachChoice, describe_reach
from memories.services.entries import entry_update

MAX_SELECTED = 500


class InConversation(serializers.Serializer[Any]):
    conversation = Text()


class ReaderQuery(InConversation):
    ref = Text()
    number = Count(required=False, min_value=1)
    query = Text(default="", allow_blank=True)
    offset = Count(required=False)
    limit = Count(required=False, min_value=1)
    before = Count(required=False, min_value=1, help_text="Where the page ends, for going back.")


class ReachQuery(serializers.Serializer[Any]):
    ref = Text(default="", help_text="Without it, the lines speak of no memory in particular.")


class SeenEntry(serializers.Serializer[Any]):
    ref = Text()
    version = Text()


class ReachChange(serializers.Serializer[Any]):
    reach = serializers.ChoiceField(Reach.values)
    entries = serializers.ListField(child=SeenEntry(), max_length=MAX_SELECTED)


class StrandedChoice(InConversation):
    snapshots = serializers.ListField(child=serializers.UUIDField(), max_length=MAX_SELECTED)
    keep = serializers.BooleanField()


class ReachChoices(TypedDict):
    items: list[ReachChoice]


class Stranded(TypedDict):
    items: list[SnapshotRow]


class ReaderView(ApiView):
    @extend_schema(parameters=[ReaderQuery], responses=schema_of(ReaderPage))
    def get(self, request: Request) -> Response:
        """A page that ends between blocks and fits the budget, with what injecting would cost."""
        asked = query_of(request, ReaderQuery)
        return Response(reader_page(conversation_at(asked.pop("conversation")), **asked))


class ReachView(ApiView):
    @extend_schema(parameters=[ReachQuery], responses=schema_of(ReachChoices))
    def get(self, request: Request) -> Response:
        """Private, manual, project and universal, each with who would get the memory."""
        ref = query_of(request, ReachQuery)["ref"]
        choices = reach_choices(entry_find(ref)) if ref else list(map(_for_any_memory, Reach))
        return Response(ReachChoices(items=choices))

    @extend_schema(request=ReachChange, responses={204: None})
    def post(self, request: Request) -> Response:
        """Set one of those for all the entries, or for none if one is refused."""
        asked = body_of(request, ReachChange)
        with writing():
            for seen in asked["entries"]:
                change = Reach(asked["reach"]).as_change()
                entry_update(seen["ref"], seen["version"], self.by, **change)
        return Response(status=status.HTTP_204_NO_CONTENT)


class StrandedView(ApiView):
    @extend_schema(parameters=[InConversation], responses=schema_of(Stranded))
    def get(self, request: Request) -> Response:
        """What is queued in other conversations that never began."""
        conversation = conversation_at(query_of(request, InConversation)["conversation"])
        return Response(Stranded(items=stranded_rows(conversation)))

    @extend_schema(request=StrandedChoice, responses={204: None})
    def post(self, request: Request) -> Response:
        """Move those snapshots to this conversation, or cancel them."""
        asked = body_of(request, StrandedChoice)
        conversation = conversation_at(asked["conversation"])
        stranded_settle(conversation, asked["snapshots"], keep=asked["keep"])
        return Response(status=status.HTTP_204_NO_CONTENT)


def _for_any_memory(reach: Reach) -> ReachChoice:
    return {
        "value": reach.value,
        "label": str(reach.label),
        "line": describe_reach(reach),
        "chosen": False,
        "available": True,
    }
