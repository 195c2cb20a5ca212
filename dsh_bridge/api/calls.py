"""The calls that the DSH plugin makes."""

from typing import Any, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from dsh_bridge.asker import Asker
from dsh_bridge.commands import COMMANDS, Call, Outcome, run_command
from dsh_bridge.tool import run_tool
from dsh_bridge.workspaces import conversation_at, workspace_at
from injections import delivery
from injections.conversations import conversation_find, host_seen
from injections.models import Conversation
from memories.api.base import ApiView, body_of, schema_of
from memories.api.fields import Count, Text
from memories.database.transactions import wait_for_records
from memories.errors import Refusal
from memories.harvest.rules import harvest_message
from memories.models import Source
from memories.services.entries import Provenance
from memories.text import digest_of


class Whereabouts(serializers.Serializer[Any]):
    conversation = Text()
    workspace = Text(default="", allow_blank=True, help_text="The git root, else the folder.")
    folder = Text(default="", allow_blank=True, help_text="The folder, if it lies below that.")


class CommandCall(Whereabouts):
    name = serializers.ChoiceField(list(COMMANDS))
    input = Text(default="", allow_blank=True)
    answer = Text(default="", allow_blank=True, help_text="What /ecolink-save saves.")
    answerIsLast = serializers.BooleanField(
        default=True, help_text="False if a later answer was stopped or is still being written."
    )


class ToolCall(Whereabouts):
    arguments = serializers.JSONField(allow_null=True)


class HostFacts(serializers.Serializer[Any]):
    version = Text(allow_blank=True, max_length=40)
    budget = Count(min_value=1)


class Greeting(serializers.Serializer[Any]):
    host = HostFacts()


class LoggedSnapshot(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    fingerprint = Text()
    visible = serializers.BooleanField(default=True)
    stored = serializers.BooleanField(default=True)


class LogReport(Greeting, Whereabouts):
    log = serializers.ListField(child=LoggedSnapshot(), allow_null=True)
    begun = serializers.BooleanField()
    derived = serializers.BooleanField(default=False)
    openingEnabled = serializers.BooleanField(default=True)
    openingFailed = serializers.BooleanField(default=False)


class Answer(Whereabouts):
    messageId = Text()
    time = serializers.DateTimeField()
    text = Text()


class ToolResult(TypedDict):
    text: str


class Step(TypedDict):
    messages: list[delivery.Message]


class CommandView(ApiView):
    @extend_schema(request=CommandCall, responses=schema_of(Outcome))
    def post(self, request: Request) -> Response:
        """Run a slash command."""
        asked = body_of(request, CommandCall)
        call = Call(_reader(asked), asked["input"], asked["answer"], asked["answerIsLast"])
        return Response(run_command(asked["name"], call))


class ToolView(ApiView):
    @extend_schema(request=ToolCall, responses=schema_of(ToolResult))
    def post(self, request: Request) -> Response:
        """Run the `ecolink_memory` tool. `text` is exactly what the model is given."""
        asked = body_of(request, ToolCall)
        conversation = _reader(asked)
        asker = Asker.of(conversation.handle, conversation.project)
        return Response(ToolResult(text=run_tool(asked["arguments"], asker)))


class HelloView(ApiView):
    @extend_schema(request=Greeting, responses={204: None})
    def post(self, request: Request) -> Response:
        """Note the version and budget of a host that has loaded the plugin."""
        host_seen(**body_of(request, Greeting)["host"])
        return Response(status=status.HTTP_204_NO_CONTENT)


class ReportView(ApiView):
    @extend_schema(request=LogReport, responses={204: None})
    def post(self, request: Request) -> Response:
        """Say which snapshots a conversation's log holds."""
        conversation, report, _budget = _reported(request)
        delivery.reconcile(conversation, report)
        return Response(status=status.HTTP_204_NO_CONTENT)


class StepView(ApiView):
    @extend_schema(request=LogReport, responses=schema_of(Step))
    def post(self, request: Request) -> Response:
        """Report a conversation's log, and get the messages to add to its next model step."""
        return Response(Step(messages=delivery.step(*_reported(request))))


class HarvestView(ApiView):
    @extend_schema(request=Answer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Harvest the memory tags of an answer, once."""
        answer = body_of(request, Answer)
        conversation, workspace = _conversation(answer), workspace_at(answer["workspace"])
        # What a tag may correct depends on the record of what its conversation was shown.
        wait_for_records()
        harvest_message(
            answer["text"],
            message_id=answer["messageId"],
            pool_id=conversation.project or workspace.pool_id,
            pool_name=workspace.name,
            by=Provenance(Source.DSH, answer["conversation"], answer["time"]),
        )
        return Response(status=status.HTTP_204_NO_CONTENT)


def _conversation(told: dict[str, Any]) -> Conversation:
    return conversation_at(told["conversation"], told["workspace"], told["folder"])


def _reader(told: dict[str, Any]) -> Conversation:
    """A full disk must not shut a reader out, nor let it into other projects."""
    try:
        return _conversation(told)
    except Refusal:
        handle, workspace = told["conversation"], told["workspace"]
        project = workspace and workspace_at(workspace).pool_id
        return conversation_find(handle) or Conversation(
            handle=handle, digest=digest_of(handle), source=Source.DSH, project=project
        )


def _reported(request: Request) -> tuple[Conversation, delivery.Report, int]:
    told = body_of(request, LogReport)
    host_seen(**told["host"])
    log = None if told["log"] is None else [delivery.Logged(**item) for item in told["log"]]
    report = delivery.Report(
        log, told["begun"], told["derived"], told["openingEnabled"], told["openingFailed"]
    )
    return _conversation(told), report, told["host"]["budget"]
