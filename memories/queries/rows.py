"""The row: how every interface describes an entry without its body."""

from datetime import datetime
from typing import Literal, NotRequired, TypedDict, cast

from memories.models import UNDATED, Entry


class Row(TypedDict):
    id: str
    ref: str
    key: str | None
    pool: str
    poolId: str
    kind: Literal["fact", "artifact"]
    injectionPolicy: Literal["manual", "universal"]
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


def row_of(entry: Entry) -> Row:
    """Select the entry with its pool, or this costs a query."""
    return {
        "id": str(entry.uuid),
        "ref": entry.ref,
        "key": entry.key,
        "pool": str(entry.pool),
        "poolId": entry.pool_id,
        "kind": cast("Literal['fact', 'artifact']", entry.kind),
        "injectionPolicy": cast("Literal['manual', 'universal']", entry.policy),
        "private": entry.private or entry.pool.private,
        "version": entry.version,
        "timestamp": iso_time(entry.timestamp),
        "chars": entry.chars,
        "preview": entry.preview,
        "partial": len(entry.preview) < entry.chars,
        "pinned": entry.pinned,
        "archived": entry.archived,
    }
