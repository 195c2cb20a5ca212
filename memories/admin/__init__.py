"""The admin's pages for memories. They read with the ORM, and write only through the services."""

from memories.admin import entries, merges, outdated, pools, preferences, review

__all__ = ["entries", "merges", "outdated", "pools", "preferences", "review"]
