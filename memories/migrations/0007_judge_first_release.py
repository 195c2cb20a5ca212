"""Give what release 0.1.0 stored its pool kinds and its privacy, in one transaction."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, F, Max, OuterRef, Subquery

from memories.harvest.privacy import is_private
from memories.models import Tombstone
from memories.services.bulk import in_batches
from memories.services.pools import first_free, pool_from_first_release


def sort_pools(apps: Any, _schema_editor: Any) -> None:
    pools = apps.get_model("memories", "Pool").objects
    chats = {
        origin
        for model in ("Version", "Suggestion")
        for origin in apps.get_model("memories", model)
        .objects.filter(source__in=("web", "import"))
        .values_list("origin", flat=True)
        .distinct()
    }
    for old in list(pools.order_by("id")):
        new = pool_from_first_release(old.id, old.name, old.id in chats)
        if new.id == old.id:
            pools.filter(id=old.id).update(kind=new.kind)
        else:
            heir = pools.get(id=old.id).merged_into_id
            pools.create(id=new.id, name=new.name, kind=new.kind, merged_into_id=heir)
            _hand_over(apps, old.id, new.id)

    # Merging pools was that release's way to make a project, whose name models are now told.
    for heir in pools.filter(kind="chat", merged_pools__isnull=False).distinct():
        if heir.merged_pools.filter(kind="project").exists() or not is_private(None, heir.name):
            pools.filter(id=heir.id).update(kind="project")

    names = {"shared"}
    for project in pools.filter(kind="project", merged_into=None).exclude(name="").order_by("id"):
        name = first_free(project.name, lambda wanted: wanted.lower() in names)
        names.add(name.lower())
        pools.filter(id=project.id).update(name=name)


def _hand_over(apps: Any, old_id: str, new_id: str) -> None:
    def rows(model: str) -> Any:
        return apps.get_model("memories", model).objects

    for model in ("Entry", "Suggestion", "Tombstone", "MergeMember"):
        rows(model).filter(pool=old_id).update(pool=new_id)
    rows("Pool").filter(merged_into=old_id).update(merged_into=new_id)
    rows("Change").filter(topic="pool", subject=old_id).update(subject=new_id)
    rows("Pool").filter(id=old_id).delete()


def judge_facts(apps: Any, _schema_editor: Any) -> None:
    entries = apps.get_model("memories", "Entry").objects
    texts = apps.get_model("memories", "Version").objects.filter(entry=OuterRef("pk"))
    entries.exclude(policy="manual").update(privacy_chosen=True)
    facts = entries.filter(kind="fact", private=False, privacy_chosen=False).annotate(
        content=Subquery(texts.filter(number=OuterRef("number")).values("content")),
        from_dsh=Exists(texts.filter(number=1, source="dsh")),
        pool_kind=F("pool__kind"),
    )
    private = [
        fact.id
        for fact in facts.values_list(
            "id", "key", "content", "from_dsh", "pool_kind", named=True
        ).iterator()
        if is_private(
            fact.key, fact.content, workspace_note=fact.from_dsh and fact.pool_kind == "project"
        )
    ]
    for ids in in_batches(private):
        entries.filter(id__in=ids).update(private=True)
    if last := entries.aggregate(last=Max("id"))["last"]:
        preferences = apps.get_model("memories", "Preferences").objects
        preferences.update_or_create(id=1, defaults={"upgraded_through": last})


def mark_moved_artifacts(apps: Any, _schema_editor: Any) -> None:
    """That release saved every artifact to `shared`, so one that is elsewhere was moved."""
    if not apps.get_model("memories", "Pool").objects.filter(id="shared").exists():
        return
    artifacts = apps.get_model("memories", "Entry").objects.filter(kind="artifact")
    mark = apps.get_model("memories", "Tombstone")
    mark.objects.bulk_create(
        mark(digest=Tombstone.departure(uuid), pool_id="shared")
        for uuid in artifacts.exclude(pool="shared").values_list("uuid", flat=True)
    )


class Migration(migrations.Migration):
    dependencies = [("memories", "0006_mentions")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (sort_pools, judge_facts, mark_moved_artifacts)
    ]
