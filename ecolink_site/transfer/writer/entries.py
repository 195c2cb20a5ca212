"""Deciding what becomes of each entry record."""

from collections import defaultdict
from itertools import count
from uuid import UUID

from django.utils.translation import gettext as _

from ecolink_site.transfer.progress import Progress
from ecolink_site.transfer.records import EntryRecord
from ecolink_site.transfer.report import Count, Report
from ecolink_site.transfer.writer.marks import Graveyard
from ecolink_site.transfer.writer.rows import insert_entries
from memories.models import UNDATED, Entry, Kind, Policy, Source, Tombstone, Version
from memories.services.entries import Provenance, entry_revise
from memories.text import MAX_NAME_CHARS

_BATCH = 1000

Name = tuple[str, str, str]


class EntryWriter:
    def __init__(self, graveyard: Graveyard, report: Report) -> None:
        self.graveyard, self.report = graveyard, report
        self.known: dict[UUID, int] = {}
        self.namesakes: dict[Name, list[int]] = defaultdict(list)
        self.taken: set[Name] = set()
        self.digests: dict[int, set[str]] = defaultdict(set)
        self.absorbed: list[UUID] = []
        columns = ("id", "uuid", "pool", "kind", "key", "trashed_at")
        for pk, uuid, pool_id, kind, key, trashed_at in Entry.objects.values_list(*columns):
            self.known[uuid] = pk
            if key:
                self.namesakes[pool_id, kind, key].append(pk)
                if not trashed_at:
                    self.taken.add((pool_id, kind, key))
        for pk, digest in Version.objects.values_list("entry", "digest"):
            self.digests[pk].add(digest)

    def store(self, records: list[EntryRecord], progress: Progress) -> list[EntryRecord]:
        """Return the records that became new entries."""
        new = [record for record in records if self._is_new(record)]
        # Every free name goes to its owner before any is made up.
        for record in [record for record in new if not self._claim_name(record)]:
            self._rename(record)
        for start in range(0, len(new), _BATCH):
            insert_entries(new[start : start + _BATCH])
            progress(_("Storing"), min(start + _BATCH, len(new)), len(new))
        for record in new:
            self._count(record)
            self.absorbed += record.folded_ids
        # These ids have no entry of their own, and must not get one after an edit or a rename.
        Tombstone.objects.bulk_create(
            Tombstone(digest=Tombstone.identity(uuid))
            for uuid in self.absorbed
            if not self.graveyard.holds_id(uuid)
        )
        return new

    def _is_new(self, record: EntryRecord) -> bool:
        ids = (record.id, *record.folded_ids)
        if pk := next((self.known[uuid] for uuid in ids if uuid in self.known), None):
            self._update(pk, record)
            self.absorbed += (uuid for uuid in ids if uuid not in self.known)
            return False
        if self.graveyard.holds_id(record.id) or not self._drop_erased_texts(record):
            self.report.count(Count.UNCHANGED)
            return False
        if any(self._covers(pk, record) for pk in self.namesakes.get(_name_of(record), ())):
            self.absorbed += ids
            self.report.count(Count.UNCHANGED)
            return False
        return True

    def _drop_erased_texts(self, record: EntryRecord) -> bool:
        """Tell whether the current text is still there afterwards."""
        if record.kind != Kind.FACT:
            return True
        current = record.current
        record.versions = [
            text
            for text in record.versions
            if not self.graveyard.outdates(
                text.timestamp, Tombstone.statement(record.key, text.digest)
            )
        ]
        return bool(record.versions) and record.current is current

    def _covers(self, pk: int, record: EntryRecord) -> bool:
        """Whether an entry of the same name already has all that the record would bring."""
        if not self.digests[pk].issuperset(text.digest for text in record.versions):
            return False
        entry = Entry.objects.get(pk=pk)
        return entry.pinned >= record.pinned and record.policy in (Policy.MANUAL, entry.policy)

    def _update(self, pk: int, record: EntryRecord) -> None:
        """Follow a source that has moved on since the last import, unless the pool has too."""
        if record.current.digest in self.digests[pk]:
            self.report.count(Count.UNCHANGED)
            return
        entry = Entry.objects.get(pk=pk)
        if entry.trashed_at or not _is_newer(record, entry):
            self.report.leave_out(
                _("“%(name)s” has since been changed here, so the file's text was left out."),
                name=record,
            )
            return
        for text in record.versions:
            if text is record.current or text.digest not in self.digests[pk]:
                said_at = None if text.timestamp == UNDATED else text.timestamp
                by = Provenance(text.source, text.origin, said_at)
                entry_revise(entry, by, content=text.content)
        self.report.count(Count.UPDATED)

    def _claim_name(self, record: EntryRecord) -> bool:
        if not record.key or record.trashed_at:
            return True
        is_free = _name_of(record) not in self.taken
        self.taken.add(_name_of(record))
        return is_free

    def _rename(self, record: EntryRecord) -> None:
        wanted = record.key or ""
        holder = Entry.objects.live().facts().filter(key=wanted, pool=record.pool)
        for number in count(2):
            suffix = f" ({number})"
            record.key = wanted[: MAX_NAME_CHARS - len(suffix)] + suffix
            if self._claim_name(record):
                break
        template = _("The name “%(name)s” is in use, so the imported one is called “%(new)s”.")
        # Otherwise a fact that the user has corrected would be recalled beside the correction.
        if record.kind == Kind.FACT and holder.filter(timestamp__gt=record.current.timestamp):
            record.archived = True
            template = _("“%(name)s” has a newer text here. The older is archived as “%(new)s”.")
        self.report.note(template, name=wanted, new=record.key)

    def _count(self, record: EntryRecord) -> None:
        self.report.count(Count.FACTS if record.kind == Kind.FACT else Count.ARTIFACTS)
        self.report.count(Count.VERSIONS, len(record.versions) - 1)
        self.report.count(Count.ARCHIVED, record.archived)
        self.report.count(Count.TRASHED, record.trashed_at is not None)


def _name_of(record: EntryRecord) -> Name:
    return record.pool, record.kind, record.key or ""


def _is_newer(record: EntryRecord, entry: Entry) -> bool:
    if record.current.timestamp == UNDATED:
        return entry.current_version().source == Source.IMPORT
    return record.current.timestamp > entry.timestamp
