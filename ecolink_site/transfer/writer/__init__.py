"""Storing records. No text of the pool is ever lost, and what was erased stays erased."""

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
    entries = EntryWriter(graveyard, report)
    added = entries.store(records.entries, progress)
    name_pools(records.pools, {entry.pool for entry in added})
    store_suggestions([*records.suggestions, *entries.undecided], graveyard, report)
    harvest_messages(records.messages, report, progress)
    store_marks(records)
    store_preferences(records.preferences, report)
