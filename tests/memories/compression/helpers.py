import json

from memories.compression.asking import reply_propose, task_entries, task_facts, task_text
from memories.compression.duplicates import duplicates_propose
from memories.compression.proposals import merges_waiting
from memories.database.transactions import writing
from memories.models import Entry
from memories.services.entries import entry_add
from memories.services.pools import pool_ensure
from tests.support.factories import BY_USER, only


@writing()
def add(*texts, pool="shared", at=None):
    """Nameless facts, oldest first. They may be equal, as after an import."""
    by = BY_USER._replace(said_at=at)
    return [entry_add(Entry(pool_id=pool_ensure(pool)), text, by) for text in texts]


def found():
    duplicates_propose()
    return list(merges_waiting().order_by("id"))


def proposed_by_model(text, *facts):
    ids = [f"{fact.ref}-{fact.version}" for fact in only(*facts)]
    return reply_propose(json.dumps({"merges": [{"ids": ids, "text": text}]}))


def members(merge):
    return {member.entry for member in merge.members.all()}


def pool_state():
    live = Entry.objects.live().with_content().order_by("id")
    return list(live.values_list("id", "pool", "key", "content"))


def all_ids():
    return list(task_entries().values_list("id", flat=True))


def task():
    return task_text(task_facts(all_ids()))
