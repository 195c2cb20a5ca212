"""Finding and listing pools."""

import re
from collections import Counter
from difflib import get_close_matches
from typing import TypedDict

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from memories.errors import Invalid, Missing
from memories.models import SHARED, Pool
from memories.models.pools import POOL_CODE
from memories.text import CONTROLS, MAX_NAME_CHARS, digest_of

_NEAR_NAMES = 5
_MENU_ORDER = [Pool.Kind.SHARED, Pool.Kind.PROJECT, Pool.Kind.CHAT]


class UnknownPool(Invalid):
    code = "unknown_pool"

    @classmethod
    def among(cls, near: list[str]) -> "UnknownPool":
        message = _("No pool has that name. Did you mean: %(names)s")
        return cls(message, names=", ".join(near), near=near)


class PoolRow(TypedDict):
    id: str
    name: str
    kind: str
    private: bool


def pool_with_id(pool_id: str) -> Pool | None:
    return next(iter(Pool.objects.filter(id=pool_id)), None)


def projects() -> QuerySet[Pool]:
    return Pool.objects.filter(kind=Pool.Kind.PROJECT, merged_into=None).order_by("name", "id")


def pool_ids_named(id_or_name: str, pools: QuerySet[Pool] | None = None) -> list[str]:
    """The pool with that id, else every pool with that name, else with it in any case.

    Failing those, the pool with that code. Merged pools lead to their heir.
    """
    if id_or_name == SHARED:
        return [SHARED]
    pools = Pool.objects.all() if pools is None else pools
    rows = pools.values_list("id", "name", "merged_into")
    found = list(rows.filter(Q(id=id_or_name) | Q(name=id_or_name)))
    found = [row for row in found if row[0] == id_or_name] or found
    if not found:
        # Compared here, since SQLite knows the cases of ASCII letters only.
        wanted = id_or_name.strip().casefold()
        if wanted in names_of_shared():
            return [SHARED]
        found = [row for row in rows if (row[1] or row[0]).casefold() == wanted]
    return sorted({heir or own for own, _name, heir in found}) or pool_ids_coded(id_or_name, pools)


def pool_ids_coded(code: str, pools: QuerySet[Pool]) -> list[str]:
    if not re.fullmatch(POOL_CODE, code):
        return []
    return [pool.merged_into_id or pool.id for pool in pools if pool.code == code]


def names_of_shared() -> set[str]:
    names = set()
    for language, _label in settings.LANGUAGES:
        with translation.override(language):
            names.add(Pool.label(SHARED, ""))
    return names


def near_names(name: str, pools: QuerySet[Pool]) -> list[str]:
    """The names most like `name`. If none is, the first of the menu."""
    menu = [Pool.label(SHARED, ""), *map(str, _in_menu_order(pools))]
    labels = {label.casefold(): label for label in menu}
    wanted = name[:MAX_NAME_CHARS].strip().casefold()
    near = get_close_matches(wanted, labels, _NEAR_NAMES)
    near += [label for label in labels if wanted in label and label not in near]
    return [labels[label] for label in (near or list(labels))[:_NEAR_NAMES]]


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


def pool_row(pool: Pool) -> PoolRow:
    return {"id": pool.id, "name": str(pool), "kind": pool.kind, "private": pool.private}


def pool_rows(kind: str = "") -> list[PoolRow]:
    """For menus: `shared`, projects, then chats. Namesakes are told apart by their codes."""
    standing = Pool.objects.filter(merged_into=None)
    pools = _in_menu_order(standing.filter(kind=kind) if kind else standing)
    uses = Counter(map(str, pools))
    return [
        {**pool_row(pool), "name": f"{pool} ({pool.code})" if uses[str(pool)] > 1 else str(pool)}
        for pool in pools
    ]


def _in_menu_order(pools: QuerySet[Pool]) -> list[Pool]:
    def place(pool: Pool) -> tuple[int, bool, str, str]:
        return _MENU_ORDER.index(Pool.Kind(pool.kind)), not pool.name, pool.name.casefold(), pool.id

    return sorted(pools, key=place)


def pool_find(pool_id: str) -> Pool:
    if pool := pool_with_id(pool_id):
        return pool
    raise Missing(_("That pool does not exist."))
