"""Imported on first use, since loading DRF takes a third of a short command's time."""

from rest_framework import serializers

from memories.models import Entry
from memories.queries.rows import Row, iso_time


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
        return not entry.is_public

    def get_timestamp(self, entry: Entry) -> str | None:
        return iso_time(entry.timestamp)

    def get_partial(self, entry: Entry) -> bool:
        return len(entry.preview) < entry.chars


# One for all rows, since building its fields takes as long as describing twenty entries.
row_serializer = RowSerializer()
