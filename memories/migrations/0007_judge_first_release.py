"""Give what release 0.1.0 stored its pool kinds and its privacy, in one transaction."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, F, Max, OuterRef, Subquery

from memories.harvest.privacy import answer_is_private, is_private
from memories.services.first_release import upgraded_pools
from memories.text import digest_of, first_free

# How that release ended the name of an answer from an account export.
EXPORTED_ANSWER = r"#[0-9]+( \([0-9]+\))?$"


def sort_pools(apps: Any, _schema_editor: Any) -> None:
    pools = _rows(apps, "Pool")
    chats = {
        origin
        for model in ("Version", "Suggestion")
        for origin in _rows(apps, model)
        .filter(source__in=("web", "import"))
        .values_list("origin", flat=True)
        .distinct()
    }
    old = {pool.id: (pool.name, pool.merged_into_id) for pool in pools.order_by("id")}
    for old_id, new in upgraded_pools(old, chats).items():
        if new.id == old_id:
            pools.filter(id=old_id).update(name=new.name, kind=new.kind)
        else:
            pools.create(**new._asdict(), merged_into_id=pools.get(id=old_id).merged_into_id)
            _hand_over(apps, old_id, new.id)

    names = {"shared"}
    for project in pools.filter(kind="project", merged_into=None).exclude(name="").order_by("id"):
        name = first_free(project.name, lambda wanted: wanted.lower() in names)
        names.add(name.lower())
        pools.filter(id=project.id).update(name=name)


def _hand_over(apps: Any, old_id: str, new_id: str) -> None:
    for model in ("Entry", "Suggestion", "Tombstone", "MergeMember"):
        _rows(apps, model).filter(pool=old_id).update(pool=new_id)
    _rows(apps, "Pool").filter(merged_into=old_id).update(merged_into=new_id)
    _rows(apps, "Change").filter(topic="pool", subject=old_id).update(subject=new_id)
    _rows(apps, "Pool").filter(id=old_id).delete()


def judge_entries(apps: Any, _schema_editor: Any) -> None:
    entries = _rows(apps, "Entry")
    entries.exclude(policy="manual").update(privacy_chosen=True)
    for entry_id in [*_private_facts(apps), *_private_answers(apps)]:
        entries.filter(id=entry_id).update(private=True)
    if last := entries.aggregate(last=Max("id"))["last"]:
        _rows(apps, "Preferences").update_or_create(id=1, defaults={"upgraded_through": last})


def _private_facts(apps: Any) -> list[int]:
    facts = _undecided(apps, "fact").annotate(
        from_dsh=Exists(_first_text(apps).filter(source="dsh")), pool_kind=F("pool__kind")
    )
    return [
        fact.id
        for fact in facts.iterator()
        if is_private(
            fact.key, fact.content, workspace_note=fact.from_dsh and fact.pool_kind == "project"
        )
    ]


def _private_answers(apps: Any) -> list[int]:
    imported = _first_text(apps).filter(source="import")
    title = _rows(apps, "Pool").filter(id=OuterRef("chat")).values("name")
    answers = (
        _undecided(apps, "artifact")
        .filter(Exists(imported), key__regex=EXPORTED_ANSWER)
        .annotate(chat=Subquery(imported.values("origin")), title=Subquery(title))
    )
    return [
        answer.id
        for answer in answers.iterator(chunk_size=100)
        if answer_is_private(f"{answer.title or ''} {answer.key}", answer.content)
    ]


def mark_moved_artifacts(apps: Any, _schema_editor: Any) -> None:
    """That release saved every answer to `shared`, so one that is elsewhere was moved."""
    if not _rows(apps, "Pool").filter(id="shared").exists():
        return
    saved = _first_text(apps).exclude(source__in=("import", "admin"))
    moved = _rows(apps, "Entry").filter(Exists(saved), kind="artifact").exclude(pool="shared")
    for uuid in moved.values_list("uuid", flat=True):
        _rows(apps, "Tombstone").create(digest=digest_of("departure", str(uuid)), pool_id="shared")


def _undecided(apps: Any, kind: str) -> Any:
    current = _rows(apps, "Version").filter(entry=OuterRef("pk"), number=OuterRef("number"))
    entries = _rows(apps, "Entry").filter(kind=kind, privacy_chosen=False)
    return entries.annotate(content=Subquery(current.values("content")))


def _first_text(apps: Any) -> Any:
    return _rows(apps, "Version").filter(entry=OuterRef("pk"), number=1)


def _rows(apps: Any, model: str) -> Any:
    return apps.get_model("memories", model).objects


class Migration(migrations.Migration):
    dependencies = [("memories", "0006_mentions")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (sort_pools, judge_entries, mark_moved_artifacts)
    ]
