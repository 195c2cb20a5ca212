from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0009_caution_old_proposals")]

    operations = [
        migrations.AddField("mention", "said_in", models.CharField(blank=True, max_length=200)),
    ]
