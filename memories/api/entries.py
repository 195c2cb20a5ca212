from typing import Any, ClassVar, TypedDict

from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import PermissionDenied
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, body_of, query_of, schema_of
from memories.api.fields import Count, Flag, Text
from memories.api.pagination import CatalogPagination, CatalogQuery
from memories.database.transactions import writing
from memories.models import SHARED, Entry, Policy
from memories.queries.audience import OWNER
from memories.queries.catalog import Catalog
from memories.queries.pages import (
    Page,
    SectionRow,
    VersionRow,
    body_page,
    outline_rows,
    version_rows,
)
from memories.queries.rows import Row, row_of
from memories.queries.scope import EntryFilter
from memories.services.entries import entry_update, fact_write
from memories.services.pools import pool_choose
from memories.services.trash import entry_trash

_NEW_POOL = "A pool's id or name. A new name makes a project."


class PageQuery(serializers.Serializer[Any]):
    version = Text(required=False, allow_blank=True)
    query = Text(required=False, allow_blank=True, help_text="Start at the best passage for it.")
    offset = Count(required=False)
    limit = Count(required=False, min_value=1)
    blocks = serializers.BooleanField(default=False, help_text="End the page between blocks.")


class VersionQuery(serializers.Serializer[Any]):
    version = Text()


class NewFact(serializers.Serializer[Any]):
    content = Text()
    key = Text(default=None, allow_null=True, allow_blank=True)
    pool = Text(default=None, allow_null=True, allow_blank=True, help_text=_NEW_POOL)
    private = Flag(default=None, allow_null=True, help_text="Leave it out to have it judged.")


class EntryChange(serializers.Serializer[Any]):
    version = Text()
    injectionPolicy = serializers.ChoiceField(Policy.values, required=False, source="policy")
    key = Text(required=False, allow_null=True, allow_blank=True)
    content = Text(required=False)
    keepLineEnds = Flag(
        required=False, source="keep_line_ends", help_text="For content from a <textarea>."
    )
    private = Flag(required=False)
    pool = Text(required=False, help_text=_NEW_POOL)


class Versions(TypedDict):
    items: list[VersionRow]


class Outline(TypedDict):
    items: list[SectionRow]


class EntriesView(ApiView, GenericAPIView[Entry]):
    open_to_extension: ClassVar = {"GET", "POST"}
    queryset = OWNER.entries()
    filter_backends = (DjangoFilterBackend,)
    filterset_class = EntryFilter
    pagination_class = CatalogPagination

    @extend_schema(parameters=[CatalogQuery], filters=True, responses=schema_of(Catalog))
    def get(self, request: Request) -> Response:
        """List or search entries: best match first, else newest first."""
        rows = self.paginate_queryset(self.filter_queryset(self.get_queryset()))
        return self.get_paginated_response(rows)

    @extend_schema(request=NewFact, responses={200: schema_of(Row), 201: schema_of(Row)})
    def post(self, request: Request) -> Response:
        """Write a fact. A key that the pool has gets a new version."""
        fact = body_of(request, NewFact)
        with writing():
            pool_id = pool_choose(pool) if (pool := fact.pop("pool")) else SHARED
            entry, created = fact_write(by=self.by, pool_id=pool_id, **fact)
        return Response(row_of(entry), status.HTTP_201_CREATED if created else status.HTTP_200_OK)


class EntryView(ApiView):
    open_to_extension: ClassVar = {"PATCH"}

    @extend_schema(request=EntryChange, responses=schema_of(Row))
    def patch(self, request: Request, ref: str) -> Response:
        """Change an entry's name, text, classification, privacy or pool."""
        change = body_of(request, EntryChange)
        if self.by.restricted and change != {"version": change["version"], "private": True}:
            raise PermissionDenied
        if "key" in change:
            change["key"] = change["key"] or ""
        with writing():
            pool_id = pool_choose(change.pop("pool")) if "pool" in change else None
            entry = entry_update(ref, by=self.by, pool_id=pool_id, **change)
        return Response(row_of(entry))

    @extend_schema(parameters=[VersionQuery], responses={204: None})
    def delete(self, request: Request, ref: str) -> Response:
        """Move an entry to the trash."""
        entry_trash(ref, **query_of(request, VersionQuery))
        return Response(status=status.HTTP_204_NO_CONTENT)


class ContentView(ApiView):
    open_to_extension: ClassVar = {"GET"}

    @extend_schema(parameters=[PageQuery], responses=schema_of(Page))
    def get(self, request: Request, ref: str, number: int | None = None) -> Response:
        """Read a page of text. Follow `nextOffset`, passing `version`, until it is null."""
        return Response(body_page(ref, number=number, **query_of(request, PageQuery)))


class OutlineView(ApiView):
    open_to_extension: ClassVar = {"GET"}

    @extend_schema(responses=schema_of(Outline))
    def get(self, request: Request, ref: str) -> Response:
        """List a text's headings, each with the range that stands under it."""
        return Response(Outline(items=outline_rows(ref)))


class VersionsView(ApiView):
    @extend_schema(responses=schema_of(Versions))
    def get(self, request: Request, ref: str) -> Response:
        """List an entry's texts, oldest first."""
        return Response(Versions(items=version_rows(ref)))
