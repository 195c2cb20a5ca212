"""Deciding what becomes of each entry record."""

from collections import defaultdict
from datetime import datetime
from itertools import count
from uuid import UUID

from django.utils.translation import gettext as _

from ecolink_site.transfer.progress import Progress
from ecolink_site.transfer.records import EntryRecord, SuggestionRecord, TextRecord
from ecolink_site.transfer.report import Count, Report
from ecolink_site.transfer.writer import lineage
from ecolink_site.transfer.writer.marks import Graveyard
from ecolink_site.transfer.writer.rows import insert_entries
from memories.models import UNDATED, Entry, Kind, Policy, Tombstone, Version
from memories.queries.lookup import entry_named
from memories.queries.statements import is_protected
from memories.services.entries import Provenance, entry_revise
from memories.text import numbered_name

_BATCH = 1000

Name = tuple[str, str, str]


class EntryWriter:
    def __init__(self, graveyard: Graveyard, report: Report) -> None:
        self.graveyard, self.report = graveyard, report
        self.known: dict[UUID, int] = {}
        self.namesakes: dict[Name, list[int]] = defaultdict(list)
        self.taken: set[Name] = set()
        # For each entry, when each of its texts was last written.
        self.digests: dict[int, dict[str, datetime]] = defaultdict(dict)
        self.absorbed: list[UUID] = []
        self.undecided: list[SuggestionRecord] = []
        self.files = lineage.artifacts_by_file()
        columns = ("id", "uuid", "pool", "kind", "key", "trashed_at")
        for pk, uuid, pool_id, kind, key, trashed_at in Entry.objects.values_list(*columns):
            self.known[uuid] = pk
            if key:
                self.namesakes[pool_id, kind, key].append(pk)
                if not trashed_at:
                    self.taken.add((pool_id, kind, key))
        for pk, digest, timestamp in Version.objects.values_list("entry", "digest", "timestamp"):
            self.digests[pk][digest] = max(timestamp, self.digests[pk].get(digest, timestamp))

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
            for uuid in dict.fromkeys(self.absorbed)
            if not self.graveyard.holds_id(uuid)
        )
        return new

    def _is_new(self, record: EntryRecord) -> bool:
        if lineage.is_from_file(record) and (entry := self.files.get(record.current.origin)):
            self._follow_file(entry, record)
            return False
        ids = (record.id, *record.folded_ids)
        if pk := next((self.known[uuid] for uuid in ids if uuid in self.known), None):
            self._update(pk, record)
            self.absorbed += (uuid for uuid in ids if uuid not in self.known)
            return False
        if self.graveyard.holds_id(record.id) or not self._drop_buried_texts(record):
            self.report.count(Count.UNCHANGED)
            return False
        if any(self._covers(pk, record) for pk in self.namesakes.get(_name_of(record), ())):
            self.report.count(Count.UNCHANGED)
        elif not self._continue_namesake(record):
            return True
        self._absorb(record)
        return False

    def _absorb(self, record: EntryRecord) -> None:
        """Mark the texts rather than the id, so that the source can still bring a later one."""
        self.absorbed += record.folded_ids
        self.absorbed += (lineage.text_id(record, text) for text in record.versions)

    def _drop_buried_texts(self, record: EntryRecord) -> bool:
        """Drop what was erased or went to another entry. Tell whether the current text is left."""
        current = record.current
        record.versions = [text for text in record.versions if not self._is_buried(record, text)]
        return bool(record.versions) and record.current is current

    def _is_buried(self, record: EntryRecord, text: TextRecord) -> bool:
        if self.graveyard.is_empty():
            return False
        statement = Tombstone.statement(record.key, text.digest)
        erased = record.kind == Kind.FACT and self.graveyard.outdates(text.timestamp, statement)
        return erased or self.graveyard.holds_id(lineage.text_id(record, text))

    def _follow_file(self, entry: Entry, record: EntryRecord) -> None:
        """The artifact's text came from this very file, and has not been edited here."""
        if record.current.digest == entry.digest or self.graveyard.holds_id(record.id):
            self.report.count(Count.UNCHANGED)
        else:
            self._revise(entry, record)
            self._absorb(record)

    def _continue_namesake(self, record: EntryRecord) -> bool:
        """Keep one fact under a key, where nothing but its text is at stake."""
        if _name_of(record) not in self.namesakes or not lineage.is_plain_fact(record):
            return False
        fact = entry_named(record.pool, Kind.FACT, record.key or "")
        if fact is None or fact.archived:
            return False
        if record.current.timestamp == UNDATED and len(record.versions) == 1:
            # Only the user knows which text is right.
            self.undecided.append(lineage.as_suggestion(record, fact))
            return True
        if is_protected(fact) or record.current.timestamp <= fact.changed_at:
            return False
        self._revise(fact, record)
        return True

    def _covers(self, pk: int, record: EntryRecord) -> bool:
        """Whether an entry of the same name already has all that the record would bring."""
        if any(text.digest not in self.digests[pk] for text in record.versions):
            return False
        entry = Entry.objects.get(pk=pk)
        return entry.pinned >= record.pinned and record.policy in (Policy.MANUAL, entry.policy)

    def _update(self, pk: int, record: EntryRecord) -> None:
        """Follow a source that has moved on since the last import, unless the pool has too."""
        had_at = self.digests[pk].get(record.current.digest)
        if had_at and had_at >= record.current.timestamp:
            self.report.count(Count.UNCHANGED)
            return
        entry = Entry.objects.get(pk=pk)
        if had_at and not lineage.has_gone_back(record, entry):
            self.report.count(Count.UNCHANGED)
        elif entry.trashed_at or not lineage.is_newer(record, entry):
            self.report.leave_out(
                _("“%(name)s” has since been changed here, so the file's text was left out."),
                name=record,
            )
        else:
            self._revise(entry, record)

    def _revise(self, entry: Entry, record: EntryRecord) -> None:
        for text in record.versions:
            if text is record.current or text.digest not in self.digests[entry.pk]:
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
            record.key = numbered_name(wanted, number)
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
