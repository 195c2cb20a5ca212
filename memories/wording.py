"""Words that messages everywhere share. Refusals use them, so this imports no model."""

from datetime import datetime
from pathlib import Path

from django.utils import timezone

# The wheel leaves it out.
_MANAGE_PY = Path(__file__).parents[1] / "manage.py"
PROGRAM = "python manage.py" if _MANAGE_PY.is_file() else "ecolink"


def command(words: str) -> str:
    """A command as the user of this installation types it."""
    return f"{PROGRAM} {words}"


def describe_time(moment: datetime) -> str:
    return f"{timezone.localtime(moment):%Y-%m-%d %H:%M}"
