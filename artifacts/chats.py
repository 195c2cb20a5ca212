"""The pool to which a web chat writes."""

from memories import changes
from memories.models import Change, Pool
from memories.queries.pools import PoolRow, chat_pool_id, pool_heir
from memories.services.organising import pools_merge
from memories.services.pools import pool_choose, pool_ensure
from memories.transactions import writing


def chat_pool(conversation: str) -> PoolRow:
    """The name is empty while the chat has only its own, unnamed, pool."""
    own = chat_pool_id(conversation)
    pool = Pool.objects.filter(id=pool_heir(own)).first() or Pool(id=own)
    return {"id": pool.id, "name": pool.name if pool.id == own else str(pool)}


@writing()
def chat_join_pool(conversation: str, id_or_name: str) -> None:
    """The chat's own facts come along. Those in a pool that it joined earlier stay there."""
    own, chosen = chat_pool_id(conversation), pool_choose(id_or_name)
    if pool_ensure(own) == own:
        pools_merge([own], chosen)
    else:
        Pool.objects.filter(id=own).update(merged_into=chosen)
        changes.record(Change.Topic.POOL, Change.Action.CHANGED, own)
