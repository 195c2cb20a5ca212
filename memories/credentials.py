"""Moved to `memories.harvest.credentials`."""

from memories.harvest.credentials import looks_like_credential

__all__ = ["looks_like_credential"]
