from typing import Any

from django.db import migrations


def sign_out(apps: Any, _editor: Any) -> None:
    """Cookies made before sessions had a secret path may have reached other local servers."""
    apps.get_model("sessions", "Session").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("ecolink_site", "0001_initial"), ("sessions", "0001_initial")]

    operations = [migrations.RunPython(sign_out, migrations.RunPython.noop)]
