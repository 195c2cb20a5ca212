"""The memory files of the DSM and Better DeepSeek extensions: a value for each key."""

from typing import Any

from django.utils.translation import gettext as _

from ecolink_site.transfer.files import File
from ecolink_site.transfer.records import (
    EntryRecord,
    Records,
    TextRecord,
    brief,
    derived_id,
    importance_of,
)
from ecolink_site.transfer.report import Report
from memories.text import MAX_NAME_CHARS


def recognises(document: Any) -> bool:
    """A list of `{key, value}`, or an object of `key: {value}`. Either may be empty."""
    if not isinstance(document, dict | list):
        return False
    return not document or any(_value(item) for _key, item in _pairs(document))


def read(file: File, document: Any, report: Report) -> Records:
    entries: dict[str, EntryRecord] = {}
    for number, (key, item) in enumerate(_pairs(document), start=1):
        if not (value := _value(item)):
            report.leave_out(
                _("“%(name)s” has no text as its value, and was left out."),
                name=brief(key) or f"#{number}",
            )
            continue
        text = TextRecord(value, origin=file.path.name[:MAX_NAME_CHARS])
        entry = entries.setdefault(
            key or value, EntryRecord(derived_id("keyed fact", key or value), [text], key or None)
        )
        entry.importance = importance_of(item.get("importance"))
        if entry.current.content != value:
            entry.versions.append(text)
            report.note(
                _("“%(name)s” is in the file twice: the first text is now a version of the last."),
                name=entry,
            )
    return Records(list(entries.values()))


def _pairs(document: Any) -> list[tuple[str, Any]]:
    if isinstance(document, dict):
        return [(key.strip(), item) for key, item in document.items()]
    return [(_text(item, "key"), item) for item in document]


def _value(item: Any) -> str:
    return _text(item, "value")


def _text(item: Any, name: str) -> str:
    part = item.get(name) if isinstance(item, dict) else None
    return str(part).strip() if type(part) in {str, int, float} else ""
