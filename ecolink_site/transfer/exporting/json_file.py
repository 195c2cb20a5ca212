"""The whole pool as one JSON file, a record to a line."""

from collections.abc import Iterable
from typing import IO, Any

from pydantic import TypeAdapter

from ecolink_site.transfer.exporting import snapshot
from ecolink_site.transfer.records import (
    EXPORT_OPENING,
    EntryRecord,
    PoolRecord,
    PreferencesRecord,
    SuggestionRecord,
    TombstoneRecord,
)


def write_json(stream: IO[bytes]) -> int:
    """Return the number of entries written."""
    with snapshot.one_moment():
        stream.write(EXPORT_OPENING)
        _write_list(stream, "pools", PoolRecord, snapshot.pools())
        written = _write_list(stream, "entries", EntryRecord, snapshot.entries())
        _write_list(stream, "suggestions", SuggestionRecord, snapshot.suggestions())
        _write_list(stream, "tombstones", TombstoneRecord, snapshot.tombstones())
        _write_list(stream, "harvested_messages", str, snapshot.harvested_messages())
        adapter: TypeAdapter[PreferencesRecord | None] = TypeAdapter(PreferencesRecord | None)
        stream.write(b'"preferences":%b}\n' % adapter.dump_json(snapshot.preferences()))
    return written


def _write_list(stream: IO[bytes], name: str, kind: type[Any], records: Iterable[Any]) -> int:
    adapter, written = TypeAdapter(kind), 0
    stream.write(f'"{name}":['.encode())
    for written, record in enumerate(records, start=1):
        stream.write(b",\n" if written > 1 else b"\n")
        stream.write(adapter.dump_json(record))
    stream.write(b"\n],\n")
    return written
