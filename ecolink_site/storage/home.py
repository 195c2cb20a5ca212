"""The data folder: creating it, and bringing its database up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from ecolink_site.access.tokens import new_secret
from ecolink_site.storage import database
from memories.files import replace_file


def prepare() -> None:
    """Make the folder, its secrets and its database ready. Cheap when they already are."""
    secret_files = (settings.ECOLINK_TOKEN_FILE, settings.ECOLINK_SECRET_KEY_FILE)
    if not (all(map(_holds_secret, secret_files)) and database.is_current()):
        with setup_lock():
            database.upgrade()
            for file in secret_files:
                if not _holds_secret(file):
                    replace_file(file, f"{new_secret()}\n".encode())
    database.watch()
    settings.SECRET_KEY = settings.ECOLINK_SECRET_KEY_FILE.read_text("utf-8")


@contextmanager
def setup_lock() -> Iterator[None]:
    """Two programs may start at once, such as two DSH hosts after an upgrade."""
    from filelock import FileLock

    settings.ECOLINK_HOME.mkdir(parents=True, exist_ok=True)
    settings.ECOLINK_HOME.chmod(0o700)
    with FileLock(settings.ECOLINK_HOME / "setup.lock"):
        yield


def _holds_secret(file: Path) -> bool:
    return file.exists() and file.stat().st_size > 0
