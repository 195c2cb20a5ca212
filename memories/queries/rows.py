"""The row: how every interface describes an entry without its body."""

from datetime import datetime
from typing import Literal, NotRequired, TypedDict, cast

from rest_framework import serializers

from memories.models import UNDATED, Entry
from memories.queries.audience import OWNER, Audience


class Row(TypedDict):
    id: str
    ref: str
    key: str | None
    pool: str
    poolId: str
    kind: Literal["fact", "artifact"]
    injectionPolicy: Literal["manual", "project", "universal"]
    private: bool
    version: str
    timestamp: str | None
    chars: int
    preview: str
    partial: bool
    pinned: bool
    archived: bool
    matchOffset: NotRequired[int]


def iso_time(moment: datetime) -> str | None:
    if moment == UNDATED:
        return None
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class RowSerializer(serializers.ModelSerializer[Entry]):
    id = serializers.UUIDField(source="uuid")
    pool = serializers.CharField()
    poolId = serializers.CharField(source="pool_id")
    injectionPolicy = serializers.CharField(source="policy")
    private = serializers.SerializerMethodField()
    timestamp = serializers.SerializerMethodField()
    partial = serializers.SerializerMethodField()  # type: ignore[assignment]

    class Meta:
        model = Entry
        fields = tuple(name for name in Row.__annotations__ if name != "matchOffset")

    def get_private(self, entry: Entry) -> bool:
        return entry.private or entry.pool.private

    def get_timestamp(self, entry: Entry) -> str | None:
        return iso_time(entry.timestamp)

    def get_partial(self, entry: Entry) -> bool:
        return len(entry.preview) < entry.chars


# One for all rows, since building its fields takes as long as describing twenty entries.
_serializer = RowSerializer()


def row_of(entry: Entry, audience: Audience = OWNER) -> Row:
    """Select the entry with its pool, or this costs a query."""
    row = cast("Row", _serializer.to_representation(entry))
    if (label := audience.pool_label(entry.pool)) != row["pool"]:
        row["pool"] = row["poolId"] = label
    return row
