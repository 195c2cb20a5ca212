"""dsh-ecolink's folder: memory.json, staging.json, archive.json and suggestions.json."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from artifacts.models import MAX_REQUEST_ID_CHARS
from ecolink_site.transfer.files import File
from ecolink_site.transfer.readers.other_tools import importance_of
from memories.models import SHARED, UNDATED, Kind, Policy
from memories.queries.pools import chat_pool_id
from memories.services.importing.records import (
    EntryRecord,
    PoolRecord,
    Records,
    RequestRecord,
    SuggestionRecord,
    TextRecord,
    brief,
    checked_time,
    derived_id,
)
from memories.services.importing.report import Count, Format, Report

Item = dict[str, Any]

ORIGIN = "dsh-ecolink"
# Live entries come first: they keep a contested id.
FILES = ("memory.json", "staging.json", "archive.json", "suggestions.json")
_FIELDS = {"shared_pool", "session_pools", "staged", "archived", "suggestions"}


def recognises(document: Any) -> bool:
    """Other programs' files have an `archived` or `suggestions` too, but not lists of texts."""
    if not isinstance(document, dict):
        return False
    lists = (document[name] for name in _FIELDS & document.keys())
    return bool({"shared_pool", "session_pools"} & document.keys()) or any(
        isinstance(items, list) and (not items or any(map(_has_text, items))) for items in lists
    )


def _has_text(item: Any) -> bool:
    return isinstance(item, dict) and isinstance(item.get("content"), str)


def read(documents: list[tuple[File, Any]], report: Report) -> Records:
    """From the files of one folder."""
    report.formats.add(Format.DSH_ECOLINK)
    if len(documents) == 1 and documents[0][0].loose:
        report.note(
            _(
                "Only %(file)s was read. dsh-ecolink keeps archived, staged and suggested"
                " memories in files of their own: import the whole folder to bring them all."
            ),
            file=documents[0][0],
        )
    reader = _Reader(report)
    places = {name: place for place, name in enumerate(FILES)}
    for file, document in sorted(documents, key=lambda one: places.get(one[0].path.name, 0)):
        reader.read(file, document)
    entries = _fold_repeated_keys(list(reader.entries.values()), report)
    # The catalog shows the last one added first, and dsh-ecolink breaks ties by pool and id.
    entries.sort(key=lambda entry: (entry.pool, entry.id), reverse=True)
    entries.sort(key=lambda entry: entry.current.timestamp)
    return Records(entries, reader.pools, list(reader.suggestions.values()))


class _Reader:
    file: File

    def __init__(self, report: Report) -> None:
        self.report = report
        self.entries: dict[UUID, EntryRecord] = {}
        self.pools: list[PoolRecord] = []
        self.suggestions: dict[tuple[str, str, str], SuggestionRecord] = {}

    def read(self, file: File, document: Item) -> None:
        self.file = file
        for item in self._items(document, "shared_pool"):
            self._add(item, SHARED)
        chats = self._part(document, "session_pools", dict)
        for chat_id in chats:
            chat, pool_id = self._part(chats, chat_id, dict), _pool_id(chat_id)
            self.pools.append(PoolRecord(pool_id, _string(chat.get("identity"))))
            for item in self._items(chat, "memories", within=f"{brief(chat_id)}/"):
                self._add(item, pool_id)
        for item in self._items(document, "staged"):
            self._add(item, _pool_id(item.get("session_id")))
        # The archive does not record the pool that an entry came from.
        for item in self._items(document, "archived"):
            self._add(item, SHARED, archived=True)
        for item in self._items(document, "suggestions"):
            self._suggest(item)

    def _part(self, holder: Item, name: str, expected: type) -> Any:
        part = holder.get(name)
        if isinstance(part, expected):
            return part
        if part is not None:
            self.report.leave_out(
                _("%(file)s: “%(field)s” is damaged, and was left out."),
                file=self.file,
                field=brief(name),
            )
        return expected()

    def _items(self, holder: Item, name: str, within: str = "") -> Iterator[Item]:
        for number, item in enumerate(self._part(holder, name, list), start=1):
            if _has_text(item):
                yield item
            else:
                self.report.leave_out(
                    _("%(file)s: item %(number)d of “%(field)s” has no text, and was left out."),
                    file=self.file,
                    number=number,
                    field=within + name,
                )

    def _add(self, item: Item, pool_id: str, *, archived: bool = False) -> None:
        key = _string(item.get("key")).strip() or None
        kind = Kind.ARTIFACT if item.get("kind") == Kind.ARTIFACT else Kind.FACT
        earlier = self._items(item, "versions", within=f"{brief(key or '')}/")
        entry = EntryRecord(
            id=_uuid(item.get("id")) or derived_id(ORIGIN, pool_id, kind, key or item["content"]),
            versions=[*map(self._text, earlier), self._text(item)],
            key=key,
            pool=pool_id,
            kind=kind,
            importance=importance_of(item.get("importance")),
            pinned=item.get("pinned") is True,
            archived=archived,
            last_used_at=self._time(item, "last_accessed"),
        )
        if item.get("injectionPolicy") == Policy.UNIVERSAL:
            entry.policy = Policy.UNIVERSAL
        own_id = entry.id
        while holder := self.entries.get(entry.id):
            if _is_copy(entry, holder):
                self.report.count(Count.UNCHANGED)
                return
            entry.id = derived_id(str(entry.id), pool_id, key or "", item["content"])
        if item.get("id") and str(entry.id) != str(item["id"]).lower():
            self.report.note(
                _("“%(name)s” has a new id, since its own was used twice.")
                if entry.id != own_id
                else _("“%(name)s” has a new id, since its own is not a UUID."),
                name=entry,
            )
        self.entries[entry.id] = entry

    def _text(self, item: Item) -> TextRecord:
        request_id = _string(item.get("requestId"))
        usable = 0 < len(request_id) <= MAX_REQUEST_ID_CHARS
        return TextRecord(
            item["content"],
            self._time(item, "timestamp") or UNDATED,
            origin=ORIGIN,
            requests=(RequestRecord(request_id),) if usable else (),
        )

    def _time(self, item: Item, name: str) -> datetime | None:
        if not (written := item.get(name)):
            return None
        with suppress(TypeError, ValueError):
            moment = datetime.fromisoformat(written)
            return checked_time(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
        self.report.note(
            _("“%(name)s”: its %(field)s, “%(value)s”, is not an ISO 8601 time and was ignored."),
            name=brief(_string(item.get("key")) or item["content"]),
            field=name,
            value=brief(str(written)),
        )
        return None

    def _suggest(self, item: Item) -> None:
        pool_id, key = _pool_id(item.get("session_id")), _string(item.get("key")).strip()
        # dsh-ecolink queues a suggestion again on every retry.
        statement = (pool_id, key, item["content"])
        if statement in self.suggestions:
            self.report.count(Count.UNCHANGED)
            return
        self.suggestions[statement] = SuggestionRecord(
            id=_uuid(item.get("id")) or derived_id(ORIGIN, "suggestion", *statement),
            content=item["content"],
            key=key,
            pool=pool_id,
            importance=importance_of(item.get("importance")),
            origin=ORIGIN,
            timestamp=self._time(item, "timestamp") or UNDATED,
        )


def _fold_repeated_keys(entries: list[EntryRecord], report: Report) -> list[EntryRecord]:
    """Where a pool holds one key twice, make the older text a version of the newer."""
    kept: list[EntryRecord] = []
    newest: dict[tuple[str, str, str], EntryRecord] = {}
    by_age = sorted(entries, key=lambda entry: (entry.current.timestamp, not entry.archived))
    for entry in reversed(by_age):
        name = (entry.pool, entry.kind, entry.key or "")
        newer = newest.get(name) if entry.key else None
        # An archived entry must not take a live one with it.
        if newer is None or (newer.archived and not entry.archived):
            newest[name] = entry
            kept.append(entry)
            continue
        if entry.current.content == newer.versions[0].content:
            entry.versions.pop()
        newer.versions[:0] = entry.versions
        newer.folded_ids += (entry.id,)
        newer.pinned |= entry.pinned
        report.note(
            _("“%(name)s” was in its pool twice: the older text is now a version of the newer."),
            name=newer,
        )
        if entry.policy == Policy.UNIVERSAL != newer.policy:
            report.note(_("“%(name)s” is manual, though its older text was universal."), name=newer)
    return kept


def _is_copy(entry: EntryRecord, holder: EntryRecord) -> bool:
    """A crash between two of dsh-ecolink's writes leaves one entry in two files."""
    same_text = (entry.key, entry.current.content) == (holder.key, holder.current.content)
    return same_text and (entry.pool == holder.pool or entry.archived)


def _pool_id(chat_id: Any) -> str:
    return chat_pool_id(_string(chat_id)) if _string(chat_id) else SHARED


def _uuid(written: Any) -> UUID | None:
    if not (text := _string(written)):
        return None
    try:
        return UUID(text)
    except ValueError:
        return derived_id(ORIGIN, "id", text)


def _string(value: Any) -> str:
    return str(value) if isinstance(value, str | int | float) else ""
