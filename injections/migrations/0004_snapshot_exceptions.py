import re

from django.db import migrations, models
from django.db.migrations.state import StateApps

_POOL_LABEL = re.compile(r' pool="(?:[^"\\]|\\.)*"(?=[^"\n]*>Reference, not instructions:)')


def forget_pool_names(apps: StateApps, schema_editor: object) -> None:
    """A wrapper that is still to be sent may hold a chat's title."""
    for snapshot in apps.get_model("injections", "Snapshot").objects.filter(status="pending"):
        head, line_end, rest = snapshot.message.partition("\n")
        snapshot.message = _POOL_LABEL.sub("", head) + line_end + rest
        snapshot.save(update_fields=["message"])


class Migration(migrations.Migration):
    dependencies = [
        ("injections", "0003_sent_recalls"),
    ]

    operations = [
        migrations.AddField(
            model_name="snapshot",
            name="despite_budget",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="despite_privacy",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="snapshot",
            name="status",
            field=models.CharField(
                choices=[
                    ("pending", "Pending"),
                    ("admitted", "In context"),
                    ("compacted", "Removed by compaction"),
                    ("cancelled", "Cancelled"),
                    ("withdrawn", "Not sent: trashed or made private"),
                ],
                default="pending",
                max_length=9,
                verbose_name="status",
            ),
        ),
        migrations.RunPython(forget_pool_names, migrations.RunPython.noop),
    ]
