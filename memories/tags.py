"""Moved to `memories.harvest.tags`."""

from django.utils.translation import override

from memories.harvest.tags import (
    WRAPPER,
    Markup,
    Tag,
    decode_entities,
    find_markup,
    instruction,
    parse_tags,
)

__all__ = [
    "WRAPPER",
    "Markup",
    "Tag",
    "decode_entities",
    "find_markup",
    "instruction",
    "parse_tags",
]
with override(None):
    INSTRUCTION = instruction()
