"""What keeps erased things from coming back, and the owner's preferences."""

from dataclasses import asdict
from datetime import datetime
from uuid import UUID

from django.utils.translation import gettext as _

from ecolink_site.transfer.records import PreferencesRecord, Records
from ecolink_site.transfer.report import Report
from memories.models import HarvestedMessage, Preferences, Tombstone


class Graveyard:
    """The pool's tombstones, as they stood when the import began."""

    def __init__(self) -> None:
        marks = Tombstone.objects.order_by("timestamp").values_list("digest", "pool", "timestamp")
        self._latest: dict[tuple[str, str | None], datetime] = {
            (digest, pool_id): timestamp for digest, pool_id, timestamp in marks
        }

    def is_empty(self) -> bool:
        return not self._latest

    def holds_id(self, uuid: UUID) -> bool:
        return (Tombstone.identity(uuid), None) in self._latest

    def outdates(self, said_at: datetime, digest: str, pool_id: str | None = None) -> bool:
        buried_at = self._latest.get((digest, pool_id))
        return buried_at is not None and said_at <= buried_at


def store_marks(records: Records) -> None:
    if records.tombstones:
        present = set(Tombstone.objects.values_list("digest", "pool", "timestamp"))
        Tombstone.objects.bulk_create(
            Tombstone(digest=mark.digest, pool_id=mark.pool, timestamp=mark.timestamp)
            for mark in records.tombstones
            if (mark.digest, mark.pool, mark.timestamp) not in present
        )
    HarvestedMessage.objects.bulk_create(
        map(HarvestedMessage, records.harvested_messages), ignore_conflicts=True
    )


def store_preferences(record: PreferencesRecord | None, report: Report) -> None:
    if record is None:
        return
    own, _created = Preferences.objects.get_or_create(id=1, defaults=asdict(record))
    if (own.review_everything, own.blocked_words) != (
        record.review_everything,
        record.blocked_words,
    ):
        report.note(_("This pool has settings of its own, so the file's were not applied."))
