"""What an MCP client must be told to start this very installation, and where to tell it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import TypedDict

from django.conf import settings

from dsh_bridge.plugin_copy import CODE_FOLDER, carried_environment


class Launch(TypedDict):
    command: str
    args: list[str]
    env: dict[str, str]


def launch(pool: str = "") -> Launch:
    """Desktop apps lack the shell's PATH and variables, so nothing here depends on them."""
    return {
        "command": sys.executable,
        # Without -P, a folder named `memories` in the open project would be imported for ours.
        "args": ["-P", "-m", "ecolink_site", "mcp", *([f"--pool={pool}"] if pool else [])],
        "env": {
            **carried_environment(),
            "ECOLINK_HOME": str(settings.ECOLINK_HOME),
            "PYTHONPATH": str(CODE_FOLDER),
        },
    }


def claude_code_command(how: Launch, system: str = sys.platform) -> str:
    variables = [word for pair in how["env"].items() for word in ("--env", "=".join(pair))]
    start = ["claude", "mcp", "add", "ecolink", "--scope", "user"]
    words = [*start, *variables, "--", how["command"], *how["args"]]
    return subprocess.list2cmdline(words) if system == "win32" else shlex.join(words)


def client_files(system: str = sys.platform) -> list[tuple[str, Path]]:
    claude = [folder / "Claude" / "claude_desktop_config.json" for folder in _app_data(system)]
    cursor = Path.home() / ".cursor" / "mcp.json"
    return [*(("Claude Desktop", file) for file in claude), ("Cursor", cursor)]


def _app_data(system: str) -> list[Path]:
    if system == "darwin":
        return [Path.home() / "Library" / "Application Support"]
    if system != "win32":
        return [Path.home() / ".config"]
    # The packaged build has its own %APPDATA%, though its "Edit Config" opens the usual one.
    local = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    packaged = [one / "LocalCache" / "Roaming" for one in sorted(local.glob("Packages/Claude_*"))]
    return packaged or [Path(os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming")]
