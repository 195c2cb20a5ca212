"""Storing records. What the pool already has is never replaced, and what it lost stays lost."""

from ecolink_site.transfer.progress import Progress
from ecolink_site.transfer.records import Records
from ecolink_site.transfer.report import Report
from ecolink_site.transfer.writer.entries import EntryWriter
from ecolink_site.transfer.writer.marks import Graveyard, store_marks, store_preferences
from ecolink_site.transfer.writer.messages import harvest_messages
from ecolink_site.transfer.writer.pools import name_pools, store_pools
from ecolink_site.transfer.writer.suggestions import store_suggestions


def store(records: Records, report: Report, progress: Progress) -> None:
    """The caller is writing."""
    # Read before the records' own tombstones join it: their entries have outlived those.
    graveyard = Graveyard()
    store_pools(records, report)
    added = EntryWriter(graveyard, report).store(records.entries, progress)
    name_pools(records.pools, {entry.pool for entry in added})
    store_suggestions(records.suggestions, graveyard, report)
    harvest_messages(records.messages, report, progress)
    store_marks(records)
    store_preferences(records.preferences, report)
