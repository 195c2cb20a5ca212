from typing import TypedDict

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Q
from django.utils import translation

from memories.models import SHARED, Pool
from memories.prepared import Prepared, Slot
from memories.text import CONTROLS, MAX_NAME_CHARS, digest_of

_COLUMNS = ["id", "name", "merged_into_id"]
_called = Prepared(
    lambda: Pool.objects.filter(Q(id=Slot("text")) | Q(name=Slot("text"))).values_list(*_COLUMNS)
)


class PoolRow(TypedDict):
    id: str
    name: str


def pool_with_id(pool_id: str) -> Pool | None:
    rows = (row for row in _called(text=pool_id) if row[0] == pool_id)
    return next((Pool.from_db(DEFAULT_DB_ALIAS, _COLUMNS, row) for row in rows), None)


def pool_ids_named(id_or_name: str) -> list[str]:
    """The pool with that id, else every pool with that name. Merged pools lead to their heir."""
    if id_or_name == SHARED:
        return [SHARED]
    heirs = {own: heir or own for own, _name, heir in _called(text=id_or_name)}
    if id_or_name in heirs:
        return [heirs[id_or_name]]
    if not heirs and _names_shared_pool(id_or_name):
        return [SHARED]
    return sorted(set(heirs.values()))


def _names_shared_pool(name: str) -> bool:
    for language, _label in settings.LANGUAGES:
        with translation.override(language):
            if name == Pool.label(SHARED, ""):
                return True
    return False


def chat_pool_id(conversation: str) -> str:
    """A web chat's pool has the chat's id, as in dsh-ecolink, if that can be a pool's id."""
    if conversation == SHARED:
        return f"chat-{SHARED}"
    usable = conversation == conversation.strip() and not CONTROLS.search(conversation)
    return (
        conversation if usable and len(conversation) <= MAX_NAME_CHARS else digest_of(conversation)
    )


def pool_heir(pool_id: str) -> str:
    """Where writes to a pool go now. The pool need not exist."""
    return Pool.objects.filter(id=pool_id).values_list("merged_into", flat=True).first() or pool_id


def pool_rows() -> list[PoolRow]:
    """`shared`, then named pools, then the rest."""
    pools = Pool.objects.filter(merged_into=None).values_list("id", "name")
    ordered = sorted(pools, key=lambda pool: (pool[0] != SHARED, not pool[1], pool[1], pool[0]))
    return [{"id": pool_id, "name": Pool.label(pool_id, name)} for pool_id, name in ordered]
