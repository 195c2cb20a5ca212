"""Calls about the service itself."""

from dataclasses import asdict
from typing import ClassVar, Literal, TypedDict, cast

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, schema_of
from memories.database import transactions
from memories.models import Entry
from memories.search import meaning


class Semantic(TypedDict):
    state: Literal["off", "loading", "indexing", "failed", "ready"]
    done: int
    total: int
    note: str


class Status(TypedDict):
    version: str
    entries: int
    readOnly: bool
    semantic: Semantic


class StatusView(ApiView):
    open_to_extension: ClassVar = {"GET"}

    @extend_schema(responses=schema_of(Status))
    def get(self, request: Request) -> Response:
        """Ecolink's version, the number of entries outside the trash, and the search model."""
        return Response(
            Status(
                version=settings.ECOLINK_VERSION,
                entries=Entry.objects.live().count(),
                readOnly=transactions.read_only.is_set(),
                semantic=cast("Semantic", asdict(meaning.status())),
            )
        )


class OpenAPIView(ApiView):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        from drf_spectacular.generators import SchemaGenerator

        return Response(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]
