from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0002_search_index"),
    ]

    operations = [
        migrations.RenameModel(old_name="Classification", new_name="ClassificationChange"),
        migrations.RemoveConstraint(
            model_name="entry",
            name="entry_policy_known",
        ),
        migrations.AddField(
            model_name="entry",
            name="hints",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="entry",
            name="privacy_chosen",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="entry",
            name="private",
            field=models.BooleanField(default=False, verbose_name="private"),
        ),
        migrations.AddField(
            model_name="pool",
            name="kind",
            field=models.CharField(
                choices=[("shared", "shared"), ("project", "Project"), ("chat", "Web chat")],
                default="project",
                max_length=7,
                verbose_name="kind",
            ),
        ),
        migrations.AddField(
            model_name="pool",
            name="private",
            field=models.BooleanField(default=False, verbose_name="private"),
        ),
        migrations.AddField(
            model_name="version",
            name="sources",
            field=models.JSONField(blank=True, default=list, verbose_name="sources"),
        ),
        migrations.AlterField(
            model_name="entry",
            name="policy",
            field=models.CharField(
                choices=[
                    ("manual", "Manual"),
                    ("project", "This project"),
                    ("universal", "Universal"),
                ],
                default="manual",
                max_length=9,
                verbose_name="classification",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.CheckConstraint(
                condition=models.Q(("policy__in", ["manual", "project", "universal"])),
                name="entry_policy_known",
            ),
        ),
        migrations.AlterField(
            model_name="classificationchange",
            name="policy",
            field=models.CharField(
                choices=[
                    ("manual", "Manual"),
                    ("project", "This project"),
                    ("universal", "Universal"),
                ],
                max_length=9,
                verbose_name="classification",
            ),
        ),
    ]
