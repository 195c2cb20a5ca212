"""Ecolink's own export."""

from typing import Any

from django.utils.translation import gettext as _
from pydantic import TypeAdapter, ValidationError

from ecolink_site.transfer.files import File
from ecolink_site.transfer.records import EXPORT_FORMAT, EXPORT_VERSION, Records, brief


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and document.get("format") == EXPORT_FORMAT


def read(file: File, document: dict[str, Any]) -> Records:
    del document["format"]
    version = document.pop("version", None)
    if isinstance(version, int) and version > EXPORT_VERSION:
        raise file.refusal(_("A newer Ecolink wrote it. Upgrade, then try again."))
    if version != EXPORT_VERSION:
        raise _damaged(file, "version")
    if "entries" not in document:
        raise _damaged(file, "entries")
    try:
        records = TypeAdapter(Records).validate_python(document)
    except ValidationError as error:
        raise _damaged(file, *error.errors()[0]["loc"]) from error
    seen = set()
    for index, entry in enumerate(records.entries):
        if entry.id in seen:
            raise _damaged(file, "entries", index, "id")
        seen.add(entry.id)
    return records


def _damaged(file: File, *location: str | int) -> Exception:
    return file.damaged(brief("/".join(map(str, location))))
