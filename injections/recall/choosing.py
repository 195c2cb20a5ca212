"""Which facts go with a message."""

from typing import NamedTuple

from django.db.models.functions import Lower

from injections.recall.block import line_for
from injections.selection import opening_entries
from memories.models import Entry, Kind, Version
from memories.search import relevant_facts

MAX_RELEVANT = 20
# More than any budget holds.
_MAX_UNIVERSAL = 300


class Line(NamedTuple):
    fact: Entry
    version_id: int
    text: str


class Choice(NamedTuple):
    lines: list[Line]
    left_out: int


def choose(
    question: str,
    *,
    first: bool,
    own_pool: str,
    pool_ids: list[str] | None,
    told: set[tuple[int, int]],
    room: int,
) -> Choice:
    """Whole facts within `room`: universal ones on a first message, and relevant ones on any."""
    # The best matches may be the very facts that were sent before.
    wanted = MAX_RELEVANT + min(len(told), 4 * MAX_RELEVANT)
    found = relevant_facts(question, pool_ids=pool_ids, limit=wanted)
    relevant = _one_per_key(found, own_pool, pool_ids)
    relevant = [fact for fact in relevant if (fact.id, fact.number) not in told][:MAX_RELEVANT]
    universal, unread = _universal_facts() if first else ([], 0)
    # A pool that the user names speaks for its keys.
    settled = {fact.key.lower() for fact in relevant if fact.key}
    universal = [
        fact
        for fact in _one_per_key(universal, own_pool, None)
        if not pool_ids or (fact.key or "").lower() not in settled
    ]
    lines = _lines([fact for fact in universal + relevant if fact.chars <= room])

    chosen: dict[str, Line] = {}
    used = 0
    # Relevant facts have first call on half of the room, so that neither kind starves the other.
    for facts, limit in ((relevant, room // 2), (universal, room), (relevant, room)):
        for line in filter(None, (lines.get(fact.id) for fact in facts)):
            if line.text not in chosen and used + len(line.text) <= limit:
                chosen[line.text] = line
                used += len(line.text)
    order = list(dict.fromkeys(fact.id for fact in universal + relevant))
    missed = sum(pk not in lines or lines[pk].text not in chosen for pk in order)
    return Choice(
        sorted(chosen.values(), key=lambda line: order.index(line.fact.id)), missed + unread
    )


def _universal_facts() -> tuple[list[Entry], int]:
    """Pinned, then newest; and how many more there are."""
    facts = opening_entries().exclude(kind=Kind.ARTIFACT)
    best = facts[:_MAX_UNIVERSAL]
    return list(best), facts.count() - _MAX_UNIVERSAL if len(best) == _MAX_UNIVERSAL else 0


def _one_per_key(facts: list[Entry], own_pool: str, pool_ids: list[str] | None) -> list[Entry]:
    """Put in each fact's place the one that speaks for its key: the chat's own, else the newest."""
    keys = [key for fact in facts if fact.key for key in _spellings(fact.key)]
    rivals = Entry.objects.alias(lower_key=Lower("key")).filter(lower_key__in=set(keys))
    # Sifted here: as SQL conditions they lure SQLite away from the index of keys.
    standing = [
        rival
        for rival in rivals.values_list(
            "id", "key", "pool_id", "timestamp", "kind", "archived", "trashed_at", named=True
        )
        if rival.kind == Kind.FACT and not rival.archived and not rival.trashed_at
        if pool_ids is None or rival.pool_id in pool_ids
    ]
    standing.sort(key=lambda rival: (rival.pool_id == own_pool, rival.timestamp, rival.id))
    winners = {(rival.key or "").lower(): rival.id for rival in standing}
    ids = [winners.get(fact.key.lower(), fact.id) if fact.key else fact.id for fact in facts]
    known = {fact.id: fact for fact in facts}
    known |= Entry.objects.select_related("pool").in_bulk(set(ids) - set(known))
    return [known[pk] for pk in dict.fromkeys(ids) if pk in known]


def _spellings(key: str) -> tuple[str, str]:
    """PostgreSQL lower-cases every letter, and SQLite only those of ASCII."""
    return key.lower(), key.encode().lower().decode()


def _lines(facts: list[Entry]) -> dict[int, Line]:
    shown = {(fact.id, fact.number): fact for fact in facts}
    versions = Version.objects.filter(
        entry__in=[fact.id for fact in facts], number__in={fact.number for fact in facts}
    )
    return {
        entry_id: Line(fact, version_id, line_for(fact.key, content))
        for version_id, entry_id, number, content in versions.values_list(
            "id", "entry", "number", "content"
        )
        if (fact := shown.get((entry_id, number)))
    }
