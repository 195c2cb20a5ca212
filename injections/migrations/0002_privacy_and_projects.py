from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("injections", "0001_initial"),
    ]

    operations = [
        migrations.RenameField(
            model_name="snapshot",
            old_name="text",
            new_name="version",
        ),
        migrations.AddField(
            model_name="conversation",
            name="project",
            field=models.CharField(blank=True, max_length=200, verbose_name="project"),
        ),
    ]
