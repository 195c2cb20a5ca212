from django.apps.registry import Apps
from django.db import migrations, models


def forget_unsent(apps: Apps, _schema_editor: object) -> None:
    apps.get_model("injections", "Recall").objects.filter(response_message="").delete()


class Migration(migrations.Migration):
    dependencies = [
        ("injections", "0002_privacy_and_projects"),
    ]

    operations = [
        migrations.RemoveField(model_name="recall", name="uuid"),
        migrations.AddField(
            model_name="recall",
            name="filed_under",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="recall",
            name="projects",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AlterField(
            model_name="recall",
            name="response_message",
            field=models.CharField(max_length=64),
        ),
        migrations.RunPython(forget_unsent, migrations.RunPython.noop),
    ]
