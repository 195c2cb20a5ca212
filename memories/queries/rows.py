"""The row: how every interface describes an entry without its body."""

from datetime import datetime
from typing import Literal, NotRequired, TypedDict, cast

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


def row_of(entry: Entry, audience: Audience = OWNER) -> Row:
    """Select the entry with its pool, or this costs a query."""
    from memories.queries.serializers import row_serializer

    row = cast("Row", row_serializer.to_representation(entry))
    if (label := audience.pool_label(entry.pool)) != row["pool"]:
        row["pool"] = row["poolId"] = label
    return row
