from typing import Any, ClassVar, TypedDict
from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from injections.models import MAX_MESSAGE_ID_CHARS
from injections.recall.block import holds_original_block
from injections.recall.branches import ROOT
from injections.recall.services import answer_regenerated, recall_mark_sent, recall_prepare
from memories.api.base import ApiView, body_of, schema_of
from memories.api.fields import Text
from memories.queries.rows import Row, row_of


@extend_schema_field({"type": ["integer", "string"]})
class MessageId(Text):
    """The site's ids are small integers, but Ecolink only compares them."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_MESSAGE_ID_CHARS, **options)

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(str(data) if type(data) is int else data)


class Message(serializers.Serializer[Any]):
    conversation = Text()
    prompt = Text(allow_blank=True)
    parentMessageId = MessageId(
        required=False,
        allow_null=True,
        help_text="Null for a first message. If absent, the message follows the last one sent.",
    )
    editedMessageId = MessageId(default=None, allow_null=True, help_text="The one it replaces.")
    recall = serializers.BooleanField(default=True, help_text="Whether to add facts.")
    instruction = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="True: wherever the branch lacks it. If absent, on a first message only.",
    )


class Sent(serializers.Serializer[Any]):
    responseMessageId = MessageId()
    requestMessageId = MessageId(default=None, allow_null=True)


class Regenerated(serializers.Serializer[Any]):
    conversation = Text()
    messageId = MessageId(help_text="The earlier answer.")
    responseMessageId = MessageId()


class RecallReply(TypedDict):
    id: str
    prompt: str
    block: str
    items: list[Row]
    leftOut: int
    pools: list[str]
    originalActive: bool


class RecallView(ApiView):
    open_to_extension: ClassVar = {"POST"}

    @extend_schema(request=Message, responses=schema_of(RecallReply))
    def post(self, request: Request) -> Response:
        """Add facts to a prompt. They count as sent only after `/recall/{id}/sent`."""
        message = body_of(request, Message)
        parent, edited = message.get("parentMessageId"), message["editedMessageId"]
        if "parentMessageId" in message and not parent and not edited:
            parent = ROOT
        prepared = recall_prepare(
            message["conversation"],
            message["prompt"],
            parent=parent,
            edited=edited,
            with_facts=message["recall"],
            instruction=message["instruction"],
        )
        return Response(
            RecallReply(
                id=str(prepared.recall.uuid),
                prompt=prepared.block + prepared.words,
                block=prepared.block,
                items=[row_of(fact) for fact in prepared.facts],
                leftOut=prepared.left_out,
                pools=prepared.pools,
                originalActive=holds_original_block(prepared.words),
            )
        )


class SentView(ApiView):
    open_to_extension: ClassVar = {"POST"}

    @extend_schema(request=Sent, responses={204: None})
    def post(self, request: Request, id: UUID) -> Response:  # noqa: A002
        """Note that the site accepted the message."""
        sent = body_of(request, Sent)
        recall_mark_sent(id, sent["responseMessageId"], request=sent["requestMessageId"] or "")
        return Response(status=status.HTTP_204_NO_CONTENT)


class RegeneratedView(ApiView):
    open_to_extension: ClassVar = {"POST"}

    @extend_schema(request=Regenerated, responses={204: None})
    def post(self, request: Request) -> Response:
        """Note that an answer was regenerated, so that its branch is not told the facts again."""
        asked = body_of(request, Regenerated)
        answer_regenerated(asked["conversation"], asked["messageId"], asked["responseMessageId"])
        return Response(status=status.HTTP_204_NO_CONTENT)
