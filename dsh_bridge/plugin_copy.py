"""The copy of the plugin that DSH loads.

It lies in the data folder, so that an upgrade or a moved clone never takes it from under DSH.
Its `installation.json` tells it what it could otherwise learn only from PATH or a running service.
"""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.utils import translation

from dsh_bridge import tool
from dsh_bridge.commands import COMMANDS
from memories.files import replace_file
from memories.harvest.tags import instruction
from memories.wording import PROGRAM

SOURCE = Path(__file__).with_name("plugin")
# The folder that holds Ecolink's packages.
CODE_FOLDER = SOURCE.resolve().parents[1]
_INSTALLATION = "installation.json"
# Without these, a service that the plugin starts would not be the one that the user runs.
_CARRIED = (
    "ECOLINK_DATABASE_URL",
    "ECOLINK_DATABASE_FILE",
    "ECOLINK_ALLOWED_HOSTS",
    "ECOLINK_DAILY_BACKUPS",
    "ECOLINK_SEARCH_MODEL",
    "HF_ASSETS_CACHE",
    "HF_ENDPOINT",
    "HF_HOME",
    "HF_HUB_CACHE",
    "HF_HUB_OFFLINE",
)


def folder() -> Path:
    return Path(settings.ECOLINK_HOME, "dsh", "plugin")


def stop_note() -> Path:
    """A host that was running when this file was written does not start the service."""
    return folder().with_name("stopped")


def entry_url() -> str:
    return (folder() / "index.js").as_uri()


def service_url() -> str:
    return str(_stored().get("serviceUrl", ""))


def carried_environment() -> dict[str, str]:
    carried = {name: os.environ[name] for name in _CARRIED if os.environ.get(name)}
    if file := carried.get("ECOLINK_DATABASE_FILE"):
        # The program that gets it starts in another folder, where it would make an empty pool.
        carried["ECOLINK_DATABASE_FILE"] = str(Path(file).expanduser().absolute())
    return carried


def write(url: str = "") -> None:
    choices = {
        "serviceUrl": url or f"http://127.0.0.1:{settings.ECOLINK_DEFAULT_PORT}",
        "language": "zh" if settings.LANGUAGE_CODE.startswith("zh") else "en",
        "database": (
            str(Path(connection.settings_dict["NAME"]).absolute())
            if connection.vendor == "sqlite"
            else None
        ),
        "environment": carried_environment(),
    }
    _write(_outdated(choices))


def refresh() -> None:
    if stored := _stored():
        _write(_outdated(stored))


def is_current() -> bool:
    return bool(stored := _stored()) and not _outdated(stored)


def _stored() -> dict[str, Any]:
    try:
        return dict(json.loads((folder() / _INSTALLATION).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _write(files: dict[Path, bytes]) -> None:
    for file, data in files.items():
        replace_file(file, data)


def _outdated(choices: dict[str, Any]) -> dict[Path, bytes]:
    """The files that differ from what this code would write, given the choices made at install."""
    sources = (file for file in SOURCE.rglob("*") if file.is_file())
    files = {folder() / file.relative_to(SOURCE): file.read_bytes() for file in sources}
    files[folder() / _INSTALLATION] = json.dumps(choices | _facts(), indent=2).encode()
    return {
        file: data for file, data in files.items() if not file.exists() or file.read_bytes() != data
    }


def _facts() -> dict[str, Any]:
    # Not resolved: a virtual environment's Python is a link. Windows' pythonw opens no console.
    python = Path(sys.executable)
    windowless = python.with_name("pythonw.exe")
    return {
        "python": str(windowless if windowless.exists() else python),
        "code": str(CODE_FOLDER),
        "home": str(settings.ECOLINK_HOME),
        "program": PROGRAM,
        "instruction": _in_each_language(instruction),
        "tool": tool.definition(),
        "commands": _in_each_language(_commands),
    }


def _in_each_language(word: Callable[[], object]) -> dict[str, object]:
    languages = {"zh": "zh-hans", "en": "en"}
    return {short: translation.override(code)(word)() for short, code in languages.items()}


def _commands() -> list[dict[str, object]]:
    return [
        {
            "name": name,
            "description": str(command.description),
            "hint": str(command.hint),
            "changes": command.changes,
        }
        for name, command in COMMANDS.items()
    ]
