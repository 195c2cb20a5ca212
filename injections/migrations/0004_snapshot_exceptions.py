from django.db import migrations, models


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
    ]
