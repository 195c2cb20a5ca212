"""The memory files of DSM, Better DeepSeek, DeepSeek++ and the official MCP memory server."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from ecolink_site.transfer.files import File
from memories.models import SHARED, UNDATED, Importance, Pool
from memories.search import fold
from memories.services.importing.records import (
    EntryRecord,
    PoolRecord,
    Records,
    TextRecord,
    brief,
    checked_time,
    derived_id,
)
from memories.services.importing.report import Format, Report
from memories.text import MAX_NAME_CHARS, storable_name

_MCP_LINE = re.compile(r'\s*\{[^\n{]*"type"\s*:\s*"(entity|relation)"')


def importance_of(written: object) -> Importance:
    """dsh-ecolink writes "key" for "always"."""
    word = fold(str(written)).strip(" .")
    return Importance.ALWAYS if word in {"always", "key"} else Importance.CALLED


def read(file: File, document: Any, report: Report) -> Records | None:
    """None if the document is in none of these formats."""
    match document:
        case {"exportedAt": _time, "memories": dict() | list() as memories}:
            report.note(_("%(file)s: only the memories were read, not its other parts."), file=file)
            return _read_keyed(file, memories, report)
        case {"entities": list(entities), "relations": list(relations)}:
            return read_mcp_memory(file, [*entities, *relations], report)
        case list() if any(map(_is_deepseek_plus, document)):
            return _read_deepseek_plus(file, document, report)
        case dict() | list() if _is_keyed(document, chosen=file.loose):
            return _read_keyed(file, document, report)
    return None


def _is_keyed(document: Any, *, chosen: bool) -> bool:
    """A list of `{key, value}`, or an object of `key: {value}`.

    So is many a settings file, so one that came with its folder must also give an importance.
    """
    if not document:
        return chosen
    return any(
        _text(item, "value") and (chosen or "importance" in item) for _key, item in _pairs(document)
    )


def _read_keyed(file: File, document: Any, report: Report) -> Records:
    report.formats.add(Format.KEYED_FACTS)
    entries: dict[UUID, EntryRecord] = {}
    for number, (key, item) in enumerate(_pairs(document), start=1):
        if not (value := _text(item, "value")):
            report.leave_out(
                _("“%(name)s” has no text as its value, and was left out."),
                name=brief(key) or f"#{number}",
            )
            continue
        text = _text_of(file, value)
        uuid = derived_id("keyed fact", key or value)
        entry = entries.setdefault(
            uuid, EntryRecord(uuid, [text], key or None, is_known_by_key=True)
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


def _is_deepseek_plus(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() >= {"type", "name", "content", "createdAt"}


def _read_deepseek_plus(file: File, items: list[Any], report: Report) -> Records:
    report.formats.add(Format.DEEPSEEK_PLUS)
    entries: dict[UUID, EntryRecord] = {}
    pools = {}
    for number, item in enumerate(items, start=1):
        name, content = _text(item, "name"), _text(item, "content")
        if not content:
            _leave_out(file, number, report)
            continue
        pool_id = SHARED
        # The file does not hold its projects' names.
        if _text(item, "scope") == "project":
            project = _text(item, "projectId")
            pool_id = derived_id("deepseek++ project", project).hex
            label = f"DeepSeek++ {project[:8]}".strip()
            pools[pool_id] = PoolRecord(pool_id, label, kind=Pool.Kind.PROJECT)
        tags = item["tags"] if isinstance(item.get("tags"), list) else []
        hints = ", ".join(filter(None, [_text(item, "description"), *map(str, tags)]))
        uuid = derived_id("deepseek++", _text(item, "syncId") or name, _text(item, "createdAt"))
        if uuid in entries and entries[uuid].current.content != content:
            uuid = derived_id(str(uuid), content)
        if uuid in entries and entries[uuid].pool != pool_id:
            uuid = derived_id(str(uuid), pool_id)
        entries[uuid] = EntryRecord(
            uuid,
            [_text_of(file, content, _time(item.get("updatedAt")))],
            name or None,
            pool_id,
            importance=Importance.ALWAYS if item.get("type") == "user" else Importance.CALLED,
            pinned=item.get("pinned") is True,
            hints=storable_name(hints),
        )
    return Records(list(entries.values()), list(pools.values()))


def _time(written: Any) -> datetime:
    with suppress(TypeError, ValueError, OverflowError, OSError):
        # No such memory dates from 1970, so a small number counts seconds.
        seconds = float(written) / (1000 if float(written) > 1e11 else 1)
        return checked_time(datetime.fromtimestamp(seconds, UTC))
    return UNDATED


def is_mcp_memory(file: File, text: str) -> bool:
    """It holds one JSON object a line, even where it is called memory.json."""
    lines = text.split("\n") if file.suffix == ".jsonl" else [text]
    return any(map(_MCP_LINE.match, lines))


def read_mcp_memory(file: File, items: list[Any], report: Report) -> Records:
    """A nameless fact for each observation and each relation."""
    report.formats.add(Format.MCP_MEMORY)
    statements = []
    for number, item in enumerate(items, start=1):
        match item:
            case {"name": str(name), "observations": list(observations)}:
                said = [*map(_as_text, observations or [item.get("entityType")])]
                statements += [f"{name}: {observation}" for observation in said if observation]
                if not all(said):
                    report.leave_out(
                        _("“%(name)s” has an observation that is no text, which was left out."),
                        name=brief(name),
                    )
            case {"from": str(subject), "relationType": str(relation), "to": str(other)}:
                statements.append(f"{subject} {relation.replace('_', ' ')} {other}")
            case _ if item != "":
                _leave_out(file, number, report)
    return Records(
        [
            EntryRecord(derived_id("mcp memory", statement), [_text_of(file, statement)])
            for statement in dict.fromkeys(statements)
        ]
    )


def _leave_out(file: File, number: int, report: Report) -> None:
    report.leave_out(
        _("%(file)s: item %(number)d is damaged or has no text, and was left out."),
        file=file,
        number=number,
    )


def _text_of(file: File, content: str, timestamp: datetime = UNDATED) -> TextRecord:
    return TextRecord(content, timestamp, origin=file.path.name[:MAX_NAME_CHARS])


def _text(item: Any, name: str) -> str:
    return _as_text(item.get(name) if isinstance(item, dict) else None)


def _as_text(part: Any) -> str:
    return str(part).strip() if type(part) in {str, int, float} else ""
