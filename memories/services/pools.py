from django.utils.translation import gettext as _

from memories import changes
from memories.errors import Invalid
from memories.models import Change, Pool
from memories.queries.pools import pool_ids_named, pool_with_id
from memories.text import clean_name, required_name
from memories.transactions import writing


@writing()
def pool_ensure(pool_id: str, *, name: str = "") -> str:
    """Return the id that writes to `pool_id` go to, creating the pool on first use."""
    pool_id = required_name(pool_id)
    pool = pool_with_id(pool_id) or Pool.objects.create(id=pool_id, name=name)
    return pool.merged_into_id or pool.id


@writing()
def pool_choose(id_or_name: str) -> str:
    """Return the id of the one pool that a user means. An unknown name makes a new pool."""
    found = pool_ids_named(required_name(id_or_name))
    if len(found) > 1:
        raise Invalid(_("Several pools have that name. Give the id of one."), pools=found)
    return pool_ensure(found[0] if found else id_or_name)


@writing()
def pool_rename(pool_id: str, name: str) -> None:
    """A merged pool keeps a name of its own, by which its chat is listed."""
    pool_ensure(pool_id)
    Pool.objects.filter(id=pool_id).update(name=clean_name(name) or "")
    changes.record(Change.Topic.POOL, Change.Action.CHANGED, pool_id)
