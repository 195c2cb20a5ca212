from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("artifacts", "0001_initial"),
    ]

    operations = [
        migrations.RenameField(
            model_name="saverequest",
            old_name="text",
            new_name="version",
        ),
    ]
