"""Creating entries, and changing one entry's name, text, pool or reach."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import count
from typing import Any, NamedTuple

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories import changes
from memories.database.transactions import recording, writing
from memories.errors import Invalid, NameInUse, Refusal, StaleVersion
from memories.models import (
    SHARED,
    Change,
    ClassificationChange,
    Entry,
    Importance,
    Kind,
    Policy,
    Pool,
    Source,
    Tombstone,
    Version,
)
from memories.models.entries import new_version_code
from memories.queries.lookup import entry_find, entry_named, version_find
from memories.services.judging import hide_answers_stating, judge, judge_again
from memories.services.pools import pool_for_writing
from memories.text import (
    check_content,
    clean_name,
    digest_of,
    numbered_key,
    required_name,
    with_line_ends_of,
)

Sources = Sequence[Mapping[str, Any]]


class Protected(Refusal):
    code = "protected"
    status = 403
    template = _("That memory is pinned or opens conversations. Change it in Ecolink itself.")


class NoProject(Invalid):
    code = "no_project"
    template = _("Only a project's memories can be “This project”. Move them to a project first.")


class Provenance(NamedTuple):
    """Where a change comes from."""

    source: str
    # The conversation or file.
    origin: str = ""
    # The time of its message, if that is not now.
    said_at: datetime | None = None
    # The date of an old text that is written again.
    dated: datetime | None = None
    # A model, or the extension's token: it overrules none of the user's choices.
    restricted: bool = False

    @property
    def is_users_own(self) -> bool:
        return not self.restricted and self.source not in (Source.IMPORT, Source.MERGE)

    def time(self) -> datetime:
        return self.said_at or timezone.now()

    def version(self, content: str, number: int) -> Version:
        return Version.of(
            check_content(content),
            number=number,
            timestamp=self.dated or self.time(),
            source=self.source,
            origin=self.origin,
        )


def entry_at_version(handle: str, version: str) -> Entry:
    entry = entry_find(handle)
    if entry.version != version:
        raise StaleVersion(ref=entry.ref, version=entry.version)
    return entry


def entry_saying(pool_id: str, kind: str, key: str | None, content: str) -> Entry | None:
    """The live entry of the pool with exactly this name, or none, and this text."""
    twins = Entry.objects.filter(digest=digest_of(check_content(content)), pool=pool_id)
    # Sifted here: as SQL conditions these lure SQLite away from the narrow index.
    return next(
        (twin for twin in twins if (twin.kind, twin.key, twin.trashed_at) == (kind, key, None)),
        None,
    )


def require_free_name(pool_id: str, kind: str, key: str | None) -> None:
    if key and (holder := entry_named(pool_id, kind, key)):
        raise NameInUse(key=key, ref=holder.ref, version=holder.version)


def free_key(pool_id: str, key: str) -> str:
    """`key`, or if a fact of the pool has it in any case, `key_2` and so on."""

    def is_free(wanted: str) -> bool:
        holders = Entry.objects.keyed_like(wanted).filter(pool=pool_id)
        return all(one.trashed_at or one.kind != Kind.FACT for one in holders)

    if is_free(key):
        return key
    # Starting past those in use spares a query for each of them.
    numbered = Entry.objects.live().filter(key__range=(f"{key}_1", f"{key}_9999999"))
    first = numbered.filter(pool=pool_id).count() + 2
    return next(filter(is_free, (numbered_key(key, number) for number in count(first))))


def entry_add(
    entry: Entry,
    content: str,
    by: Provenance,
    *,
    private: bool | None = None,
    sources: Sources = (),
) -> Entry:
    """Store a new entry. The caller is writing, and has checked that its name is free."""
    first = by.version(content, number=1)
    entry.ref = Entry.ref_of(entry.uuid)
    entry.set_current(first)
    entry.changed_at = by.time()
    _choose_privacy(entry, private, by)
    judge(entry, content, by.source)
    entry.save(force_insert=True)
    first.entry, first.sources = entry, list(sources)
    first.save(force_insert=True)
    changes.record(Change.Topic.ENTRY, Change.Action.ADDED, entry.ref)
    return entry


def fact_add_beside(blank: Entry, content: str, by: Provenance) -> Entry:
    """Store a fact and replace none: it takes a numbered key if its own is in use."""
    if twin := entry_saying(blank.pool_id, Kind.FACT, blank.key, content):
        return twin
    blank.key = blank.key and free_key(blank.pool_id, blank.key)
    return entry_add(blank, content, by)


def entry_revise(
    entry: Entry,
    by: Provenance,
    *,
    content: str | None = None,
    key: str | None = None,
    policy: str | None = None,
    private: bool | None = None,
    pool_id: str | None = None,
    sources: Sources | None = None,
) -> Entry:
    """Change an entry that the caller has just read while writing.

    None leaves a part as it is, and an empty key removes a fact's name.
    """
    before, was_protected = _Standing.of(entry), entry.is_protected
    if key is not None or pool_id is not None:
        _place(entry, key, pool_id, by)
    if content is not None:
        _rewrite(entry, content, sources, by)
    if policy is not None:
        _reclassify(entry, policy, by)
    if private is None and policy not in (None, Policy.MANUAL):
        private = False
    chosen = _choose_privacy(entry, private, by)
    if (entry.digest, entry.key) != (before.digest, before.key):
        judge_again(entry, by.source)

    after = _Standing.of(entry)
    if after == before:
        if chosen:
            entry.save(update_fields=["privacy_chosen"])
        return entry
    overwritten = entry.kind == Kind.FACT and after._replace(private=before.private) != before
    if by.restricted and (after.policy != before.policy or (was_protected and overwritten)):
        raise Protected
    if after._replace(pool_id=before.pool_id) != before:
        entry.version = new_version_code()
    # A clock that was set back must not make a change older than the one before it.
    entry.changed_at = by.said_at or max(entry.changed_at, timezone.now())
    entry.save(force_update=True)
    changes.record(Change.Topic.ENTRY, Change.Action.CHANGED, entry.ref)
    return entry


class _Standing(NamedTuple):
    key: str | None
    digest: str
    policy: str
    private: bool
    pool_id: str

    @classmethod
    def of(cls, entry: Entry) -> "_Standing":
        return cls(entry.key, entry.digest, entry.policy, entry.private, entry.pool_id)


def _place(entry: Entry, name: str | None, pool_id: str | None, by: Provenance) -> None:
    key = entry.key
    if name is not None:
        key = required_name(name) if entry.kind == Kind.ARTIFACT else clean_name(name)
    pool = entry.pool if pool_id is None else pool_for_writing(pool_id)
    if (key, pool.id) == (entry.key, entry.pool_id):
        return
    require_free_name(pool.id, entry.kind, key)
    Tombstone.objects.bulk_create(Tombstone.left_by(entry))
    entry.key = key
    if pool.id != entry.pool_id:
        entry.private |= entry.pool.private and not entry.privacy_chosen
        entry.pool = pool
        if entry.policy == Policy.PROJECT and entry.pool.kind != Pool.Kind.PROJECT:
            _reclassify(entry, Policy.MANUAL, by)


def _rewrite(entry: Entry, content: str, sources: Sources | None, by: Provenance) -> None:
    version = by.version(content, number=entry.number + 1)
    if version.digest == entry.digest:
        if sources:
            entry.versions.filter(number=entry.number, sources=[]).update(sources=list(sources))
        return
    if sources is None and entry.kind == Kind.ARTIFACT:
        # An edited answer still has its citations.
        sources = entry.versions.values_list("sources", flat=True).get(number=entry.number)
    if not (entry.private or by.is_users_own):
        entry.private = entry.versions.filter(digest=version.digest, was_private=True).exists()
    version.entry, version.sources = entry, list(sources or ())
    version.save(force_insert=True)
    entry.set_current(version)
    entry.privacy_chosen &= by.is_users_own


def _reclassify(entry: Entry, policy: str, by: Provenance) -> None:
    if policy not in Policy.values:
        raise Invalid(_("The classification is “manual”, “project” or “universal”."))
    if policy == Policy.PROJECT and entry.pool.kind != Pool.Kind.PROJECT:
        raise NoProject
    if policy != entry.policy:
        ClassificationChange.objects.create(entry=entry, policy=policy, source=by.source)
        entry.policy = policy


def _choose_privacy(entry: Entry, private: bool | None, by: Provenance) -> bool:
    if private is None or (by.restricted and not private):
        return False
    if entry.private and not private and entry.pk:
        entry.versions.filter(number__lt=entry.number).update(was_private=True)
    entry.private, entry.privacy_chosen = private, True
    return True


@writing()
def entry_update(
    handle: str,
    version: str,
    by: Provenance,
    *,
    content: str | None = None,
    key: str | None = None,
    policy: str | None = None,
    private: bool | None = None,
    pool_id: str | None = None,
    keep_line_ends: bool = False,
) -> Entry:
    """Change an entry on behalf of someone who has seen it at `version`.

    `keep_line_ends` is for a text that has been through a <textarea>.
    """
    entry = entry_at_version(handle, version)
    if keep_line_ends and content is not None:
        content = with_line_ends_of(entry.current_version().content, content)
    entry_revise(
        entry, by, content=content, key=key, policy=policy, private=private, pool_id=pool_id
    )
    _pass_on_privacy(entry)
    return entry


def _pass_on_privacy(entry: Entry) -> None:
    if not entry.is_public:
        hide_answers_stating(Entry.objects.filter(id=entry.id))


@writing()
def entry_restore_version(handle: str, version: str, number: int, by: Provenance) -> Entry:
    """Bring back an earlier text, as a new version."""
    entry = entry_at_version(handle, version)
    earlier = version_find(entry, number)
    return entry_revise(entry, by, content=earlier.content, sources=earlier.sources)


@writing()
def fact_write(
    content: str,
    by: Provenance,
    *,
    key: str | None = None,
    pool_id: str = SHARED,
    importance: str = Importance.CALLED,
    private: bool | None = None,
) -> tuple[Entry, bool]:
    """Store a fact, and tell whether it is a new entry.

    A key that the pool has gets a new version. A nameless fact that the pool has is returned
    as it is, which makes a retry safe.
    """
    key, pool = clean_name(key), pool_for_writing(pool_id)
    if key:
        existing = entry_named(pool.id, Kind.FACT, key)
    else:
        existing = entry_saying(pool.id, Kind.FACT, None, content)
    if existing:
        existing.pool = pool
        entry_revise(existing, by, content=content, private=private)
        _pass_on_privacy(existing)
        return existing, False
    blank = Entry(pool=pool, key=key, importance=importance)
    return entry_add(blank, content, by, private=private), True


@recording()
def entries_mark_used(entry_ids: list[int]) -> None:
    """Note that entries reached a model. This is no change to them, so the feed stays quiet."""
    Entry.objects.filter(id__in=entry_ids).update(last_used_at=timezone.now())
