"""Deciding what becomes of each entry record, and inserting the new ones in bulk."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import datetime
from itertools import chain, starmap
from pathlib import PurePath, PureWindowsPath
from uuid import UUID

from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from memories import changes
from memories.models import (
    UNDATED,
    Change,
    ClassificationChange,
    Entry,
    Kind,
    Policy,
    Source,
    Tombstone,
    Version,
)
from memories.models.entries import new_version_code
from memories.queries.lookup import entry_named
from memories.services.entries import Provenance, entry_revise
from memories.services.importing.records import (
    EntryRecord,
    RequestRecord,
    SuggestionRecord,
    TextRecord,
    derived_id,
    note_id,
)
from memories.services.importing.report import Count, Progress, Report
from memories.services.judging import hide
from memories.services.organising import TakenNames
from memories.text import digest_of

_BATCH = 1000

Name = tuple[str, str, str]
# Each save that the records remember, and the text that it produced.
Requests = list[tuple[RequestRecord, Version]]


class EntryImport:
    """Reads the pool once, so that a record costs no query unless it changes an entry."""

    def __init__(self, tombstones: set[str], report: Report) -> None:
        self.tombstones, self.report = tombstones, report
        self.undecided: list[SuggestionRecord] = []
        self.requests: Requests = []
        self._absorbed: list[UUID] = []
        self._known: dict[UUID, int] = {}
        self._namesakes: dict[Name, list[int]] = defaultdict(list)
        # For each entry, when each of its texts was last written.
        self._digests: dict[int, dict[str, datetime]] = defaultdict(dict)
        # The name and the text of every file that has been imported.
        self._notes: set[tuple[str, str]] = set()
        self._names = TakenNames(Entry.objects.live().values_list("pool", "kind", "key"))
        self._public = dict(Entry.objects.public().values_list("id", "digest"))
        private = Version.objects.filter(Q(entry__private=True) | Q(entry__pool__private=True))
        self._private_texts = set(private.values_list("digest", flat=True))
        rows = Entry.objects.values_list("id", "uuid", "pool", "kind", "key")
        for pk, uuid, pool_id, kind, key in rows:
            self._known[uuid] = pk
            if key:
                self._namesakes[pool_id, kind, key].append(pk)
        texts = Version.objects.order_by("timestamp")
        for pk, digest, timestamp in texts.values_list("entry", "digest", "timestamp"):
            self._digests[pk][digest] = timestamp
        imported = texts.filter(entry__kind=Kind.ARTIFACT, source=Source.IMPORT)
        for origin, digest in imported.values_list("origin", "digest"):
            self._notes.add((_file_name(origin), digest))
        unedited = texts.filter(
            source=Source.IMPORT, entry__trashed_at=None, number=F("entry__number")
        )
        files = unedited.values_list("origin", "entry__kind", "entry")
        self._by_path = {
            (origin, kind): pk for origin, kind, pk in files if PurePath(origin).is_absolute()
        }

    def store(self, records: list[EntryRecord], progress: Progress) -> list[EntryRecord]:
        """Return the records that became new entries."""
        new = [record for record in records if self._is_new(record)]
        for record in new:
            # A private text must not come back as a public artifact of another name, or in its tag.
            if record.kind == Kind.ARTIFACT and not record.privacy_chosen:
                texts = [record.current.digest, *(digest for _key, digest in record.statements)]
                record.private = record.private or not self._private_texts.isdisjoint(texts)
        # Every free name goes to its owner before any is made up.
        for record in [record for record in new if not self._claim_own_name(record)]:
            self._rename(record)
        for start in range(0, len(new), _BATCH):
            self.requests += _insert(new[start : start + _BATCH])
            progress(_("Storing"), min(start + _BATCH, len(new)), len(new))
        for record in new:
            self._count(record)
            self._absorbed += record.folded_ids
        # These ids have no entry of their own, and must not get one after an edit or a rename.
        marks = set(map(Tombstone.identity, self._absorbed)) - self.tombstones
        Tombstone.objects.bulk_create(Tombstone(digest=digest) for digest in sorted(marks))
        return new

    def _is_new(self, record: EntryRecord) -> bool:
        ids = (record.id, *record.folded_ids)
        pk = next((self._known[uuid] for uuid in ids if uuid in self._known), None)
        if not self._drop_erased_texts(record):
            self._count_erased(record, known=pk is not None)
        elif record.is_note and (follower := self._follower(record)):
            self._follow_file(follower, record)
        elif pk:
            self._update(pk, record)
            _mark_earlier_texts(pk, record)
            self._absorbed += (uuid for uuid in ids if uuid not in self._known)
        elif any(map(self._is_marked, _possible_ids(record))):
            self._count_erased(record, known=False)
        elif not self.tombstones.isdisjoint(starmap(Tombstone.statement, record.statements)):
            template = _("“%(name)s” states a fact that was erased here, and stays out.")
            self.report.leave_out(template, name=record)
        elif self._was_taken_in(record):
            self.report.count(Count.UNCHANGED)
        elif self._join_namesake(record):
            # Mark the texts rather than the id, so that the source can still bring a later one.
            self._absorbed += record.folded_ids
            self._absorbed += (_text_id(record, text) for text in record.versions)
        else:
            return True
        return False

    def _follower(self, record: EntryRecord) -> int | None:
        """The entry whose text came from this very file."""
        return self._by_path.get((record.current.origin, record.kind))

    def _is_marked(self, uuid: UUID) -> bool:
        return bool(self.tombstones) and Tombstone.identity(uuid) in self.tombstones

    def _drop_erased_texts(self, record: EntryRecord) -> bool:
        """Tell whether the current text is left."""
        if not self.tombstones:
            return True
        names = [(record.kind, record.key)]
        # Release 0.1.0 exported a fact as a plain note, named by its key if it had one.
        if record.is_note:
            names += [(Kind.FACT, _file_name(record.key or "")), (Kind.FACT, None)]
        return _keep_texts(
            record,
            lambda text: self.tombstones.isdisjoint(
                Tombstone.of_text(kind, key, text.digest) for kind, key in names
            ),
        )

    def _was_taken_in(self, record: EntryRecord) -> bool:
        """Whether another entry got this text: from this file under any path, or as a namesake."""
        text = record.current
        if record.is_note and (_file_name(text.origin), text.digest) in self._notes:
            return True
        return bool(self.tombstones) and not _keep_texts(
            record, lambda text: not self._is_marked(_text_id(record, text))
        )

    def _follow_file(self, pk: int, record: EntryRecord) -> None:
        """The artifact's text came from this very file, and has not been edited here."""
        entry = Entry.objects.get(pk=pk)
        if record.current.digest == entry.digest:
            self.report.count(Count.UNCHANGED)
        else:
            self._revise(entry, record)

    def _join_namesake(self, record: EntryRecord) -> bool:
        """Keep one entry under a name, where nothing but a fact's text is at stake."""
        namesakes = self._namesakes.get(_name_of(record), ())
        if twin := next((pk for pk in namesakes if self._covers(pk, record)), None):
            self._complete(twin, record)
            return True
        if not namesakes or not _is_plain_fact(record):
            return False
        fact = entry_named(record.pool, Kind.FACT, record.key or "")
        if fact is None or fact.archived:
            return False
        if record.current.timestamp == UNDATED and len(record.versions) == 1:
            # Only the user knows which text is right.
            self.undecided.append(_as_suggestion(record, fact))
            return True
        if fact.is_protected or record.current.timestamp <= fact.changed_at:
            return False
        self._revise(fact, record)
        return True

    def _covers(self, pk: int, record: EntryRecord) -> bool:
        """Whether an entry of the same name already has all that the record would bring."""
        if any(text.digest not in self._digests[pk] for text in record.versions):
            return False
        entry = Entry.objects.get(pk=pk)
        return entry.pinned >= record.pinned and record.policy in (Policy.MANUAL, entry.policy)

    def _update(self, pk: int, record: EntryRecord) -> None:
        """Follow a source that has moved on since the last import, unless the pool has too."""
        had_at = self._digests[pk].get(record.current.digest)
        # An editor leaves the date as it was, so only its path shows that a file has gone back.
        is_followed = record.exported_digest and self._follower(record) == pk
        has_returned = is_followed and had_at and had_at < max(self._digests[pk].values())
        if had_at and had_at >= record.current.timestamp and not has_returned:
            self._complete(pk, record)
            return
        entry = Entry.objects.get(pk=pk)
        if had_at and not (has_returned or _has_gone_back(record, entry)):
            self._complete(pk, record)
        elif entry.trashed_at or not _is_newer(record, entry):
            self.report.leave_out(
                _("“%(name)s” has since been changed here, so the file's text was left out."),
                name=record,
            )
        elif record.is_known_by_key and not _is_next_export(record, entry):
            self.undecided.append(_as_suggestion(record, entry))
        else:
            self._revise(entry, record)

    def _complete(self, pk: int, record: EntryRecord) -> None:
        """The entry has had this text, but perhaps not its sources or its privacy."""
        self.report.count(Count.UNCHANGED)
        text = record.current
        if text.sources:
            bare = Version.objects.filter(entry=pk, digest=text.digest, sources=[])
            bare.update(sources=list(map(asdict, text.sources)))
        if record.private and self._public.get(pk) == text.digest:
            unchosen = Entry.objects.filter(pk=pk, privacy_chosen=False)
            if hide(unchosen):
                self.report.note(_("“%(name)s” was already here, and is now private."), name=record)
            else:
                self.report.note(_("“%(name)s” stays public, as you chose here."), name=record)

    def _revise(self, entry: Entry, record: EntryRecord) -> None:
        entry.private |= bool(record.private)
        entry.hints = record.hints or entry.hints
        for text in record.versions:
            if text is record.current or text.digest not in self._digests[entry.pk]:
                # An editor leaves the date in a file's front matter as it was.
                is_stale = text is record.current and text.timestamp <= entry.timestamp
                said_at = None if is_stale or text.timestamp == UNDATED else text.timestamp
                by = Provenance(text.source, text.origin, said_at)
                sources = list(map(asdict, text.sources)) or None
                entry_revise(entry, by, content=text.content, sources=sources)
        self.report.count(Count.UPDATED)

    def _claim_own_name(self, record: EntryRecord) -> bool:
        if not record.key or record.trashed_at:
            return True
        name = _name_of(record)
        return name not in self._names and bool(self._names.claim(*name))

    def _rename(self, record: EntryRecord) -> None:
        wanted = record.key
        holder = Entry.objects.live().facts().filter(key=wanted, pool=record.pool)
        record.key = self._names.claim(*_name_of(record))
        template = _("The name “%(name)s” is in use, so the imported one is called “%(new)s”.")
        # Otherwise a fact that the user has corrected would be recalled beside the correction.
        if record.kind == Kind.FACT and holder.filter(timestamp__gt=record.current.timestamp):
            record.archived = True
            template = _("“%(name)s” has a newer text here. The older is archived as “%(new)s”.")
        self.report.note(template, name=wanted, new=record.key)

    def _count(self, record: EntryRecord) -> None:
        self.report.count(Count.FACTS if record.kind == Kind.FACT else Count.ARTIFACTS)
        self.report.count(Count.VERSIONS, len(record.versions) - 1)
        self.report.count(Count.PRIVATE, bool(record.private))
        self.report.count(Count.CLASSIFIED, record.policy != Policy.MANUAL)
        self.report.count(Count.ARCHIVED, record.archived)
        self.report.count(Count.TRASHED, record.trashed_at is not None)

    def _count_erased(self, record: EntryRecord, *, known: bool) -> None:
        self.report.count(Count.UNCHANGED)
        if record.is_note and not known:
            self.report.note(_("“%(name)s” was erased here, and stays out."), name=record)


def _name_of(record: EntryRecord) -> Name:
    return record.pool, record.kind, record.key or ""


def _file_name(path: str) -> str:
    # It divides at either kind of slash.
    return PureWindowsPath(path).name


def _possible_ids(record: EntryRecord) -> Iterator[UUID]:
    """Release 0.1.0 marked an erased note only by its id, under the path that it had then."""
    yield record.id
    parts = (record.key or "").split("/") if record.is_note else []
    for start in range(1, len(parts)):
        yield note_id("/".join(parts[start:]), record.current.digest)


def _text_id(record: EntryRecord, text: TextRecord) -> UUID:
    return derived_id("text", str(record.id), text.digest)


def _keep_texts(record: EntryRecord, keeps: Callable[[TextRecord], bool]) -> bool:
    """Drop the other earlier texts, and tell whether the current one is kept."""
    record.versions[:-1] = filter(keeps, record.versions[:-1])
    return keeps(record.current)


def _mark_earlier_texts(pk: int, record: EntryRecord) -> None:
    if hidden := [text.digest for text in record.versions if text.was_private]:
        earlier = Version.objects.filter(entry=pk, number__lt=F("entry__number"))
        earlier.filter(digest__in=hidden).update(was_private=True)


def _is_newer(record: EntryRecord, entry: Entry) -> bool:
    text, own = record.current, entry.current_version()
    if text.timestamp == UNDATED:
        return own.source == Source.IMPORT
    # Whatever the clocks say, the source has had this very text and gone on from it.
    if (own.digest, own.timestamp) in {(one.digest, one.timestamp) for one in record.versions}:
        return True
    # An editor leaves the date as it was, so a file with an equal one is this version, edited.
    is_edited = record.exported_digest not in {"", text.digest} and own.source == Source.IMPORT
    from_same_file = own.origin == text.origin and (
        is_edited or PurePath(text.origin).is_absolute()
    )
    return text.timestamp >= entry.timestamp or (from_same_file and not record.version)


def _is_next_export(record: EntryRecord, entry: Entry) -> bool:
    """Tools share a format. One tool's files differ in name only by a date or a number."""
    names = record.current.origin, entry.current_version().origin
    return len({"".join(filter(str.isalpha, name)) for name in names}) == 1


def _has_gone_back(record: EntryRecord, entry: Entry) -> bool:
    """Whether the source that wrote the entry's text has since returned to an earlier one."""
    if record.current.digest == entry.digest or record.current.timestamp <= entry.timestamp:
        return False
    own = entry.current_version()
    return (own.source, own.origin) == (Source.IMPORT, record.current.origin)


def _is_plain_fact(record: EntryRecord) -> bool:
    marked = record.pinned or record.archived or record.trashed_at or record.policy != Policy.MANUAL
    return record.kind == Kind.FACT and not marked


def _as_suggestion(record: EntryRecord, fact: Entry) -> SuggestionRecord:
    return SuggestionRecord(
        id=derived_id("suggestion", str(_text_id(record, record.current))),
        content=record.current.content,
        key=fact.key or "",
        pool=fact.pool_id,
        importance=record.importance,
        origin=record.current.origin,
        timestamp=timezone.now(),
        hints=record.hints,
        private=bool(record.private),
        target=fact.uuid,
        target_version=fact.version,
    )


def _insert(records: list[EntryRecord]) -> Requests:
    histories = [_versions(record) for record in records]
    entries = Entry.objects.bulk_create(map(_entry, records, histories))
    for entry, history in zip(entries, histories, strict=True):
        for version in history:
            version.entry_id = entry.pk
    Version.objects.bulk_create(version for history in histories for version in history)
    ClassificationChange.objects.bulk_create(
        ClassificationChange(
            entry=entry, policy=one.policy, source=one.source, timestamp=one.timestamp
        )
        for record, entry in zip(records, entries, strict=True)
        for one in record.classifications
    )
    changes.record_entries(Change.Action.ADDED, (one for one in entries if not one.trashed_at))
    return list(chain.from_iterable(map(_requests, records, entries, histories)))


def _versions(record: EntryRecord) -> list[Version]:
    history = []
    for number, text in enumerate(record.versions, start=1):
        version = Provenance(text.source, text.origin, text.timestamp).version(text.content, number)
        version.sources = list(map(asdict, text.sources))
        version.was_private, version.fate = text.was_private, text.fate or ""
        history.append(version)
    return history


def _entry(record: EntryRecord, history: list[Version]) -> Entry:
    written = record.current.timestamp
    entry = Entry(
        uuid=record.id,
        ref=Entry.ref_of(record.id),
        version=record.version or new_version_code(),
        pool_id=record.pool,
        kind=record.kind,
        key=record.key,
        policy=record.policy,
        importance=record.importance,
        pinned=record.pinned,
        archived=record.archived,
        private=bool(record.private),
        privacy_chosen=record.privacy_chosen,
        hints=record.hints,
        # An undated fact is taken to hold now, so that an old chat's tags cannot replace it.
        changed_at=record.changed_at or (timezone.now() if written == UNDATED else written),
        last_used_at=record.last_used_at,
        trashed_at=record.trashed_at,
    )
    entry.set_current(history[-1])
    return entry


def _requests(
    record: EntryRecord, entry: Entry, history: list[Version]
) -> Iterator[tuple[RequestRecord, Version]]:
    for text, version in zip(record.versions, history, strict=True):
        for request in text.requests:
            code = entry.version if text is record.current else new_version_code()
            name_digest = request.name_digest or digest_of(record.key or "")
            yield RequestRecord(request.id, name_digest, request.version or code), version
