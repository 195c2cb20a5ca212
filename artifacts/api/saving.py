from typing import Any, ClassVar

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from artifacts.deepseek.citations import MAX_CITATION_INDEX, MAX_CITATIONS, WEB_ADDRESS
from artifacts.models import MAX_REQUEST_ID_CHARS
from artifacts.services import artifact_save
from memories.api.base import ApiView, body_of, schema_of
from memories.api.fields import Flag, Text
from memories.database.transactions import writing
from memories.models import SHARED
from memories.queries.rows import Row, row_of
from memories.services.pools import pool_choose
from memories.text import MAX_NAME_CHARS, check_content, with_line_ends_of


class CitedPage(serializers.Serializer[Any]):
    index = serializers.IntegerField(min_value=0, max_value=MAX_CITATION_INDEX)
    title = Text(allow_blank=True, max_length=MAX_NAME_CHARS)
    url = serializers.RegexField(WEB_ADDRESS)


class NewArtifact(serializers.Serializer[Any]):
    name = Text()
    content = Text()
    editedFrom = Text(
        required=False, help_text="The text before a <textarea> had it. Its line ends are restored."
    )
    requestId = Text(max_length=MAX_REQUEST_ID_CHARS)
    expectedVersion = Text(default=None, allow_null=True, allow_blank=True)
    conversation = Text(default="", allow_blank=True, max_length=MAX_NAME_CHARS)
    pool = Text(default=None, allow_null=True, allow_blank=True, help_text="A name or an id.")
    private = Flag(default=None, allow_null=True)
    sources = serializers.ListField(child=CitedPage(), default=list, max_length=MAX_CITATIONS)
    separate = Flag(
        default=False, help_text="Make a new artifact although another pool has one of this name."
    )


class SavedRow(Row):
    duplicate: bool


class ArtifactsView(ApiView):
    open_to_extension: ClassVar = {"POST"}

    @extend_schema(
        request=NewArtifact, responses={200: schema_of(SavedRow), 201: schema_of(SavedRow)}
    )
    def post(self, request: Request) -> Response:
        """Save a whole answer. A name in use needs its current version as `expectedVersion`."""
        asked = body_of(request, NewArtifact)
        content = asked["content"]
        if "editedFrom" in asked:
            content = with_line_ends_of(asked["editedFrom"], check_content(content))
        # A refused save leaves no new pool behind.
        with writing():
            entry, duplicate = artifact_save(
                asked["name"],
                content,
                self.by._replace(origin=asked["conversation"]),
                pool_id=pool_choose(asked["pool"], by_title=False) if asked["pool"] else SHARED,
                private=asked["private"],
                sources=asked["sources"],
                request_id=asked["requestId"],
                expected_version=asked["expectedVersion"] or "",
                separate=asked["separate"],
            )
        created = not duplicate and not asked["expectedVersion"]
        return Response(
            {**row_of(entry), "duplicate": duplicate},
            status.HTTP_201_CREATED if created else status.HTTP_200_OK,
        )
