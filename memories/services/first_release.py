"""What the pools of release 0.1.0 become, in its databases and in its exports alike.

That release recorded no kinds, and made a typed name the id. A migration uses this module, so
it imports no model.
"""

import re
from collections.abc import Container, Mapping
from typing import NamedTuple

from memories.harvest.privacy import is_private
from memories.text import digest_of

_PROJECT_ID = re.compile(r"(?:dsh|p)-[0-9a-f]{12}")
_CHAT_ID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}|chat-shared", re.IGNORECASE)


class UpgradedPool(NamedTuple):
    id: str
    name: str
    kind: str


def upgraded_pools(
    old: Mapping[str, tuple[str, str | None]], chats: Container[str]
) -> dict[str, UpgradedPool]:
    """By old id, given each pool's name and heir, and the conversations that wrote anything."""
    new = {
        pool_id: _by_its_id(pool_id, name, is_chat=pool_id in chats)
        for pool_id, (name, _heir) in old.items()
    }
    for pool_id, (_name, heir_id) in old.items():
        merged, heir = new[pool_id], new.get(heir_id or "")
        if heir and (merged.kind, heir.kind) == ("project", "chat"):
            # Models are told a project's name.
            name = merged.name if is_private(None, heir.name) else heir.name
            new[heir.id] = UpgradedPool(heir.id, name, "project")
    return new


def _by_its_id(pool_id: str, name: str, *, is_chat: bool) -> UpgradedPool:
    if pool_id == "shared":
        return UpgradedPool(pool_id, name, "shared")
    if _PROJECT_ID.fullmatch(pool_id):
        return UpgradedPool(pool_id, name, "project")
    if is_chat or _CHAT_ID.fullmatch(pool_id):
        return UpgradedPool(pool_id, name, "chat")
    # Derived, so that an export from that release still finds its pools.
    return UpgradedPool(f"p-{digest_of(pool_id)[:12]}", name or pool_id, "project")
