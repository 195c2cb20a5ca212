"""Release 0.1.0 took some different facts for plain repeats. The next search proposes anew."""

from typing import Any

from django.db import migrations


def withdraw(apps: Any, _schema_editor: Any) -> None:
    merges = apps.get_model("memories", "Merge").objects
    merges.filter(status="proposed", method="similar").delete()


class Migration(migrations.Migration):
    dependencies = [("memories", "0008_pairing")]

    operations = [migrations.RunPython(withdraw, migrations.RunPython.noop)]
