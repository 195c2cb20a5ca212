"""Ecolink's own JSON export."""

from typing import Any, TypeVar

from django.utils.translation import gettext as _
from pydantic import TypeAdapter, ValidationError

from ecolink_site.transfer.files import DamagedField, Unreadable
from memories.models import Pool, Source
from memories.services.first_release import upgraded_pools
from memories.services.importing.records import Records, brief
from memories.services.importing.report import Format, Report

Valid = TypeVar("Valid")

VERSION = 2
OPENING = b'{"format":"ecolink","version":'


def is_export(start: bytes) -> bool:
    return start.startswith(OPENING)


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and document.get("format") == "ecolink"


def read(document: dict[str, Any], report: Report) -> Records:
    del document["format"]
    version = document.pop("version", None)
    if not isinstance(version, int) or version < 1:
        raise DamagedField(field="version")
    if version > VERSION:
        raise Unreadable(_("A newer Ecolink wrote it. Upgrade, then try again."))
    if "entries" not in document:
        raise DamagedField(field="entries")
    records = validated(TypeAdapter(Records), document)
    seen = set()
    for index, entry in enumerate(records.entries):
        if entry.id in seen:
            raise DamagedField(field=f"entries/{index}/id")
        seen.add(entry.id)
    if version == 1:
        _upgrade_pools(records)
    report.formats.add(Format.ECOLINK)
    return records


def validated(adapter: TypeAdapter[Valid], document: object) -> Valid:
    try:
        return adapter.validate_python(document)
    except ValidationError as error:
        location = "/".join(map(str, error.errors()[0]["loc"]))
        raise DamagedField(field=brief(location)) from error


def _upgrade_pools(records: Records) -> None:
    """Give the pools of release 0.1.0 the ids and kinds that its databases get."""
    writes = [(text.source, text.origin) for entry in records.entries for text in entry.versions]
    writes += [(one.source, one.origin) for one in records.suggestions]
    chats = {origin for source, origin in writes if source in (Source.WEB, Source.IMPORT)}
    new = upgraded_pools({pool.id: (pool.name, pool.merged_into) for pool in records.pools}, chats)
    for pool in records.pools:
        pool.name, pool.kind = new[pool.id].name, Pool.Kind(new[pool.id].kind)
    records.rename_pools(lambda pool_id: new[pool_id].id if pool_id in new else pool_id)
