"""Moved to `memories.harvest.rules`."""

from memories.harvest.rules import (
    MAX_TAGS_PER_MESSAGE,
    Status,
    harvest_message,
    is_forbidden,
    is_storable,
    model_write,
    was_harvested,
)

__all__ = [
    "MAX_TAGS_PER_MESSAGE",
    "Status",
    "harvest_message",
    "is_forbidden",
    "is_storable",
    "model_write",
    "was_harvested",
]
