import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("memories", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="SaveRequest",
            fields=[
                ("request_id", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("name_digest", models.CharField(max_length=32)),
                ("entry_version", models.CharField(max_length=12)),
                (
                    "text",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="save_requests",
                        to="memories.version",
                    ),
                ),
            ],
        ),
    ]
