"""The calls that the DSH plugin makes."""

from contextlib import suppress
from typing import Any, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from dsh_bridge.commands import COMMANDS, Call, Outcome, run_command
from dsh_bridge.tool import run_tool
from dsh_bridge.workspaces import workspace_at
from injections import delivery
from injections.conversations import conversation_seen, host_seen
from injections.models import Conversation
from memories.api.base import ApiView, body_of, schema_of
from memories.api.fields import Count, Text
from memories.errors import Refusal
from memories.models import Source
from memories.services.entries import Provenance
from memories.services.harvest import harvest_message


class CommandCall(serializers.Serializer[Any]):
    conversation = Text()
    name = serializers.ChoiceField(list(COMMANDS))
    input = Text(default="", allow_blank=True)
    answer = Text(default="", allow_blank=True, help_text="What /ecolink-save saves.")


class ToolCall(serializers.Serializer[Any]):
    conversation = Text()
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


class LogReport(Greeting):
    conversation = Text()
    workspace = Text(default="", allow_blank=True)
    log = serializers.ListField(child=LoggedSnapshot(), allow_null=True)
    begun = serializers.BooleanField()
    derived = serializers.BooleanField(default=False)
    openingEnabled = serializers.BooleanField(default=True, source="opening_enabled")
    openingFailed = serializers.BooleanField(default=False, source="opening_failed")


class Answer(serializers.Serializer[Any]):
    conversation = Text()
    workspace = Text(default="", allow_blank=True)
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
        _note_contact(asked["conversation"])
        call = Call(asked["conversation"], asked["input"], asked["answer"])
        return Response(run_command(asked["name"], call))


class ToolView(ApiView):
    @extend_schema(request=ToolCall, responses=schema_of(ToolResult))
    def post(self, request: Request) -> Response:
        """Run the `ecolink_memory` tool. `text` is exactly what the model is given."""
        asked = body_of(request, ToolCall)
        _note_contact(asked["conversation"])
        return Response(ToolResult(text=run_tool(asked["arguments"])))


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
        workspace = workspace_at(answer["workspace"])
        harvest_message(
            answer["text"],
            message_id=answer["messageId"],
            pool_id=workspace.pool_id,
            pool_name=workspace.name,
            by=Provenance(Source.DSH, answer["conversation"], answer["time"]),
        )
        return Response(status=status.HTTP_204_NO_CONTENT)


def _note_contact(conversation: str) -> None:
    # A full disk must not shut a reader out.
    with suppress(Refusal):
        conversation_seen(conversation, Source.DSH)


def _reported(request: Request) -> tuple[Conversation, delivery.Report, int]:
    told = body_of(request, LogReport)
    host, log, path = told.pop("host"), told.pop("log"), told.pop("workspace")
    host_seen(**host)
    name = workspace_at(path).name if path else ""
    conversation = conversation_seen(told.pop("conversation"), Source.DSH, workspace=name)
    logged = None if log is None else [delivery.Logged(**item) for item in log]
    return conversation, delivery.Report(logged, **told), host["budget"]
