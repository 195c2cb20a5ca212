"""Moved to `memories.harvest.undo`."""

from memories.harvest.undo import harvest_undo, is_undoable

__all__ = ["harvest_undo", "is_undoable"]
