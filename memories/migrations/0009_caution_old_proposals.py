"""Release 0.1.0 took some different facts for plain repeats, which are accepted unread."""

from typing import Any

from django.db import migrations

from memories.compression.comparing import wording_cautions


def add_cautions(apps: Any, _schema_editor: Any) -> None:
    merges = apps.get_model("memories", "Merge").objects
    versions = apps.get_model("memories", "Version").objects
    # A rejected or undone merge can be put back among those that wait.
    for merge in merges.filter(method="similar").exclude(status="accepted"):
        texts = {
            versions.get(entry=member.entry_id, number=member.number).content
            for member in merge.members.all()
        }
        had = merge.cautions.split()
        if new := [one for one in wording_cautions(texts, merge.content) if one not in had]:
            merges.filter(id=merge.id).update(cautions=" ".join([*new, *had]))


class Migration(migrations.Migration):
    dependencies = [("memories", "0008_pairing")]

    operations = [migrations.RunPython(add_cautions, migrations.RunPython.noop)]
