from typing import Any, ClassVar, NotRequired, TypedDict, cast

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from injections.models import MAX_MESSAGE_ID_CHARS
from injections.recall.block import holds_original_block
from injections.recall.branches import ROOT
from injections.recall.choosing import Item, Pick, Reason
from injections.recall.receipts import answer_regenerated, recall_mark_sent
from injections.recall.services import WebMessage, recall_prepare
from memories.api.base import ApiView, body_of, schema_of
from memories.api.fields import Count, Text
from memories.models import Kind, Pool
from memories.queries.rows import Row, row_of
from memories.text import PREVIEW_CHARS

MAX_PICKS = 100


@extend_schema_field({"type": ["integer", "string"]})
class MessageId(Text):
    """The site's ids are small integers, but Ecolink only compares them."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_MESSAGE_ID_CHARS, **options)

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(str(data) if type(data) is int else data)


class PickSerializer(serializers.Serializer[Any]):
    """A passage of an entry. A bare ref stands for the whole text."""

    ref = Text()
    offset = Count(default=0)
    limit = Count(min_value=1, default=None, allow_null=True)

    def to_internal_value(self, data: Any) -> Pick:
        return Pick(**super().to_internal_value({"ref": data} if isinstance(data, str) else data))


class Picks(serializers.ListField):
    def __init__(self, help_text: str) -> None:
        super().__init__(child=PickSerializer(), required=False, help_text=help_text)

    def to_internal_value(self, data: Any) -> list[Any]:
        # DRF would check the length only after it has read every item.
        if isinstance(data, list) and len(data) > MAX_PICKS:
            self.fail("max_length", max_length=MAX_PICKS)
        return super().to_internal_value(data)


class MessageSerializer(serializers.Serializer[Any]):
    conversation = Text(required=False, help_text="Only a preview may leave it out.")
    prompt = Text(allow_blank=True)
    parentMessageId = MessageId(
        source="parent",
        required=False,
        allow_null=True,
        help_text="Null for a first message. If absent, the message follows the last one sent.",
    )
    editedMessageId = MessageId(
        source="edited", default=None, allow_null=True, help_text="The one it replaces."
    )
    recall = serializers.BooleanField(
        source="with_facts", default=True, help_text="Whether to add facts."
    )
    instruction = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="True: wherever the branch lacks it. If absent, on a first message only.",
    )
    preview = serializers.BooleanField(default=False, help_text="Write nothing.")
    project = Text(
        required=False,
        allow_null=True,
        allow_blank=True,
        help_text="A project's id, to count the chat under it. Empty: draw on every project.",
    )
    startedAt = serializers.DateTimeField(
        source="started_at", required=False, allow_null=True, help_text="When the chat began."
    )
    include = Picks("What the user picked: refs, or passages. Private memories too.")
    exclude = Picks("What the user removed.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "conversation" not in attrs and not attrs["preview"]:
            raise serializers.ValidationError({"conversation": self.error_messages["required"]})
        if "parent" in attrs and not attrs["parent"] and not attrs["edited"]:
            attrs["parent"] = ROOT
        return attrs


class Sent(serializers.Serializer[Any]):
    responseMessageId = MessageId()
    requestMessageId = MessageId(default=None, allow_null=True)
    conversation = Text(default="", help_text="Needed after a preview.")


class Regenerated(serializers.Serializer[Any]):
    conversation = Text()
    messageId = MessageId(help_text="The earlier answer.")
    responseMessageId = MessageId()


class RecallRow(Row):
    reason: Reason
    # Of a passage, whose start is then the preview.
    offset: NotRequired[int]
    limit: NotRequired[int]


class ProjectRow(TypedDict):
    id: str
    name: str


class RecallReply(TypedDict):
    id: str
    prompt: str
    block: str
    items: list[RecallRow]
    offers: list[RecallRow]
    leftOut: int
    # The names of the projects in force, and of other pools to which the message is narrowed.
    pools: list[str]
    project: ProjectRow | None
    # One that the message names, and the chat is not filed under.
    namedProject: ProjectRow | None
    originalActive: bool


class RecallView(ApiView):
    open_to_extension: ClassVar = {"POST"}

    @extend_schema(request=MessageSerializer, responses=schema_of(RecallReply))
    def post(self, request: Request) -> Response:
        """Add facts to a prompt. They count as sent only after `/recall/{id}/sent`."""
        prepared = recall_prepare(WebMessage(**body_of(request, MessageSerializer)))
        named, receipt = prepared.named, prepared.receipt
        return Response(
            RecallReply(
                id=receipt.signed(),
                prompt=prepared.block + prepared.words,
                block=prepared.block,
                items=[_row(item) for item in prepared.choice.items],
                offers=[_row(item) for item in prepared.choice.offers],
                leftOut=prepared.choice.left_out,
                pools=[str(pool) for pool in prepared.in_force + named.others],
                project=_first(prepared.in_force),
                namedProject=_first(
                    [one for one in named.projects if one.id != receipt.filed_under]
                ),
                originalActive=holds_original_block(prepared.words),
            )
        )


class SentView(ApiView):
    open_to_extension: ClassVar = {"POST"}

    @extend_schema(request=Sent, responses={204: None})
    def post(self, request: Request, id: str) -> Response:  # noqa: A002
        """Note that the site accepted the message. The id may be a preview's."""
        sent = body_of(request, Sent)
        recall_mark_sent(
            id,
            sent["responseMessageId"],
            request=sent["requestMessageId"] or "",
            handle=sent["conversation"],
        )
        return Response(status=status.HTTP_204_NO_CONTENT)


class RegeneratedView(ApiView):
    open_to_extension: ClassVar = {"POST"}

    @extend_schema(request=Regenerated, responses={204: None})
    def post(self, request: Request) -> Response:
        """Note that an answer was regenerated, so that its branch is not told the facts again."""
        asked = body_of(request, Regenerated)
        answer_regenerated(asked["conversation"], asked["messageId"], asked["responseMessageId"])
        return Response(status=status.HTTP_204_NO_CONTENT)


def _row(item: Item) -> RecallRow:
    row = cast("RecallRow", {**row_of(item.entry), "reason": item.reason})
    if item.entry.kind == Kind.ARTIFACT or len(item.text) < item.entry.chars:
        row["offset"], row["limit"] = item.offset, len(item.text)
        row["preview"] = item.text.strip()[:PREVIEW_CHARS]
    return row


def _first(projects: list[Pool]) -> ProjectRow | None:
    return {"id": projects[0].id, "name": str(projects[0])} if projects else None
