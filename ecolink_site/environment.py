"""Reading the ECOLINK_* variables. A wrong one fails at once, by name."""

import locale
import os
import re
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from memories.database import pool_file, transactions

_DATABASE_NAME = "ecolink.sqlite3"
_HOST_NAME = re.compile(r"\w[\w.-]*|\[[\w:]+\]", re.ASCII)


def home() -> Path:
    return Path(os.environ.get("ECOLINK_HOME") or "~/.ecolink").expanduser().absolute()


def database_file() -> Path:
    chosen = os.environ.get("ECOLINK_DATABASE_FILE")
    return Path(chosen).expanduser().absolute() if chosen else home() / _DATABASE_NAME


def backup_folder() -> Path:
    """Each database has its own: in a shared one, one pool's backups would push out another's."""
    file = database_file()
    if file.resolve() == (home() / _DATABASE_NAME).resolve():
        return home() / "backups"
    return file.with_name(f"{file.name}-backups")


def language() -> str:
    """The language of the command line, and of any client that asks for none."""
    names = ("ECOLINK_LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    chosen = next(filter(None, map(os.environ.get, names)), locale.setlocale(locale.LC_CTYPE))
    # Windows calls it "Chinese (Simplified)_China".
    return "zh-hans" if chosen.lower().startswith(("zh", "chinese")) else "en"


def public_hosts() -> list[str]:
    hosts = os.environ.get("ECOLINK_ALLOWED_HOSTS", "").replace(",", " ").split()
    if not all(map(_HOST_NAME.fullmatch, hosts)):
        raise ImproperlyConfigured(
            "ECOLINK_ALLOWED_HOSTS takes whole host names, such as memory.example.com."
            " / ECOLINK_ALLOWED_HOSTS 只接受完整的主机名，例如 memory.example.com。"
        )
    return hosts


def daily_backups() -> int:
    count = os.environ.get("ECOLINK_DAILY_BACKUPS") or "7"
    if not count.isdecimal():
        raise ImproperlyConfigured(
            "ECOLINK_DAILY_BACKUPS takes a whole number. / ECOLINK_DAILY_BACKUPS 必须是整数。"
        )
    return int(count)


def database() -> dict[str, Any]:
    if url := os.environ.get("ECOLINK_DATABASE_URL"):
        return _postgresql(url)
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(database_file()),
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # Take the write lock at BEGIN: upgrading to it later fails without waiting.
            "transaction_mode": "IMMEDIATE",
            "timeout": transactions.PATIENCE_SECONDS,
            "factory": pool_file.Connection,
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON;"
                "PRAGMA secure_delete=ON; PRAGMA journal_size_limit=16777216"
            ),
        },
    }


def _postgresql(url: str) -> dict[str, Any]:
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(
            "ECOLINK_DATABASE_URL must start with postgresql://"
            " / ECOLINK_DATABASE_URL 必须以 postgresql:// 开头"
        )
    import dj_database_url

    try:
        return dict(dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True))
    except ValueError as error:
        raise ImproperlyConfigured(f"ECOLINK_DATABASE_URL: {error}") from None
