"""Lends the service's search model to commands and MCP, so that they need not load it."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, body_of
from memories.search import meaning


class QuestionSerializer(serializers.Serializer[Any]):
    question = serializers.CharField(trim_whitespace=False)


class SimilaritiesView(ApiView):
    # It speaks in the database's row ids, which only Ecolink's own programs can use.
    @extend_schema(exclude=True)
    def post(self, request: Request) -> Response:
        found = meaning.similarities(body_of(request, QuestionSerializer)["question"])
        return Response({"similarities": found.as_json() if found else None})
