from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0002_merges_and_index_position")]

    operations = [
        migrations.AddField(
            model_name="mergemember",
            name="pool",
            field=models.CharField(default="", max_length=200),
            preserve_default=False,
        ),
    ]
