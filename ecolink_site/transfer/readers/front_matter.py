"""The YAML at the top of an exported Markdown file, by which it is imported as what it was."""

import json
import re
from datetime import datetime
from enum import Enum
from uuid import UUID

from django.utils.translation import gettext as _
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from ecolink_site.transfer.files import Unreadable
from ecolink_site.transfer.readers.ecolink import validated
from memories.models import SHARED, UNDATED, Importance, Kind, Policy, Pool
from memories.services.importing.records import CitationRecord, Label, Time

_BLOCK = re.compile(r"\s*+---[ \t]*([\r\n].*?)(?<=[\r\n])---[ \t]*(?:\r\n?|\n)", re.DOTALL)
_MARKER = re.compile(r"""[\r\n]ecolink: *["']?1["']?[ \t]*[\r\n]""")
# JSON may hold these as they are, and YAML may not.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_ALWAYS_WRITTEN = {"kind", "pool", "policy", "private"}


class FrontMatter(BaseModel):
    """Properties that the user has added in an editor are ignored."""

    model_config = ConfigDict(validate_by_name=True)

    id: UUID
    name: str = ""
    kind: Kind = Kind.ARTIFACT
    pool: str = SHARED
    policy: Policy = Field(Policy.MANUAL, validation_alias="class")
    private: bool = False
    date: Time = UNDATED
    privacy_chosen: bool = False
    importance: Importance = Importance.CALLED
    pinned: bool = False
    archived: bool = False
    hints: Label = ""
    pool_id: str = SHARED
    pool_kind: Pool.Kind = Pool.Kind.SHARED
    pool_private: bool = False
    sources: tuple[CitationRecord, ...] = ()
    # Of the text as it was exported, which tells whether it has been edited since.
    digest: str = ""

    def above(self, body: str) -> str:
        unusual = self.model_dump(exclude_defaults=True)
        lines = (
            f"{'class' if name == 'policy' else name}: {_as_yaml(value)}\n"
            for name, value in self.model_dump().items()
            if name in unusual or name in _ALWAYS_WRITTEN
        )
        return f"---\necolink: 1\n{''.join(lines)}---\n{body}"


def _as_yaml(value: object) -> str:
    """JSON is YAML too, and a hundred times quicker to write."""
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Enum | UUID):
        return str(value)
    written = json.dumps(value, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", written)


def split_front_matter(text: str) -> tuple[FrontMatter | None, str]:
    """Any front matter but Ecolink's own is part of the text, and decides nothing."""
    block = _BLOCK.match(text)
    if not block or not _MARKER.search(block[1]):
        return None, text
    try:
        # The base loader gives only strings, so that a name such as 1.10 stays as it is.
        fields = YAML(typ="base").load(block[1])
    except (YAMLError, RecursionError, TypeError, ValueError) as error:
        raise Unreadable(_("Its front matter is not valid YAML.")) from error
    return validated(_ADAPTER, fields), text[block.end() :]


_ADAPTER = TypeAdapter(FrontMatter)
