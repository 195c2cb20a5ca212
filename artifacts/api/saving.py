from typing import Any, ClassVar

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from artifacts.models import MAX_REQUEST_ID_CHARS
from artifacts.services import artifact_save
from memories.api.base import ApiView, body_of, schema_of
from memories.api.fields import Text
from memories.queries.rows import Row, row_of
from memories.text import MAX_NAME_CHARS


class NewArtifact(serializers.Serializer[Any]):
    name = Text()
    content = Text()
    requestId = Text(max_length=MAX_REQUEST_ID_CHARS)
    expectedVersion = Text(default=None, allow_null=True, allow_blank=True)
    conversation = Text(default="", allow_blank=True, max_length=MAX_NAME_CHARS)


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
        entry, duplicate = artifact_save(
            asked["name"],
            asked["content"],
            self.by._replace(origin=asked["conversation"]),
            request_id=asked["requestId"],
            expected_version=asked["expectedVersion"] or "",
        )
        created = not duplicate and not asked["expectedVersion"]
        return Response(
            {**row_of(entry), "duplicate": duplicate},
            status.HTTP_201_CREATED if created else status.HTTP_200_OK,
        )
