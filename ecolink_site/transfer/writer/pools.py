from ecolink_site.transfer.records import PoolRecord, Records
from ecolink_site.transfer.report import Count, Report
from memories import changes
from memories.models import SHARED, Change, Pool


def store_pools(records: Records, report: Report) -> None:
    """Create the missing pools, and point records at the heirs of merged ones."""
    wanted = {record.pool: PoolRecord(record.pool) for record in records.entries}
    wanted |= {record.pool: PoolRecord(record.pool) for record in records.suggestions}
    wanted |= {mark.pool: PoolRecord(mark.pool) for mark in records.tombstones if mark.pool}
    wanted |= {pool.id: pool for pool in records.pools}
    heirs = {own: heir or own for own, heir in Pool.objects.values_list("id", "merged_into")}
    new = [pool for pool in wanted.values() if pool.id not in heirs]
    heirs |= {pool.id: pool.id for pool in new if not pool.merged_into or pool.id == SHARED}
    # An heir is never merged itself, so forwarding takes one step and cannot loop.
    heirs |= {
        pool.id: heirs.get(pool.merged_into or "", pool.id) for pool in new if pool.id not in heirs
    }
    Pool.objects.bulk_create(
        Pool(pool.id, pool.name, None if heirs[pool.id] == pool.id else heirs[pool.id])
        for pool in new
    )
    Change.objects.bulk_create(
        Change(topic=Change.Topic.POOL, action=Change.Action.ADDED, subject=pool.id) for pool in new
    )
    report.count(Count.POOLS, sum(pool.id != SHARED for pool in new))

    for entry in records.entries:
        entry.pool = heirs[entry.pool]
    for suggestion in records.suggestions:
        suggestion.pool = heirs[suggestion.pool]
    for mark in records.tombstones:
        mark.pool = mark.pool and heirs[mark.pool]


def name_pools(pools: list[PoolRecord], filled: set[str]) -> None:
    """Name the nameless pools that this run filled. A second run leaves a cleared name alone."""
    nameless = filled.intersection(Pool.objects.filter(name="").values_list("id", flat=True))
    for pool in pools:
        if pool.name and pool.id in nameless:
            Pool.objects.filter(id=pool.id).update(name=pool.name)
            changes.record(Change.Topic.POOL, Change.Action.CHANGED, pool.id)
